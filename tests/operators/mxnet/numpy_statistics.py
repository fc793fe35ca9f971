"""NumPy's operators that count, rank, difference and interpolate."""

import numpy as np

from operators.cases import INTEGERS, NUMERIC
from operators.inputs import Edges, Indices, Random, Values
from operators.numpy_cases import both, first, flattened, second
from operators.tolerances import SUMS, ULPS

EVERYTHING = "return_index=True return_inverse=True return_counts=True"
UNIQUE = [
    both("_npi_unique", EVERYTHING, Indices(5, 8, low=-3, below=6), outputs=4, dtypes=NUMERIC),
    first("_npi_unique", Edges(keep=lambda values: ~np.isnan(values))),
    first("_npi_unique", "return_counts=True", Indices(9, below=4), outputs=2),
    first("_npi_unique", "return_inverse=True axis=0", Indices(9, 2, below=2), outputs=2),
    both("_npi_unique", EVERYTHING, "axis=-2", Indices(2, 24, 1, below=3), outputs=4),
    (first("_npi_unique", EVERYTHING, "axis=0", Random(s), outputs=4) for s in [(), (0, 2)]),
]

BINS = Indices(12, below=6, dtype="int32")
BINCOUNT = [
    both("_npi_bincount", Indices(12, below=6), dtypes=INTEGERS, opset=16),
    (first("_npi_bincount", f"minlength={least}", BINS, opset=16) for least in (2, 9)),
    first(
        "_npi_bincount", "has_weights=True", BINS, Random(12), dtypes=NUMERIC, within=SUMS, opset=16
    ),
    first("_npi_bincount", "minlength=3", Random(0, dtype="int64")),
]

PERCENTS = Values([0, 12.5, 37.5, 50, 83, 100], dtype="float64")
PERCENTILE = [
    both("_npi_percentile", "q_scalar=37", Random(3, 4), dtypes=NUMERIC, within=ULPS),
    (
        first(
            "_npi_percentile",
            f"axis=1 interpolation={between}",
            Random(2, 5, 3),
            PERCENTS,
            within=ULPS,
        )
        for between in ("linear", "lower", "higher", "midpoint", "nearest")
    ),
    both("_npi_percentile", "axis=(0,2) keepdims=True", Random(2, 5, 3), PERCENTS, within=ULPS),
    first("_npi_percentile", "axis=-1", Random(2, 6), Values(30.1), dtypes=NUMERIC, within=ULPS),
    first("_npi_percentile", "q_scalar=50 keepdims=True", Random(2, 3), within=ULPS),
    first("_npi_percentile", "q_scalar=50", Random(1)),
]

DIFFERENCES = [
    both("_npi_diff", Random(2, 5), dtypes=NUMERIC),
    first("_npi_diff", "n=3 axis=0", Random(6, 2), dtypes=NUMERIC, within=SUMS),
    (first("_npi_diff", f"n={n} axis=1", Random(2, 3)) for n in (0, 3, 5)),
    both("_npi_ediff1d", Random(2, 3), dtypes=NUMERIC),
    first("_npi_ediff1d", "to_begin_scalar=2.5 to_end_scalar=7", Random(4), dtypes=NUMERIC),
    first(
        "_npi_ediff1d",
        "to_begin_arr_given=True to_end_arr_given=True",
        Random(4),
        Random(2, 3),
        Random(()),
    ),
    first("_npi_ediff1d", "to_begin_scalar=1 to_end_arr_given=True", Random(4), Random(2)),
    (first("_npi_ediff1d", "to_end_scalar=1", Random(shape)) for shape in [(), (0, 2)]),
]

KNOTS = Values([-1.5, -1, 0.25, 0.25, 1])
POINTS = Values([[-2, -1.5, -1.2, -1], [0, 0.25, 0.7, 1], [1.1, 7, np.inf, -np.inf]])
IN_DOUBLE = {"dtypes": "float64", "within": SUMS}
INTERP = [
    second("_npi_interp", KNOTS, Random(5), POINTS, **IN_DOUBLE),
    second("_npi_interp", "left=-7 right=9", KNOTS, Random(5), POINTS, **IN_DOUBLE),
    second("_npi_interp", "x_is_scalar=True x_scalar=0.5", KNOTS, Random(5), **IN_DOUBLE),
    second("_npi_interp", Random(1), Random(1), Random(6), **IN_DOUBLE),
    second("_npi_interp", Random(7), Random(7), Random(20), **IN_DOUBLE),
    (
        second("_npi_interp", f"period={period}", Random(4), Random(4), Random(20), **IN_DOUBLE)
        for period in (1.5, -0.7)
    ),
]

CASES = flattened(UNIQUE, BINCOUNT, PERCENTILE, DIFFERENCES, INTERP)
