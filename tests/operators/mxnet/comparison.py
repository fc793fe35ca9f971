"""Comparisons and logic, which answer in their operands' dtype."""

import numpy as np

from operators.cases import ALL, FLOATS, NUMERIC, WITH_BOOL, Case
from operators.inputs import COLUMN, ROW, Edges, Indices, Random, Values

TESTS = [
    "equal",
    "not_equal",
    "greater",
    "greater_equal",
    "lesser",
    "lesser_equal",
    "logical_and",
    "logical_or",
    "logical_xor",
]


def cases_of(test):
    yield Case(f"broadcast_{test}", Edges(COLUMN), Edges(ROW), dtypes=NUMERIC)
    yield Case(
        f"broadcast_{test}",
        Indices(2, 1, 3, below=3),
        Indices(4, 1, below=3),
        symbolic=ALL,
    )
    yield Case(f"_{test}", Indices(4, 5, below=3), Indices(4, 5, below=3), dtypes=NUMERIC)
    yield Case(f"_{test}_scalar", "scalar=2.5", Edges(), dtypes=WITH_BOOL)
    yield Case(f"_{test}_scalar", "scalar=0", Edges())
    yield Case(f"_{test}_scalar", "scalar=0.5 is_int=False", Edges(), dtypes="int32")


def all_close(attrs, a, b, dtypes=FLOATS, **options):
    return Case("_contrib_allclose", attrs, Values(a), Values(b), dtypes=dtypes, **options)


CASES = [
    *(case for test in TESTS for case in cases_of(test)),
    Case("_greater_scalar", "scalar=0.1", Values([0.1, 0.1001, 0.0999]), dtypes=FLOATS),
    Case("logical_not", Edges(), dtypes=NUMERIC),
    Case("_npi_isnan", Edges(), dtypes=WITH_BOOL, numpy=True),
    Case("_npi_isnan", Random(0, 3), dtypes="float16", numpy=True),
    Case("_contrib_allclose", Edges(), Edges(), dtypes=NUMERIC),
    Case("_contrib_allclose", "equal_nan=False", Edges(), Edges(), dtypes=FLOATS),
    all_close("rtol=0.1 atol=0", [[91, 10]], [[100, 10]], NUMERIC),
    all_close("rtol=0.095 atol=0", [100, 10], [91, 10], NUMERIC),
    all_close("rtol=0 atol=2", [3, 10], [5, 9], NUMERIC),
    all_close("rtol=0 atol=2", [-100, 1], [100, 1], "int8"),
    all_close({}, [1, 2.001], [1, 2]),
    all_close({}, [1, np.nan], [1, 2]),
    all_close({}, [1, 2], [1, np.inf]),
    all_close({}, [1, 2], [1, 2], "float32", numpy=True),
]
