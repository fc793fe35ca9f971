"""Arithmetic on two tensors, or on a tensor and a scalar. The remainder has a family of its own."""

import numpy as np

from operators.cases import ALL, FLOATS, INTEGERS, NUMERIC, WITH_BOOL, Case, Node
from operators.inputs import COLUMN, ROW, Edges, Random, Values, Weight
from operators.tolerances import EXACT, SUMS, ULPS

SIGNED = (*FLOATS, "int8", "int32", "int64")

# The broadcasting, the elementwise and the scalar forms.
FORMS = [
    ("broadcast_add", "elemwise_add", ["_plus_scalar"], EXACT),
    ("broadcast_sub", "elemwise_sub", ["_minus_scalar", "_rminus_scalar"], EXACT),
    ("broadcast_mul", "elemwise_mul", ["_mul_scalar"], EXACT),
    ("broadcast_div", "elemwise_div", ["_div_scalar", "_rdiv_scalar"], ULPS),
    ("broadcast_maximum", "_maximum", ["_maximum_scalar"], EXACT),
    ("broadcast_minimum", "_minimum", ["_minimum_scalar"], EXACT),
    ("broadcast_power", "_power", ["_power_scalar", "_rpower_scalar"], ULPS),
    ("broadcast_hypot", "_hypot", ["_hypot_scalar"], ULPS),
]


def cannot_trap(divisors):
    """An integer division by 0, or of the lowest integer by -1, kills MXNet."""
    return (divisors.dtype.kind == "f") | ((divisors != 0) & (divisors != -1))


def cases_of(broadcasting, elementwise, with_scalar, within):
    right = Edges(ROW, keep=cannot_trap if "div" in broadcasting else None)
    options = {"dtypes": NUMERIC, "within": within}
    yield Case(broadcasting, Edges(COLUMN), right, **options)
    yield Case(broadcasting, Random(2, 1, 3), Random(4, 1, low=1), symbolic=ALL, **options)
    yield Case(broadcasting, Weight(3), Random(2, 3, low=1), within=within)
    yield Case(elementwise, Random(3, 4), Random(3, 4, low=1), **options)
    for op in with_scalar:
        yield Case(op, "scalar=2.5", Edges(), dtypes=WITH_BOOL, within=within)
        yield Case(op, "scalar=-3", Random(3, 4), dtypes=SIGNED, within=within)
        yield Case(
            op,
            "scalar=0.1 is_int=False",
            Random(5),
            dtypes=("int32", "bool"),
            within=ULPS,
        )


CLIP_BOUNDS = [(0, 6), (-2.5, 0.6), (2, 1), (-1000, 1e10), ("-inf", 1), (0.1, "inf")]
LARGE = Values([3_000_000_000, -3_000_000_000, 2**53 + 1, 5])

CASES = [
    *(case for form in FORMS for case in cases_of(*form)),
    Case("broadcast_maximum", LARGE, Values([[1], [2**31]]), dtypes="int64"),
    Case("broadcast_minimum", LARGE, Values([[1], [2**31]]), dtypes="int64"),
    Case(
        "_power_scalar",
        "scalar=3",
        Values([257, 1001, -1290]),
        dtypes=("int32", "int64"),
    ),
    *(
        Case("_power_scalar", f"scalar={exponent}", Edges(), dtypes=FLOATS, within=ULPS)
        for exponent in (0, 0.5, 1, 2, -1)
    ),
    Case("_div_scalar", "scalar=0", Edges(), dtypes=FLOATS),
    Case(
        "_div_scalar",
        "scalar=0.5",
        Random(3),
        dtypes="int32",
        invalid="division by zero",
    ),
    Case("_mul_scalar", "scalar=0", Edges(), dtypes=FLOATS),
    Case("_plus_scalar", Random(3)),
    # The scalars of a face model's preprocessing must take the tensor's dtype.
    Case(
        "_mul_scalar",
        "scalar=0.0078125",
        Node("_minus_scalar", "scalar=127.5", Random(1, 3, 2, 2, low=0, high=255)),
    ),
    Case(
        "elemwise_add",
        Random(2, 3),
        Random(1, 3),
        invalid="the shape of the second operand",
    ),
    Case("broadcast_add", Random(2, 3), Random(2, 2), invalid="do not broadcast"),
    Case("broadcast_add", Random(3), Random(3), dtypes="bool", invalid="expected numbers"),
    Case("broadcast_mul", Random(0, 3), Random(1, 3), numpy=True),
    Case("broadcast_mul", Values(2.5), Random(2, 3), numpy=True),
    Case(
        "_contrib_tvm_vadd",
        left := Random(2, 3),
        right := Random(2, 1),
        derived=Node("broadcast_add", left, right),
    ),
    *(
        Case("add_n", f"num_args={n}", *[Random(2, 3)] * n, dtypes=NUMERIC, within=SUMS)
        for n in (1, 3, 5)
    ),
    Case("add_n", "num_args=2", Edges(), Edges(), dtypes=NUMERIC),
    *(Case("clip", f"a_min={a} a_max={b}", Edges(), dtypes=NUMERIC) for a, b in CLIP_BOUNDS),
    Case("clip", "a_min=0 a_max=4e9", LARGE, dtypes="int64"),
    *(
        Case("smooth_l1", f"scalar={sigma}", x, dtypes=NUMERIC, within=ULPS)
        for sigma, x in [
            (1, Edges()),
            (2.5, Values(np.linspace(0, 2, 26))),
            (0.5, Random(3, 8)),
        ]
    ),
    Case(
        "_contrib_quadratic",
        "a=1.5 b=-2 c=0.3",
        Random(3, 4),
        dtypes=FLOATS,
        within=SUMS,
    ),
    Case("_contrib_quadratic", "a=0.5 c=3", Random(3, 4), dtypes=INTEGERS),
]
