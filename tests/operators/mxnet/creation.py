"""Operators that make a tensor from attributes and shapes alone."""

from operators.cases import ALL, FLOATS, NUMERIC, WITH_BOOL, Case, Node
from operators.inputs import Edges, Random


def beside_an_input(op, attrs, shape):
    """A node whose open sizes its neighbour decides."""
    return Case("elemwise_add", Random(shape), Node(op, attrs), covers=op, symbolic=ALL)


CASES = [
    Case("_zeros", "shape=(2,3) dtype={dtype}", dtypes=WITH_BOOL),
    Case("_zeros", "shape=(0,3)", numpy=True),
    Case("_ones", "shape=(2,3) dtype={dtype}", dtypes=WITH_BOOL),
    Case("_ones", "shape=(100,100)"),
    Case("_full", "shape=(3,) value=2.7 dtype={dtype}", dtypes=NUMERIC),
    Case("_full", "shape=(2,2) value=-inf"),
    Case("_zeros_without_dtype", "shape=(2,3) dtype=4"),
    beside_an_input("_zeros_without_dtype", "shape=(2,3)", (2, 3)),
    beside_an_input("_zeros", "shape=(0,3)", (2, 3)),
    beside_an_input("_ones", "shape=(0,0,4)", (2, 3, 4)),
    beside_an_input("_full", "shape=(2,0) value=5", (2, 3)),
    beside_an_input("_arange", "start=2 step=3 infer_range=True", (4,)),
    Case("zeros_like", Edges(), dtypes=WITH_BOOL),
    Case("zeros_like", "dtype=int64", Random(2)),
    Case("ones_like", Random(2, 3), dtypes=NUMERIC, symbolic=ALL),
    Case("_arange", "start=0 stop=3 dtype={dtype}", dtypes=NUMERIC),
    Case("_arange", "start=5 stop=None dtype={dtype}", dtypes=NUMERIC),
    Case("_arange", "start=1.5 stop=9 step=1.7 repeat=2 dtype={dtype}", dtypes=NUMERIC),
    Case("_arange", "start=7 stop=-2 step=-2 dtype={dtype}", dtypes=NUMERIC),
    Case("_arange", "start=0.1 stop=30 step=0.1 dtype={dtype}", dtypes=FLOATS),
    Case("_contrib_arange_like", Random(2, 3), dtypes=NUMERIC, symbolic=ALL),
    Case(
        "_contrib_arange_like",
        "axis=-1 start=2.5 step=0.3",
        Random(2, 7),
        dtypes=FLOATS,
        symbolic=ALL,
    ),
    Case("_contrib_arange_like", "axis=0 repeat=2 step=3", Random(5, 2), dtypes=NUMERIC),
    Case("_linspace", "start=1 stop=9.5 num=7 dtype={dtype}", dtypes=NUMERIC),
    Case("_linspace", "start=3 stop=-1 num=6 endpoint=False dtype={dtype}", dtypes=FLOATS),
    Case("_linspace", "start=3 stop=4 num=1"),
    Case("_eye", "N=3 dtype={dtype}", dtypes=NUMERIC),
    *(Case("_eye", f"N=3 M=5 k={k}") for k in (2, -1, 7)),
]
