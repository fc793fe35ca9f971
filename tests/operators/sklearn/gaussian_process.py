import numpy as np
from sklearn.gaussian_process import GaussianProcessClassifier, GaussianProcessRegressor
from sklearn.gaussian_process import kernels as k

from operators.estimator_cases import DATA, Case, in_any_dtype

KERNELS = [
    2 * k.RBF([1, 2, 3, 4, 5]) + k.WhiteKernel(0.1),
    *(k.Matern(2, nu=nu) for nu in (0.5, 1.5, 2.5, np.inf)),
    k.RationalQuadratic(2, alpha=0.7) * k.DotProduct(0.5) ** 2,
    k.ExpSineSquared(2, periodicity=90),
    k.ConstantKernel(2) + k.WhiteKernel(),
]


def far_from_zero(rng):
    x, y = DATA["regression"](rng)
    return x + 1e6, y


def regressor(kernel, **options):
    return GaussianProcessRegressor(kernel, alpha=0.5, optimizer=None, **options)


def classifier(kernel, **options):
    return GaussianProcessClassifier(kernel, optimizer=None, **options)


CASES = [
    *in_any_dtype(regressor(None)),
    *(Case(regressor(kernel)) for kernel in KERNELS),
    Case(regressor(k.RBF(2), normalize_y=True), "multioutput"),
    Case(regressor(k.RBF(2)), far_from_zero, dtypes=("float64",)),
    Case(regressor(k.Matern(nu=1)), refused="Bessel"),
    Case(regressor(k.PairwiseKernel()), refused="PairwiseKernel has no translator"),
    Case(classifier(None), "binary"),
    Case(classifier(k.RBF(2))),
    Case(classifier(k.RBF(2), multi_class="one_vs_one"), methods=("predict",)),
    Case(classifier(k.DotProduct() + k.WhiteKernel()), "binary"),
]
