import numpy as np
from sklearn.svm import SVC, SVR, NuSVC, NuSVR, OneClassSVM

from operators.estimator_cases import DATA, ROWS, Case
from operators.sklearn.trees import DOUBLE, NUMBERS, SINGLE, sparse_counts

KERNELS = [
    {"kernel": "linear"},
    {"kernel": "poly", "degree": 4, "coef0": 0.5},
    {"kernel": "sigmoid", "gamma": 0.05, "coef0": -0.2},
]
PLATT = {"probability": True, "random_state": 0}


def six_classes(rng):
    """With random labels, votes often tie."""
    return DATA["regression"](rng)[0], 10 * rng.integers(0, 6, ROWS)


def four_classes(rng):
    x, y = six_classes(rng)
    return x, y % 40


def products(rng):
    x, y = DATA["multiclass"](rng)
    return x @ x[: ROWS * 2 // 3].T, y


def far_apart(rng):
    """Clusters that are a million times further apart than wide."""
    x, y = DATA["regression"](rng)
    return x + 1e6 * np.sign(x[:, :1]), y


CASES = [
    Case(SVC(), dtypes=NUMBERS),
    Case(SVC(gamma="auto"), "binary"),
    *(Case(SVC(**kernel), data, DOUBLE) for kernel in KERNELS for data in ("binary", six_classes)),
    Case(SVC(C=10), six_classes, DOUBLE),
    Case(SVC(C=10, break_ties=True), six_classes, DOUBLE),
    Case(SVC(decision_function_shape="ovo", class_weight="balanced"), six_classes, DOUBLE),
    Case(SVC(**PLATT), "binary"),
    Case(SVC(**PLATT), opset=13),
    Case(SVC(kernel="linear", **PLATT), six_classes, DOUBLE),
    Case(SVC(kernel="precomputed"), products),
    Case(SVC(kernel="poly"), four_classes, DOUBLE),
    Case(SVC(), sparse_counts, SINGLE),
    Case(SVC(kernel="linear"), sparse_counts, DOUBLE),
    Case(SVC(kernel=lambda a, b: a @ b.T), dtypes=DOUBLE, refused="custom function"),
    Case(NuSVC(nu=0.3, **PLATT), dtypes=NUMBERS),
    Case(NuSVC(kernel="poly"), "binary", DOUBLE),
    Case(SVR(), dtypes=NUMBERS),
    *(Case(SVR(**kernel), dtypes=DOUBLE) for kernel in KERNELS),
    Case(SVR(gamma=0.5), far_apart, DOUBLE),
    Case(SVR(epsilon=100), dtypes=DOUBLE),  # It has no support vectors.
    Case(NuSVR(nu=0.2), dtypes=NUMBERS),
    Case(NuSVR(kernel="poly"), sparse_counts, DOUBLE),
    Case(OneClassSVM(nu=0.2), dtypes=NUMBERS),
    *(Case(OneClassSVM(**kernel), dtypes=DOUBLE) for kernel in KERNELS),
]
