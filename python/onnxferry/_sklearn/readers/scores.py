"""For estimators that compute a matrix of scores, as in translators/sklearn/common/scores.h."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from onnxferry._graph import Agreement
from onnxferry._sklearn.data import Data
from onnxferry._sklearn.step import Step
from onnxferry._sklearn.tables import dense

Head = dict[str, Any]
"""What becomes of the scores: a link, and then a decision."""

BINARY_PROBABILITIES: Head = {"link": "logistic", "decision": "both_classes"}


def form_of(step: Step) -> Head:
    """The type and rank that the estimator's own result has."""
    return {"dtype": step.result_dtype, "ravel": dense(step.result).ndim == 1}


def scored(
    step: Step, op: str, head: Head | None = None, operands: Sequence[Data] = (), **attributes: Any
) -> Data:
    """Applies `op` to the operands, or else to the step's data, and then the head."""
    if any(operand.example is None for operand in operands):
        return step.combine(op, Agreement.SUMMED, operands)
    given = {name: value for name, value in attributes.items() if value is not None}
    given |= form_of(step) | (head or {})
    if operands:
        return step.combine(op, Agreement.SUMMED, operands, **given)
    return step.apply(op, Agreement.SUMMED, **given)


def largest(labels: Any) -> Head:
    return {"decision": "largest", "labels": np.asarray(labels)}


def smallest(labels: Any) -> Head:
    return {"decision": "smallest", "labels": np.asarray(labels)}


def above(labels: Any, threshold: float = 0) -> Head:
    """The second label where a score is above the threshold, and else the first."""
    return {"decision": "above", "labels": np.asarray(labels), "threshold": threshold}


def inliers() -> Head:
    return {"decision": "at_least", "labels": np.array([-1, 1])}


def by_joint_likelihood(step: Step) -> Head:
    """For classifiers whose scores are log probabilities, up to a constant for each row."""
    classes = step.estimator.classes_
    if step.method == "predict":
        return largest(classes)
    if step.method == "predict_proba":
        return {"link": "softmax"}
    return {"link": "second_minus_first"} if len(classes) == 2 else {}
