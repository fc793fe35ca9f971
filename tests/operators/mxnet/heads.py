"""Training heads, which in inference lose their labels."""

from operators.cases import ALL, FLOATS, Case, Node
from operators.inputs import Edges, Random, Weight
from operators.tolerances import SUMS, UNIT_ULPS


def label(*shape):
    return Random(shape, name="label")


def warp_ctc(*shape):
    """The plugin is in no wheel. Its forward pass is a softmax over the last axis."""
    x = Random(shape)
    attributes = "input_length=3 label_length=2"
    return Case("WarpCTC", attributes, x, label(4), within=SUMS, derived=Node("softmax", x))


GRADIENT = (
    "grad_scale=2 ignore_label=0 use_ignore=True normalization=valid "
    "out_grad=False smooth_alpha=0.1"
)

CASES = [
    *(
        Case(
            "SoftmaxOutput",
            attributes,
            Random(x),
            label(*y),
            dtypes=FLOATS,
            within=SUMS,
            symbolic=ALL,
        )
        for attributes, x, y in [
            (GRADIENT, (2, 5), (2,)),
            ("", (2, 3, 4), (2, 3)),
            ("multi_output=True", (2, 3, 4, 5), (2, 4, 5)),
            ("preserve_shape=True", (2, 3, 4), (2, 3)),
            ("multi_output=True preserve_shape=True", (2, 3, 4), (2, 4)),
        ]
    ),
    Case("Softmax", Random(2, 3, 4), label(2, 3), within=SUMS, covers="SoftmaxOutput"),
    *(
        Case(
            op,
            "grad_scale=3",
            Random(2, 3, 4),
            label(2, 3, 4),
            dtypes=FLOATS,
            symbolic=ALL,
        )
        for op in ("LinearRegressionOutput", "MAERegressionOutput")
    ),
    Case(
        "LinearRegressionOutput",
        Node("FullyConnected", "num_hidden=1", Random(3, 2), Weight(1, 2), Weight(1)),
        label(3),
        within=SUMS,
    ),
    Case(
        "LogisticRegressionOutput",
        "grad_scale=3",
        Random(4, 5, low=-20, high=20),
        label(4, 5),
        dtypes=FLOATS,
        within=UNIT_ULPS,
    ),
    Case(
        "SVMOutput",
        "margin=2 regularization_coefficient=0.5 use_linear=True",
        Random(2, 5),
        label(2),
        dtypes=FLOATS,
    ),
    Case(
        "MakeLoss",
        "grad_scale=2 valid_thresh=0.5 normalization=batch",
        Edges(),
        dtypes=FLOATS,
    ),
    Case(
        "IdentityAttachKLSparseReg",
        "sparseness_target=0.2 penalty=0.1 momentum=0.5",
        Random(2, 3),
        Weight(3),
    ),
    warp_ctc(6, 5),
]
