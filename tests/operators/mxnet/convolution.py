"""Convolutions and dense layers."""

from operators.cases import ALL, FLOATS, HALF_AS_SINGLE, NEEDS_FLOAT32, Case, Node
from operators.inputs import Random, Weight
from operators.tolerances import SUMS

EVERY_FLOAT = {"dtypes": FLOATS, "widened": HALF_AS_SINGLE, "refused": NEEDS_FLOAT32}


def image(*shape):
    return Random(shape, axes="N." + "DHW"[5 - len(shape) :])


def layer(op, attributes, x, *weights, **options):
    parameters = [Weight(shape) for shape in weights]
    return Case(op, attributes, image(*x), *parameters, within=SUMS, **options)


def channels_last(op, attributes, layout, x, weight, bias):
    """Only cuDNN runs these layouts, so the recording transposes."""
    x, weight, bias = Random(x), Weight(weight), Weight(bias)
    last = len(layout) - 1
    to_first = {"axes": str((0, last, *range(1, last)))}
    to_last = {"axes": str((0, *range(2, last + 1), 1))}
    inner = Node(
        op,
        attributes,
        Node("transpose", to_first, x),
        Node("transpose", to_first, weight),
        bias,
    )
    derived = Node("transpose", to_last, inner)
    return Case(
        op,
        attributes,
        f"layout={layout}",
        x,
        weight,
        bias,
        within=SUMS,
        derived=derived,
    )


PLANAR = [
    ("kernel=(1,1) num_filter=3 no_bias=True", (2, 4, 5, 6), (3, 4, 1, 1)),
    (
        "kernel=(3,2) num_filter=3 stride=(2,3) pad=(1,2)",
        (2, 2, 8, 7),
        (3, 2, 3, 2),
        (3,),
    ),
    (
        "kernel=(3,3) num_filter=2 dilate=(2,3) pad=(2,1)",
        (1, 3, 7, 9),
        (2, 3, 3, 3),
        (2,),
    ),
    (
        "kernel=(3,3) num_filter=6 num_group=2 layout=NCHW",
        (2, 4, 5, 6),
        (6, 2, 3, 3),
        (6,),
    ),
    (
        "kernel=(3,3) num_filter=4 num_group=4 stride=(2,2) pad=(1,1)",
        (2, 4, 6, 7),
        (4, 1, 3, 3),
        (4,),
    ),
    (
        "kernel=(5,5) num_filter=2 pad=(1,1) stride=() dilate=() layout=None",
        (1, 2, 3, 4),
        (2, 2, 5, 5),
        (2,),
    ),
    (
        "kernel=(1,1) num_filter=2 pad=(2,3) workspace=64 cudnn_tune=off",
        (2, 2, 3, 4),
        (2, 2, 1, 1),
        (2,),
    ),
]

CONVOLUTION = [
    *(layer(op, *row) for op in ("Convolution", "Convolution_v1") for row in PLANAR),
    *(
        layer(
            op,
            "kernel=(3,3) num_filter=4 pad=(1,1)",
            (2, 3, 5, 6),
            (4, 3, 3, 3),
            (4,),
            **EVERY_FLOAT,
        )
        for op in ("Convolution", "Convolution_v1")
    ),
    layer(
        "Convolution",
        "kernel=(3,) num_filter=4 stride=(2,) pad=(1,) dilate=(2,)",
        (2, 3, 9),
        (4, 3, 3),
        (4,),
    ),
    layer(
        "Convolution",
        "kernel=(2,3,1) num_filter=4 num_group=2 stride=(1,2,2) pad=(1,0,1)",
        (2, 2, 3, 6, 5),
        (4, 1, 2, 3, 1),
        (4,),
    ),
    Case(
        "Convolution",
        "kernel=(2,2) num_filter=3",
        Random(2, 2, 4, 5),
        Node("broadcast_mul", Weight(3, 2, 2, 2), Random(3, 1, 1, 1)),
        Weight(3),
        within=SUMS,
        symbolic=None,
    ),
    channels_last(
        "Convolution",
        "kernel=(3,2) num_filter=4 num_group=2 pad=(1,0)",
        "NHWC",
        (2, 5, 7, 6),
        (4, 3, 2, 3),
        (4,),
    ),
    channels_last(
        "Convolution",
        "kernel=(1,2,3) num_filter=2",
        "NDHWC",
        (2, 3, 4, 5, 3),
        (2, 1, 2, 3, 3),
        (2,),
    ),
    layer(
        "Convolution",
        "kernel=(5,5) num_filter=1 no_bias=True",
        (1, 1, 3, 6),
        (1, 1, 5, 5),
        invalid="under the kernel",
    ),
    layer(
        "Convolution",
        "kernel=(1,1) num_filter=1 no_bias=True",
        (1, 3, 2, 2),
        (1, 2, 1, 1),
        invalid="channels",
    ),
    layer(
        "Convolution",
        "kernel=(1,1) num_filter=3 num_group=2 no_bias=True",
        (1, 4, 2, 2),
        (3, 2, 1, 1),
        invalid="multiple of num_group",
    ),
    layer(
        "Convolution",
        "kernel=(1,1) num_filter=1 stride=(0,1) no_bias=True",
        (1, 1, 2, 2),
        (1, 1, 1, 1),
        invalid="stride",
    ),
]

