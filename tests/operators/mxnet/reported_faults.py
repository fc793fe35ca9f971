"""What people have reported other MXNet exporters to get wrong, each with its smallest case.

The operators' own families try the whole kind, so these cases do not count towards coverage.
`tests/python/test_reported_faults.py` replays them, and holds the faults that are not about values.
"""

import numpy as np

from operators.cases import ALL, Case, Node
from operators.inputs import Random, Values, Weight
from operators.mxnet.rnn import as_gluon_saves
from operators.tolerances import SUMS, ULPS, UNIT_ULPS


def convolution(x, channels, filters, kernel=1, groups=1, dtype=None):
    attrs = f"kernel=({kernel},{kernel}) num_filter={filters} num_group={groups} no_bias=True"
    weight = Weight(filters, channels // groups, kernel, kernel, dtype=dtype)
    return Node("Convolution", attrs, x, weight)


def batch_norm(attrs, x, channels):
    learned = [Weight(channels) for _ in ("gamma", "beta", "mean")]
    return Node("BatchNorm", attrs, x, *learned, Weight(channels, low=0.5, high=2))


def prelu(x, channels):
    return Node("LeakyReLU", "act_type=prelu", x, Weight(channels))


def dense(x, features):
    return Node("FullyConnected", "num_hidden=2", x, Weight(2, features), Weight(2))


def stored(*arrays):
    return [Values(array, weight=True) for array in arrays]


def case(head, within=SUMS, **options):
    return Case(head.op, head.attrs, *head.inputs, within=within, **options)


def normalised(pixels):
    return Node("_mul_scalar", "scalar=0.0078125", Node("_minus_scalar", "scalar=127.5", pixels))


def face_embedding():
    """The first and the last layers of ArcFace."""
    x = convolution(normalised(Random(2, 3, 5, 5, low=0, high=255)), 3, 4, kernel=3)
    x = prelu(batch_norm("fix_gamma=False eps=2e-05", x, 4), 4)
    return batch_norm("fix_gamma=True eps=2e-05", dense(Node("Dropout", "p=0.4", x), 36), 2)


def split_attention():
    """What sets ResNeSt apart: a softmax across its two branches, and its two average poolings."""
    x = convolution(Random(2, 4, 5, 5, axes="N.HW"), 4, 6, groups=2)
    branches = Node("Reshape", "shape=(0,2,3,0,0)", Node("expand_dims", "axis=1", x))
    whole = "kernel=(1,1) pool_type=avg global_pool=True pooling_convention=full"
    logits = convolution(Node("Pooling", whole, Node("sum", "axis=1", branches)), 3, 6)
    logits = Node("SwapAxis", "dim1=1 dim2=2", Node("Reshape", "shape=(0,1,2,3)", logits))
    gates = Node("Reshape", "shape=(0,2,-1,1,1)", Node("softmax", "axis=1", logits))
    x = Node("sum", "axis=1", Node("broadcast_mul", gates, branches))
    x = Node("Pooling", "kernel=(3,3) pad=(1,1) pool_type=avg", x)
    shortcut = "kernel=(2,2) stride=(2,2) pooling_convention=full count_include_pad=False"
    return Node("Pooling", "pool_type=avg", shortcut, x)


def single_shot_head():
    anchors = Node("_contrib_MultiBoxPrior", "sizes=(0.2,0.3) ratios=(1,2)", Random(1, 1, 2, 2))
    scores = Random(1, 3, 12, low=0, high=1)
    return Node("_contrib_MultiBoxDetection", scores, Random(1, 48), anchors)


def half_precision_layer():
    """The CPU wheel has no float16 convolution. On small whole numbers, float32 gives the same."""
    x = Values(np.arange(9).reshape(1, 1, 3, 3))
    kernel = Values([[[[1, -2], [3, 5]]]], dtype="float16", weight=True)

    def convolved(dtype, weight):
        attrs = "kernel=(2,2) num_filter=1 no_bias=True"
        return Node("Convolution", attrs, Node("Cast", f"dtype={dtype}", x), weight)

    derived = convolved("float32", Node("Cast", "dtype=float32", kernel))
    return Case("Cast", "dtype=float32", convolved("float16", kernel), derived=derived)


# In each image, one box hides another of its class, but not the one of another class.
BOXES = [
    [[0, 0.5, 0, 0, 2, 2], [0, 0.9, 0, 0, 2, 3], [1, 0.7, 0, 0, 2, 2], [0, 0.6, 5, 5, 6, 6]],
    [[1, 0.8, 0, 0, 2, 2], [0, 0.3, 0, 0, 2, 3], [1, 0.4, 0, 0, 2, 2], [1, 0.9, 5, 5, 6, 6]],
]

FAULTS = {
    "PReLU slope does not broadcast": case(prelu(Random(1, 3, 4, 4), 3), ULPS),
    "PReLU slope runs along the width": case(prelu(Random(1, 4, 4, 4), 4), ULPS),
    "PReLU slope does not fit a matrix": case(prelu(Random(2, 3), 3), ULPS),
    "PReLU slope is not stored in shape": case(convolution(prelu(Random(1, 3, 4, 4), 3), 3, 2)),
    "BatchNorm has an attribute of an old opset": case(
        batch_norm("fix_gamma=False", Random(1, 2, 3, 3), 2)
    ),
    "BatchNorm uses gamma despite fix_gamma": Case(
        "BatchNorm", "fix_gamma=True", Values([[[[5]]]]), *stored([0], [0], [0], [1]), within=ULPS
    ),
    "BatchNorm without attributes takes other defaults": Case(
        "BatchNorm", Random(1, 2, 2, 2), *stored([2, 3], [0, 1], [1, 0], [0.001, 1]), within=SUMS
    ),
    "average pooling leaves out the padding": Case(
        "Pooling",
        "pool_type=avg kernel=(3,3) pad=(1,1)",
        Values(np.ones((1, 1, 3, 3))),
        within=ULPS,
    ),
    "full pooling loses its last window": Case(
        "Pooling",
        "pool_type=max kernel=(3,3) stride=(2,2) pooling_convention=full",
        Random(1, 1, 6, 6),
        symbolic=ALL,
    ),
    "ResNeSt gives other scores": case(split_attention()),
    "ArcFace gives other embeddings": case(face_embedding()),
    "FullyConnected does not flatten": case(dense(Random(1, 2, 3, 3), 18)),
    "scalars are float64": case(normalised(Random(1, 3, 2, 2, low=0, high=255)), ULPS),
    "a later output of a split is not wired": Case(
        "_mul_scalar",
        "scalar=2",
        Node("SliceChannel", "num_outputs=3 axis=1", Random(1, 3, 2, 2))[1],
    ),
    "None is not read as an open end": Case(
        "slice_axis", "axis=-1 begin=1 end=None", Random(2, 4), symbolic=ALL
    ),
    "arange is missing": Case(
        "broadcast_add", Node("_arange", "start=0 stop=3 dtype=float32"), Random(2, 3)
    ),
    "slice_like is missing": Case(
        "slice_like", "axes=(2,3)", Random(1, 1, 8, 8), Random(1, 1, 3, 5), symbolic=ALL
    ),
    "box_nms is missing": Case(
        "_contrib_box_nms",
        "overlap_thresh=0.45 id_index=0 score_index=1 coord_start=2",
        Values(BOXES),
    ),
    "the MultiBox operators are missing": case(single_shot_head(), UNIT_ULPS),
    "SoftmaxActivation takes the wrong axis": Case(
        "SoftmaxActivation", "mode=channel", Random(1, 2, 3, 3), within=SUMS
    ),
    "UpSampling is missing": Case(
        "UpSampling", "scale=2 sample_type=nearest num_args=1", Random(1, 1, 2, 2), symbolic=ALL
    ),
    "MultiProposal is missing": Case(
        "_contrib_MultiProposal",
        "scales=(1,) ratios=(1,) rpn_min_size=2 rpn_post_nms_top_n=4",
        Random(1, 2, 2, 2, low=0, high=1),
        Random(1, 4, 2, 2, low=-0.5, high=0.5),
        Values([[32, 32, 1]]),
        within=SUMS,
    ),
    "Gluon's GRU is missing": as_gluon_saves("gru"),
    "a loss layer stops the export": Case(
        "LinearRegressionOutput", dense(Random(1, 2), 2), Random(1, 2, name="label"), within=SUMS
    ),
    "the batch size is fixed": case(
        dense(Node("Reshape", "shape=(0,-1)", convolution(Random(3, 1, 4, 4), 1, 2, kernel=3)), 8)
    ),
    "a half-precision layer stops the export": half_precision_layer(),
    "softmax overflows in half precision": Case(
        "softmax", "axis=-1", Values([[20, 0]]), dtypes="float16", within=ULPS
    ),
}

CASES = list(FAULTS.values())
