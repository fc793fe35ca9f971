from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from onnxferry._sklearn.data import Data
from onnxferry._sklearn.readers.scores import Head, above, scored
from onnxferry._sklearn.step import Step, reads

# The numbers that the translator takes for each class. A kernel with a length scale has one before.
_PARAMETERS = {
    "Sum": (),
    "Product": (),
    "Exponentiation": ("exponent",),
    "ConstantKernel": ("constant_value",),
    "WhiteKernel": ("noise_level",),
    "DotProduct": ("sigma_0",),
    "RBF": ("n_dims", "length_scale"),
    "Matern": ("nu", "length_scale"),
    "RationalQuadratic": ("alpha", "length_scale"),
    "ExpSineSquared": ("periodicity", "length_scale"),
}


def _operands_first(kernel: Any) -> Iterator[Any]:
    for name in ("k1", "k2", "kernel"):
        if hasattr(kernel, name):
            yield from _operands_first(getattr(kernel, name))
    yield kernel


def _process(step: Step, head: Head | None = None, **arrays: Any) -> Data:
    terms = list(_operands_first(step.estimator.kernel_))
    for i, term in enumerate(terms):
        kind = type(term)
        if kind.__name__ not in _PARAMETERS or not kind.__module__.startswith("sklearn."):
            return step.refuse(f"the kernel {kind.__name__} has no translator")
        numbers = [getattr(term, name) for name in _PARAMETERS[kind.__name__]]
        arrays[f"parameters{i}"] = np.hstack([[], *numbers])
    names = [type(term).__name__ for term in terms]
    return scored(
        step, "gaussian_process", head, terms=names, points=step.estimator.X_train_, **arrays
    )


@reads("GaussianProcessRegressor")
def regressor(step: Step) -> Data:
    model = step.estimator
    if not hasattr(model, "X_train_"):
        return step.refuse("it is not fitted")
    coef = np.atleast_2d((model.alpha_ * model._y_train_std).T)
    return _process(step, coef=coef, intercept=np.ravel(model._y_train_mean))


@reads("_BinaryGaussianProcessClassifierLaplace")
def binary_classifier(step: Step) -> Data:
    model = step.estimator
    coef = (model.y_train_ - model.pi_)[np.newaxis]
    if step.method == "predict":
        return _process(step, above(model.classes_), coef=coef)
    basis = np.linalg.solve(model.L_, np.diag(model.W_sr_))
    return _process(step, {"decision": "both_classes"}, coef=coef, variance_basis=basis)


@reads("GaussianProcessClassifier")
def classifier(step: Step) -> Data:
    return step.member("base_estimator_", step.estimator.base_estimator_, step.method, step.data)
