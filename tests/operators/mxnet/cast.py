"""Casts, and the operators that pass their input on in inference."""

from operators.cases import FLOATS, NUMERIC, WITH_BOOL, Case, Node
from operators.inputs import Edges, Random, Values, Weight

# Rounded straight to float16, the first would go up. By way of float32 it is a tie.
NEAR_HALF_TIES = Values([1 + 2**-11 + 2**-40, 1 + 3 * 2**-11, 65519, 65520, 3e-8, 2**-25])
ROUNDING_UP = Values([2.9999999999, 100.99, 2**32 + 5])


def multicast(narrow, *changes):
    """Takes (dtype, resulting dtype) pairs. The oneDNN build runs only float32, so plain casts that
    follow MXNet's type inference are recorded."""
    inputs = [Random(2, 3, dtype=dtype) for dtype, _ in changes]
    casts = [Node("Cast", f"dtype={to}", x) for x, (_, to) in zip(inputs, changes, strict=True)]
    attrs = f"num_outputs={len(inputs)} cast_narrow={narrow}"
    return Case("amp_multicast", attrs, *inputs, outputs=len(inputs), derived=casts)


CASES = [
    *(Case("Cast", f"dtype={to}", Edges(), dtypes=WITH_BOOL) for to in WITH_BOOL),
    Case("Cast", "dtype=float16", NEAR_HALF_TIES, dtypes=("float32", "float64")),
    Case("Cast", "dtype=uint8", Values([300, -1.9, 255.9]), dtypes=FLOATS),
    Case(
        "Cast",
        "dtype=float32",
        Node("Cast", "dtype=int32", Random(3, 4, low=-9, high=9)),
    ),
    Case("Cast", "dtype=float32", Node("Cast", "dtype=float16", Random(3, 4))),
    *(Case("amp_cast", f"dtype={to}", Edges(), dtypes=NUMERIC) for to in ("float16", "float32")),
    *(
        Case(
            "Cast",
            f"dtype={to}",
            Node("Cast", f"dtype={via}", ROUNDING_UP),
            dtypes="float64",
        )
        for via, to in [("float32", "uint8"), ("float16", "int8"), ("int64", "int32")]
    ),
    Case("amp_multicast", "num_outputs=2", Random(2, 3), Random(4), outputs=2),
    multicast(False, ("float16", "float32"), ("float32", "float32"), ("int32", "int32")),
    multicast(False, ("float16", "float16"), ("float16", "float16")),
    multicast(False, ("float64", "float64"), ("float16", "float64")),
    multicast(True, ("float32", "float16"), ("float16", "float16"), ("float64", "float64")),
    *(Case(op, Edges(), dtypes=WITH_BOOL) for op in ("_copy", "BlockGrad", "make_loss")),
    Case("broadcast_add", Random(2, 3), Node("BlockGrad", Weight(3)), covers="BlockGrad"),
    Case("_contrib_gradientmultiplier", "scalar=-0.5", Edges(), dtypes=NUMERIC),
]