DECONVOLUTION = [
    layer(
        "Deconvolution",
        "kernel=(4,4) num_filter=2 stride=(2,2) pad=(1,1) no_bias=False",
        (2, 3, 4, 5),
        (3, 2, 4, 4),
        (2,),
        **EVERY_FLOAT,
    ),
    *(
        layer("Deconvolution", *row)
        for row in [
            ("kernel=(3,2) num_filter=2", (2, 3, 4, 5), (3, 2, 3, 2)),
            (
                "kernel=(3,3) num_filter=2 stride=(2,3) pad=(1,0) adj=(1,2) no_bias=False",
                (2, 3, 4, 5),
                (3, 2, 3, 3),
                (2,),
            ),
            (
                "kernel=(3,2) num_filter=6 num_group=2 stride=(2,1) dilate=(2,3)",
                (2, 4, 3, 5),
                (4, 3, 3, 2),
            ),
            (
                "kernel=(1,2) num_filter=3 num_group=3 stride=(3,4) no_bias=False",
                (1, 3, 2, 4),
                (3, 1, 1, 2),
                (3,),
            ),
            (
                "kernel=(3,3) num_filter=2 stride=(2,2) target_shape=(0,0) pad=(1,2)",
                (2, 3, 4, 5),
                (3, 2, 3, 3),
            ),
            (
                "kernel=(3,) num_filter=2 stride=(2,) pad=(1,) adj=(1,)",
                (2, 3, 5),
                (3, 2, 3),
            ),
            (
                "kernel=(2,1,3) num_filter=2 stride=(2,1,2) pad=(0,0,1)",
                (1, 2, 3, 4, 5),
                (2, 2, 2, 1, 3),
            ),
        ]
    ),
    # oneDNN does not know target_shape, so these are recorded from MXNet's own kernel.
    *(
        layer(
            "Deconvolution",
            f"kernel=(3,3) num_filter=2 {attributes}",
            (2, 3, 4, 5),
            (3, 2, 3, 3),
            widened={"float32": "float64"},
        )
        for attributes in [
            "stride=(2,2) target_shape=(8,7) pad=(9,9) adj=(1,1)",
            "stride=(3,3) target_shape=(12,10)",
        ]
    ),
    channels_last(
        "Deconvolution",
        "kernel=(3,2) num_filter=4 stride=(2,2) no_bias=False",
        "NHWC",
        (2, 3, 5, 6),
        (6, 3, 2, 4),
        (4,),
    ),
    layer(
        "Deconvolution",
        "kernel=(2,2) num_filter=1 adj=(1,1)",
        (1, 1, 2, 3),
        (1, 1, 2, 2),
        invalid="less than the stride",
    ),
    layer(
        "Deconvolution",
        "kernel=(2,2) num_filter=1 target_shape=(9,9)",
        (1, 1, 2, 3),
        (1, 1, 2, 2),
        invalid="target_shape",
    ),
]

DENSE = [
    *(
        Case(
            "FullyConnected",
            attributes,
            Random(x),
            *map(Weight, weights),
            dtypes=FLOATS,
            widened=HALF_AS_SINGLE,
            within=SUMS,
        )
        for attributes, x, *weights in [
            ("num_hidden=3", (2, 5), (3, 5), (3,)),
            ("num_hidden=2", (4, 2, 3, 3), (2, 18), (2,)),
            ("num_hidden=3 no_bias=True", (2, 5), (3, 5)),
            ("num_hidden=3 flatten=False", (2, 4, 5), (3, 5), (3,)),
            ("num_hidden=3 flatten=False no_bias=True", (2, 1, 4, 5), (3, 5)),
            ("num_hidden=3", (4,), (3, 1), (3,)),
        ]
    ),
    Case(
        "FullyConnected",
        "num_hidden=3 flatten=False",
        Random(5),
        Weight(3, 5),
        Weight(3),
        within=SUMS,
        symbolic=None,
    ),
    Case(
        "FullyConnected",
        "num_hidden=3",
        Random(2, 5),
        Weight(3, 5),
        Weight(3, 1),
        dtypes="float64",
        within=SUMS,
    ),
    Case(
        "FullyConnected",
        "num_hidden=3 flatten=0",
        Random(2, 4, 5, axes="NT."),
        Weight(3, 5),
        Weight(3),
        within=SUMS,
    ),
    Case(
        "FullyConnected",
        "num_hidden=2",
        Random(4, 3, 5),
        Weight(2, 15),
        Weight(2),
        within=SUMS,
        symbolic=ALL,
    ),
    Case(
        "FullyConnected",
        "num_hidden=3 no_bias=True",
        Random(2, 4),
        Weight(3, 5),
        invalid="features",
    ),
]

CASES = CONVOLUTION + DECONVOLUTION + DENSE
