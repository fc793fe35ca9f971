"""Sums, products, extremes and norms over axes."""

from numpy import inf, nan

from operators.cases import ALL, FLOATS, INTEGERS, NUMERIC, WITH_BOOL, Case, Node
from operators.inputs import Edges, Random, Values
from operators.tolerances import EXACT, SUMS, ULPS

AXES = [
    {},
    "axis=None keepdims=True",
    "axis=() exclude=True",
    "axis=(2,0)",
    "axis=-1 keepdims=True",
    "axis=(0,1,2)",
    "axis=1 exclude=True",
    "axis=(0,-1) exclude=True keepdims=True",
    "axis=(0,1,2) exclude=True",
]

SPECIAL_ROWS = [
    [1, inf, 2],
    [1, 2, inf],
    [1, inf, nan],
    [inf, 1, -inf],
    [inf, inf, 1],
    [-inf, -inf, -inf],
    [nan, 1, 3],
    [1, nan, 3],
    [3, 2, nan],
    [nan, nan, nan],
    [0, 0, 0],
    [0, inf, 1],
]
SPECIAL_COLUMNS = list(zip(*SPECIAL_ROWS, strict=True))

# Long enough for a runtime's vector loops. Line i has its NaN at 7 i, and the last has none.
LONG_ROWS = [[nan if k == 7 * i else k % 11 for k in range(40)] for i in range(7)]


def cases_of(op, within, attrs=()):
    yield Case(op, *attrs, "axis=1", Random(2, 3, 4), dtypes=WITH_BOOL, within=within)
    yield Case(op, *attrs, "axis=1", Values(SPECIAL_ROWS), dtypes=FLOATS, within=ULPS)
    yield Case(op, *attrs, "axis=0", Values(SPECIAL_COLUMNS), within=ULPS)
    for axes in AXES:
        if op != "norm" or "exclude" not in axes:
            yield Case(op, *attrs, axes, Random(2, 3, 4), within=within, symbolic=ALL)


def large(*shape):
    """Integers whose sums and products wrap."""
    return Random(*shape, low=-(2**62), high=2**62)


def norm_as(order, dtype):
    """MXNet takes another out_dtype only with MXNET_SAFE_ACCUMULATION, which sums in float64."""
    x, attrs = Random(3, 4), f"ord={order} axis=1"
    wide = Node("norm", attrs, Node("Cast", "dtype=float64", x))
    derived = Node("Cast", f"dtype={dtype}", wide)
    return Case("norm", attrs, f"out_dtype={dtype}", x, derived=derived, within=SUMS)


ACCUMULATING = ["sum", "mean", "prod", "nansum", "nanprod"]

CASES = [
    *(case for op in ACCUMULATING for case in cases_of(op, SUMS)),
    *(case for op in ("max", "min") for case in cases_of(op, EXACT)),
    *(case for order in (1, 2) for case in cases_of("norm", SUMS, [f"ord={order}"])),
    *(
        Case(op, axes, large(3, 5, 2), dtypes=INTEGERS, symbolic=ALL)
        for op in [*ACCUMULATING, "max", "min"]
        for axes in ("axis=(0,1) keepdims=True", {})
    ),
    *(Case(op, Edges(), dtypes=INTEGERS) for op in ("max", "min")),
    *(
        Case(op, f"axis={axis}", Values(LONG_ROWS), dtypes=FLOATS)
        for op in ("max", "min")
        for axis in (0, 1)
    ),
    Case("sum", Values(2.5), numpy=True),
    Case("sum", "axis=1", Random(2, 3000), dtypes=FLOATS, within=SUMS),
    Case("sum", "axis=(1,-1)", Random(2, 3), invalid="listed twice"),
    Case("sum", "axis=2", Random(2, 3), invalid="out of range"),
    # The count wraps to -56 in int8.
    Case("mean", Random(200, low=0, high=1), dtypes=INTEGERS),
    Case("norm", "axis=1", Values([[3e30, 4e30], [3e-30, 4e-30]]), within=ULPS),
    Case(
        "norm",
        "axis=1",
        Values([[3e200, 4e200], [0, 4e-200]]),
        dtypes="float64",
        within=ULPS,
    ),
    Case("norm", "ord=3", Random(3), invalid="1 or 2"),
    *(norm_as(order, dtype) for order in (1, 2) for dtype in ("float16", "float64", "int32")),
    Case("moments", "axes=(1,)", Random(2, 5, 3), dtypes=NUMERIC, outputs=2, within=SUMS),
    *(
        Case("moments", attrs, Random(2, 5, 3), outputs=2, within=SUMS, symbolic=ALL)
        for attrs in ("axes=(0,-1) keepdims=True", "axes=(0,1,2)")
    ),
    Case("moments", "axes=(1,)", Values(SPECIAL_ROWS), outputs=2, within=ULPS),
    Case("moments", Random(2, 3), invalid="at least one axis"),
]
