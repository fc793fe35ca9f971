"""Pools, with the windows that hang over the image or miss it."""

import numpy as np

from operators.cases import ALL, FLOATS, NEEDS_FLOAT32, Case, Node
from operators.inputs import Random, Values
from operators.tolerances import EXACT, SUMS

KINDS = [
    "pool_type=max",
    "pool_type=avg",
    "pool_type=avg count_include_pad=False",
    "pool_type=sum",
]
POWERS = [f"pool_type=lp p_value={p}" for p in (1, 2, 3)]
WITHOUT_ONEDNN = {"float32": "float64"}
FULL = "pooling_convention=full"

PLANAR = [
    ("kernel=(2,3)", (2, 3, 4, 5)),
    ("kernel=(3,3) stride=(2,2) pad=(1,1)", (2, 1, 6, 7)),
    (f"kernel=(3,3) stride=(2,2) {FULL}", (1, 2, 6, 7)),
    (f"kernel=(3,3) stride=(2,2) pad=(1,1) {FULL}", (1, 2, 6, 7)),
    # The last window starts in the padding, or past the image.
    (f"kernel=(2,2) stride=(2,2) pad=(1,1) {FULL}", (1, 2, 5, 6)),
    (f"kernel=(1,2) stride=(3,4) {FULL}", (1, 2, 5, 7)),
    ("kernel=(5,5) pad=(2,1)", (1, 2, 3, 4)),
]
GLOBAL = ("global_pool=True kernel=(7,7) stride=(2,2) pad=(1,1)", (2, 3, 4, 5))
WIDE_PAD = ("kernel=(1,2) pad=(1,3)", (1, 2, 3, 4))
OTHER = [
    (f"kernel=(3,) stride=(2,) pad=(1,) {FULL}", (2, 3, 8)),
    (f"kernel=(2,3,2) stride=(2,1,3) pad=(0,1,1) {FULL}", (1, 2, 3, 4, 5)),
    (f"kernel=(1,1,1) stride=(3,3,1) {FULL}", (1, 2, 3, 5, 2)),
    (f"kernel=(3,) stride=(2,) layout=NWC {FULL}", (2, 8, 3)),
    ("kernel=(3,2) stride=(2,1) pad=(1,0) layout=NHWC", (2, 5, 4, 3)),
    ("kernel=(2,2,1) layout=NDHWC", (1, 3, 4, 5, 2)),
    ("global_pool=True", (2, 3, 5)),
    GLOBAL,
    ("global_pool=True kernel=(1,1) layout=NHWC", (2, 4, 5, 3)),
    ("global_pool=True kernel=()", (2, 2, 3, 4, 5)),
]
# A NaN in each corner of a window, and then in all four.
HOLED = np.where([*np.eye(4), np.ones(4)], np.nan, [1, 3, -2, 2]).reshape(1, 5, 2, 2)


def pool(op, kind, attributes, x, **options):
    within = EXACT if "max" in kind else SUMS
    x = Random(x) if isinstance(x, tuple) else x
    return Case(op, kind, attributes, x, within=within, symbolic=ALL, **options)


def after_zero_pad(kind):
    """ONNX Runtime merges a Pad into the pool after it, which must not change the result."""
    x = Random(1, 2, 4, 5, low=-3, high=-1)
    padded = Node("Pad", "mode=constant pad_width=(0,0,0,0,1,1,2,2)", x)
    return pool("Pooling", kind, "kernel=(2,2)", padded)


