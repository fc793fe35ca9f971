"""libsvm's machines. Their private attributes have libsvm's own signs."""

from __future__ import annotations

from typing import Any

from onnxferry._sklearn.data import Data, dense
from onnxferry._sklearn.readers.scores import Head, above, largest, scored
from onnxferry._sklearn.step import Step, reads


def _machine(step: Step, op: str, head: Head | None = None, **attributes: Any) -> Data:
    model = step.estimator
    if callable(model.kernel):
        return step.refuse('its kernel is a custom function; fit it with kernel="precomputed"')
    if model.kernel == "linear":
        sign = -1 if len(getattr(model, "classes_", ())) == 2 else 1
        attributes["coef"] = sign * dense(model.coef_)
    else:
        vectors = model.support_ if model.kernel == "precomputed" else model.support_vectors_
        attributes |= {"vectors": dense(vectors), "coef": dense(model._dual_coef_)}
        attributes |= {"gamma": model._gamma, "degree": model.degree, "coef0": model.coef0}
    attributes |= {"kernel": model.kernel, "counts": model._n_support}
    return scored(step, op, head, intercept=model._intercept_, **attributes)


@reads("SVR", "NuSVR")
def regressor(step: Step) -> Data:
    return _machine(step, "support_vectors")


@reads("OneClassSVM")
def one_class(step: Step) -> Data:
    if step.method == "score_samples":
        return _machine(step, "support_vectors", offset=step.estimator.offset_[0])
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
