"""NumPy's comparisons, logic, operations on bits and divisors, and where."""

import numpy as np

from operators.cases import ALL, INTEGERS, WITH_BOOL, Node
from operators.inputs import COLUMN, ROW, Edges, Random, Values
from operators.numpy_cases import numpy_case

# Each with the first series that has it.
TESTS = {
    **dict.fromkeys(["equal", "not_equal", "less", "less_equal", "greater", "greater_equal"], 1),
    **dict.fromkeys(["logical_and", "logical_or", "logical_xor"], 2),
}
WHOLE = (*INTEGERS, "bool")


def cases_of_test(name, mxnet):
    op = f"_npi_{name}"
    yield numpy_case(op, Edges(COLUMN), Edges(ROW), dtypes=WITH_BOOL, symbolic=None, mxnet=mxnet)
    # 2.0 compares in float64.
    yield numpy_case(
        op, Edges(COLUMN), Edges(ROW, dtype="int64"), dtypes=("float32", "int64"), mxnet=2
    )
    for attrs in ("scalar=2.5 is_int=False", "scalar=0.5 is_int=True"):
        dtypes = ("float32", "int32", "bool")
        yield numpy_case(f"{op}_scalar", attrs, Edges(), dtypes=dtypes, symbolic=None, mxnet=mxnet)


def cases_of_bitwise(op):
    yield numpy_case(op, Edges(COLUMN), Edges(ROW), dtypes=WHOLE, opset=18)
    yield numpy_case(op, Random(2, 3), Random(3, dtype="int8"), dtypes=WHOLE, opset=18, mxnet=2)
    yield numpy_case(f"{op}_scalar", "scalar=6", Edges(), dtypes=WHOLE, opset=18, mxnet=2)
    yield numpy_case(op, Random(3), Random(3), invalid="expected integers")


def cases_of_shift(name):
    counts, options = [0, 1, 3, 7, 8, 31, 32, 63, 64, 100, -1], {"dtypes": INTEGERS, "mxnet": 2}
    yield numpy_case(f"_npi_{name}", Edges(COLUMN), Values(counts), **options)
    yield numpy_case(f"_npi_{name}", Random(2, 3), Values([1, 2, 9], dtype="int8"), **options)
    # MXNet cannot bind this one, since its gradient is misdeclared.
    derived = Node(f"_npi_{name}", x := Edges(), Values(3))
    yield numpy_case(f"_npi_{name}_scalar", "scalar=3", x, derived=derived, **options)
    # This one shifts as C++ does, which defines no other counts.
    defined = [count for count in counts if 0 <= count < 64]
    yield numpy_case(f"_npi_r{name}_scalar", "scalar=77", Values(defined), **options)


def has_magnitude(values):
    """C++ does not define the divisors of the lowest signed integer."""
    return values > np.iinfo(values.dtype).min if values.dtype.kind == "i" else values >= 0


def cases_of_divisors(op, mxnet):
    options = {"dtypes": INTEGERS, "mxnet": mxnet}
    yield numpy_case(op, Edges(COLUMN, has_magnitude), Edges(ROW, has_magnitude), **options)
    yield numpy_case(op, Random(4, 1, high=99), Random(5, high=99), symbolic=ALL, **options)
    yield numpy_case(op, Values(12), Values(18), dtypes="int32", mxnet=mxnet)
    yield numpy_case(op, Random(0, 2), Random(2), dtypes="int32", mxnet=mxnet)
    yield numpy_case(f"{op}_scalar", "scalar=12", Random(9, high=99), dtypes=WHOLE, mxnet=2)


FIBONACCI = [4660046610375530309, 7540113804746346429]

CASES = [
    *(case for name, mxnet in TESTS.items() for case in cases_of_test(name, mxnet)),
    numpy_case("_npi_less", Values(1), Values(2)),
    numpy_case("_npi_equal", Random(0, 1), Random(3)),
    numpy_case("_npi_logical_not", Edges(), dtypes=WITH_BOOL),
    *(case for name in ("and", "or", "xor") for case in cases_of_bitwise(f"_npi_bitwise_{name}")),
    numpy_case("_npi_bitwise_not", Edges(), dtypes=WHOLE),
    *(case for side in ("left", "right") for case in cases_of_shift(f"bitwise_{side}_shift")),
    *cases_of_divisors("_npi_lcm", 1),
    *cases_of_divisors("_npi_gcd", 2),
    numpy_case("_npi_gcd", Values(FIBONACCI), Values(FIBONACCI[::-1]), dtypes="int64", mxnet=2),
    numpy_case("_npi_where", Edges(COLUMN), Random(3), Random(1, 3), dtypes=WITH_BOOL),
    numpy_case(
        "_npi_where",
        Random(2, 1, 1, dtype="bool"),
        Random(3, 1),
        Random(4),
        symbolic=ALL,
        mxnet=2,
    ),
    numpy_case("_npi_where", Values(1), Values(2), Values(3)),
    numpy_case("_npi_where", Random(0, 3), Random(0, 3), Random(0, 3), mxnet=2),
    *(
        numpy_case(op, "scalar=2.5", Edges(COLUMN, dtype="float32"), Random(3), dtypes=WITH_BOOL)
        for op in ("_npi_where_lscalar", "_npi_where_rscalar")
    ),
    numpy_case("_npi_where_scalar2", "x=0.1 y=-inf", Edges(), dtypes=WITH_BOOL),
]
