"""libsvm's machines. Their private attributes have libsvm's own signs."""

from __future__ import annotations

from itertools import combinations, pairwise
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from onnxferry._graph import Operator
from onnxferry._sklearn.data import Data
from onnxferry._sklearn.readers.scores import Head, above, largest, scored
from onnxferry._sklearn.step import Step, reads
from onnxferry._sklearn.tables import dense

# With so few, a row of weights for each pair is faster than a product for each class.
_FEW_CLASSES = 4


def _weights(model: Any) -> NDArray[Any]:
    weights, classes = dense(model._dual_coef_), range(len(getattr(model, "classes_", ())))
    if not 2 < len(classes) <= _FEW_CLASSES:
        return weights
    owners = np.repeat(classes, model._n_support)
    pairs = combinations(classes, 2)
    return np.array([weights[j - 1] * (owners == i) + weights[i] * (owners == j) for i, j in pairs])


def _hyperplanes(model: Any) -> NDArray[np.float64]:
    """As `coef_`, but summed in extended precision, since the terms nearly cancel."""
    weights, vectors = dense(model._dual_coef_).astype(np.longdouble), model.support_vectors_
    if len(weights) == 1:
        return np.asarray(weights @ vectors, np.float64)
    bounds = pairwise([0, *np.cumsum(model._n_support)])
    sums = [weights[:, begin:end] @ vectors[begin:end] for begin, end in bounds]
    pairs = combinations(range(len(sums)), 2)
    return np.array([sums[i][j - 1] + sums[j][i] for i, j in pairs], np.float64)


def _as_floats(step: Step) -> Data:
    dtype = np.dtype(np.float32 if step.data.dtype == np.float32 else np.float64)
    return step.graph.as_matrix(Data(step.data.blocks, step.data.example.astype(dtype)), dtype)


def _machine(step: Step, op: str, head: Head | None = None, **attributes: Any) -> Data:
    model = step.estimator
    if callable(model.kernel):
        return step.refuse('its kernel is a custom function; fit it with kernel="precomputed"')
    if model.kernel == "linear":
        attributes["coef"] = _hyperplanes(model)
    else:
        vectors = model.support_ if model.kernel == "precomputed" else model.support_vectors_
        attributes |= {"vectors": dense(vectors), "coef": _weights(model)}
        attributes |= {"gamma": model._gamma, "degree": model.degree, "coef0": model.coef0}
    attributes |= {"kernel": model.kernel, "counts": model._n_support}
    result = scored(step.on(_as_floats(step)), op, head, intercept=model._intercept_, **attributes)
    # On unscaled features libsvm's sum loses digits. The check sees how many by moving them all.
    cast(Operator, step.graph.nodes[result.node]).reads_only_quantities = True
    return result


@reads("SVR", "NuSVR")
def regressor(step: Step) -> Data:
    return _machine(step, "support_vectors")


@reads("OneClassSVM")
def one_class(step: Step) -> Data:
    if step.method == "score_samples":
        return _machine(step, "support_vectors", offset=-step.estimator.offset_[0])
    return _machine(step, "support_vectors", above([-1, 1]) if step.method == "predict" else None)


@reads("SVC", "NuSVC")
def classifier(step: Step) -> Data:
    model = step.estimator
    if step.method == "predict_proba":
        return _machine(
            step, "support_vector_probabilities", slope=model._probA, shift=model._probB
        )
    if len(model.classes_) == 2:
        head = above(model.classes_[::-1]) if step.method == "predict" else {"factor": -1}
        return _machine(step, "support_vectors", head)
    if step.method == "predict":
        head = largest(model.classes_)
        return _machine(step, "support_vector_votes", head, break_ties=model.break_ties)
    if model.decision_function_shape == "ovo":
        return _machine(step, "support_vectors")
    return _machine(step, "support_vector_votes", break_ties=True)
