"""Functions of one tensor, element by element."""

import numpy as np

from operators.cases import FLOATS, INTEGERS, NUMERIC, Case
from operators.inputs import Edges, Random, Values
from operators.tolerances import EXACT, ULPS, UNIT_ULPS

ROUNDINGS = ["floor", "ceil", "trunc", "fix", "rint", "round", "_contrib_round_ste"]
EXACT_OPS = [
    "negative",
    "abs",
    "sign",
    "_contrib_sign_ste",
    "relu",
    "square",
    "degrees",
    "radians",
]
ROUNDED_OPS = [
    *("reciprocal", "sqrt", "rsqrt", "cbrt", "rcbrt"),
    *("exp", "expm1", "log", "log1p", "log2", "log10"),
    *("sin", "cos", "tan", "arcsin", "arccos", "arctan"),
    *("sinh", "cosh", "tanh", "arcsinh", "arccosh", "arctanh"),
    *("softsign", "erf", "erfinv", "gamma"),
]
# These have zeros away from 0, or a tail that runtimes cut off.
CANCELLING_OPS = ["sigmoid", "gammaln"]
# MXNet's digamma calls the float32 logarithm in every dtype.
SECOND_SERIES = {
    "log_sigmoid": UNIT_ULPS,
    "mish": UNIT_ULPS,
    "digamma": UNIT_ULPS.at("float32"),
}


def sweep(random):
    """Edge values, then both signs of many magnitudes, then numbers beside 1 and beside pi / 2."""
    magnitudes = np.concatenate(
        [
            [0, 0.5, 1, 2, 3, np.inf, np.nan],
            10.0 ** np.linspace(-30, 30, 25),
            random.uniform(0, 1, 16),
            random.uniform(1, 12, 16),
            random.uniform(12, 80, 8),
            1 - 10.0 ** -np.arange(1, 14, 2),
            1 + 10.0 ** -np.arange(1, 14, 2),
            np.pi / 2 * np.arange(1, 5),
        ]
    )
    return np.stack([magnitudes, -magnitudes])


TIES = Values([0.5, 1.5, 2.5, -0.5, -1.5, -2.5, 0.49999997, 0.4998, -0.4998, 1025, 8388609, -1.7])
WHOLE = Values([*range(-3, 24), -100, -38, -37, -20, -19, 27, 36, 37, 40, 43, 44, 64, 100, 125])
REFUSED = {
    op: dict.fromkeys(dtypes, "cast the input to a float type")
    for op, dtypes in [("cbrt", ("int32", "int64")), ("gammaln", ("int64",))]
}

CASES = [
    *(Case(op, Edges(), dtypes=NUMERIC) for op in ROUNDINGS + EXACT_OPS),
    *(Case(op, TIES, dtypes=FLOATS) for op in ROUNDINGS),
    *(Case(op, Random(3, 4, low=-100, high=100), dtypes=NUMERIC) for op in EXACT_OPS),
    *(Case(op, Values([2**53 + 1, 3 * 10**9]), dtypes="int64") for op in ("abs", "sign", "relu")),
    *(
        case
        for ops, within in [(ROUNDED_OPS, ULPS), (CANCELLING_OPS, UNIT_ULPS)]
        for op in ops
        for case in [
            Case(op, Values(sweep), dtypes=FLOATS, within=within),
            Case(op, Edges(), dtypes=FLOATS, within=within, symbolic=None),
            Case(
                op,
                WHOLE,
                refused=REFUSED.get(op),
                dtypes=INTEGERS,
                symbolic=None,
            ),
        ]
    ),
    *(
        Case(op, x, dtypes=dtypes, within=within, mxnet=2)
        for op, within in SECOND_SERIES.items()
        for x, dtypes in [
            (Values(sweep), FLOATS),
            (Values([1, 2, 3, 8, 15, 100]), INTEGERS),
        ]
    ),
    Case("log2", Values(2.0 ** np.arange(-14, 16)), dtypes=FLOATS, within=EXACT),
    Case("log10", Values(10.0 ** np.arange(10)), dtypes=("float32", "float64", "int32")),
    Case(
        "gamma",
        Values([100.3, 171.5, 172, -100.3, -170.5]),
        dtypes="float64",
        within=ULPS,
    ),
    Case("erfinv", Values([9e-8, -1.1e-7]), dtypes="float64", within=ULPS),
    Case("erfinv", Values([1 + 2**-52, -1 - 2**-52]), dtypes="float64"),
    Case("cosh", Values([710.2, -710.2, 711]), dtypes="float64", within=ULPS),
    Case("hard_sigmoid", Edges(), dtypes=FLOATS, within=UNIT_ULPS),
    Case(
        "hard_sigmoid",
        "alpha=-0.7 beta=0.1",
        Random(3, 4),
        dtypes=FLOATS,
        within=UNIT_ULPS,
    ),
    Case("hard_sigmoid", Random(3), dtypes="int32", invalid="must hold floats"),
]