CASES = [
    *(pool("Pooling", kind, *row) for kind in KINDS for row in PLANAR + OTHER),
    *(pool("Pooling", kind, *row) for kind in POWERS for row in (PLANAR[3], GLOBAL)),
    *(
        pool(
            "Pooling",
            kind,
            *PLANAR[4],
            dtypes=FLOATS,
            refused=None if "max" in kind else NEEDS_FLOAT32,
        )
        for kind in [*KINDS, POWERS[1]]
    ),
    *(pool("Pooling", kind, *GLOBAL, dtypes=FLOATS) for kind in KINDS),
    # oneDNN takes neither of these, so they are recorded from MXNet's own kernel.
    *(pool("Pooling", kind, *WIDE_PAD, widened=WITHOUT_ONEDNN) for kind in KINDS[1:]),
    pool("Pooling", "pool_type=max", *WIDE_PAD, dtypes=("float16", "float64")),
    *(
        pool(
            "Pooling",
            "pool_type=max",
            f"kernel=({kernel},) stride=({stride},) pad=(0,0,0) pooling_convention=same",
            (2, 3, 7),
            widened=WITHOUT_ONEDNN,
        )
        for kernel, stride in [(3, 2), (2, 1), (1, 3)]
    ),
    *(
        pool(op, "pool_type=max", attributes, Values(HOLED), dtypes=FLOATS)
        for op in ("Pooling", "Pooling_v1")
        for attributes in ("kernel=(2,2) stride=(2,2)", "kernel=(2,2) pad=(1,1)", GLOBAL[0])
    ),
    *(after_zero_pad(kind) for kind in KINDS[:3]),
    pool(
        "Pooling",
        "pool_type=max",
        "kernel=(2,) stride=(2,)",
        Values([[[np.inf, 1, -np.inf, -2, -0.0, -1, -np.inf, -np.inf]]]),
        dtypes=FLOATS,
    ),
    pool(
        "Pooling",
        "pool_type=avg",
        "kernel=(3,3) pad=(1,1) count_include_pad=None p_value=None",
        Values(np.ones((1, 1, 3, 3))),
    ),
    Case("Pooling", "kernel=(5,5)", Random(1, 1, 4, 6), invalid="under the kernel"),
    Case("Pooling", "kernel=(2,2) pool_type=lp", Random(1, 1, 4, 6), invalid="p_value"),
    Case("Pooling", "kernel=(2,2)", Random(1, 4, 6), invalid="rank 4"),
    *(
        pool("Pooling_v1", f"pool_type={kind}", attributes, Random(shape, low=-3, high=1))
        for kind in ("max", "avg", "sum")
        for attributes, shape in [*PLANAR, WIDE_PAD, GLOBAL]
    ),
    Case("Pooling_v1", "kernel=(2,2) layout=NHWC", Random(1, 3, 4, 2), invalid="only Pooling"),
    pool("Pooling_v1", "pool_type=max", *PLANAR[3], dtypes=FLOATS),
    *(
        Case(
            "_contrib_AdaptiveAvgPooling2D",
            f"output_size={size}",
            Random(2, 3, 6, 10),
            dtypes=FLOATS,
            within=SUMS,
            symbolic=ALL,
        )
        for size in ("()", "1", "(3,5)", "(4,)", "(1,7)", "(9,13)", "(6,10)")
    ),
    # An infinity stays in its own bins.
    Case(
        "_contrib_AdaptiveAvgPooling2D",
        "output_size=(1,3)",
        Values([[[[np.inf, 1, 2, 3, 4]]]]),
        within=SUMS,
    ),
]

# MXNet 2.0 writes out every attribute, and gives both operators the same ones.
GLUON_2 = (
    "count_include_pad=None cudnn_off=0 global_pool=0 layout=NCHW p_value=None pad=[0,0] "
    "pooling_convention=valid stride=[1,1] kernel=[2,2]"
)
CASES += [
    Case(op, GLUON_2, attrs, Random(2, 3, 6, 4), mxnet=2, numpy=True, **options)
    for op, attrs, options in [
        ("Pooling", "pool_type=max output_size=None", {}),
        ("Pooling", "pool_type=avg output_size=[2,2]", {"refused": "AdaptiveAvgPooling2D"}),
        ("_contrib_AdaptiveAvgPooling2D", "pool_type=avg output_size=[3,2]", {"within": SUMS}),
        ("_contrib_AdaptiveAvgPooling2D", "pool_type=max output_size=[3,2]", {"within": SUMS}),
        ("_contrib_AdaptiveAvgPooling2D", "pool_type=max output_size=[4,3]", {"within": SUMS}),
    ]
]
