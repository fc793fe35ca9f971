import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.isotonic import IsotonicRegression
from sklearn.preprocessing import (
    MaxAbsScaler,
    MinMaxScaler,
    Normalizer,
    PowerTransformer,
    QuantileTransformer,
    RobustScaler,
    StandardScaler,
)

from operators.estimator_cases import DATA, FLOATS, Case, features

NUMBERS = (*FLOATS, "int64")


def sparse_counts(rng):
    return sparse.csr_matrix(DATA["counts"](rng)[0] // 2), None


def with_zero_rows(rng):
    x = features(rng)
    x[::7] = 0
    return x, None


def positive(rng):
    return np.exp(features(rng) / 2), None


def one_column(rng):
    x = features(rng)[:, 4]
    x[-3:] = -9, 9, x[0]
    return x, x**3 + rng.normal(size=len(x))


SCALERS = [
    StandardScaler(),
    StandardScaler(with_mean=False),
    StandardScaler(with_std=False),
    MinMaxScaler(),
    MinMaxScaler((-2, 0.3), clip=True),
    MaxAbsScaler(),
    RobustScaler(),
    RobustScaler(with_centering=False, quantile_range=(10, 80), unit_variance=True),
    RobustScaler(with_scaling=False),
]

CASES = [
    *(Case(scaler, dtypes=NUMBERS, exact=True) for scaler in SCALERS),
    *(Case(scaler, "nan", ("float32",), fit_dtype="float64", exact=True) for scaler in SCALERS),
    *(Case(scaler, dtypes=("float64",), fit_dtype="float32", exact=True) for scaler in SCALERS),
    Case(StandardScaler(with_mean=False), sparse_counts, exact=True),
    Case(MaxAbsScaler(), sparse_counts, exact=True),
    Case(RobustScaler(with_centering=False), sparse_counts, exact=True),
    *(Case(Normalizer(norm), with_zero_rows, NUMBERS) for norm in ("l1", "l2", "max")),
    Case(Normalizer(), sparse_counts),
    Case(TfidfTransformer(), sparse_counts, NUMBERS),
    Case(TfidfTransformer(norm="l1", sublinear_tf=True, smooth_idf=False), "counts"),
    Case(TfidfTransformer(norm=None, use_idf=False), sparse_counts),
    Case(PowerTransformer(), "nan"),
    Case(PowerTransformer(standardize=False), dtypes=NUMBERS),
    Case(PowerTransformer("box-cox"), positive),
    Case(QuantileTransformer(n_quantiles=50), "nan"),
    Case(QuantileTransformer(n_quantiles=5), "counts", NUMBERS),
    Case(QuantileTransformer(n_quantiles=40, output_distribution="normal")),
    Case(QuantileTransformer(n_quantiles=9), sparse_counts, refused="sparse input"),
    Case(IsotonicRegression(), one_column),
    Case(IsotonicRegression(y_min=-1, y_max=2, out_of_bounds="clip"), one_column, NUMBERS),
    Case(IsotonicRegression(increasing=False), one_column),
]
