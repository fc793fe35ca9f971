"""Bagging and AdaBoost. Members that are plain trees become one forest."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from onnxferry._sklearn.data import Data
from onnxferry._sklearn.readers.forest import (
    decision_trees,
    leaf_values,
    numbered,
    snapped_at_splits,
)
from onnxferry._sklearn.readers.scores import Head, above, largest, scored
from onnxferry._sklearn.readers.trees import TREES, averaged_head
from onnxferry._sklearn.step import Step, reads


def _are_trees(model: Any) -> bool:
    def is_plain(member: Any) -> bool:
        kind = type(member)
        same_classes = len(getattr(member, "classes_", ())) == getattr(model, "n_classes_", 0)
        return kind.__module__.startswith("sklearn.") and kind.__name__ in TREES and same_classes

    return all(map(is_plain, model.estimators_))


def _members(step: Step, method: str, columns: Sequence[Any] = ()) -> list[Data]:
    """Members are given an array, whatever the committee was given."""
    from sklearn.utils import check_array

    table = check_array(step.data.example, ["csr", "csc"], dtype=None, ensure_all_finite=False)
    data = step.data if table.dtype.kind in "OU" else step.graph.as_matrix(step.data, table.dtype)
    data = replace(data, example=table)
    return [
        step.member(
            f"estimators_{index}",
            member,
            method,
            step.graph.select(data, columns[index].tolist()) if columns else data,
        )
        for index, member in enumerate(step.estimator.estimators_)
    ]


@reads("BaggingClassifier", "BaggingRegressor")
def bagging(step: Step) -> Data:
    model, head = step.estimator, averaged_head(step)
    members, columns = model.estimators_, model.estimators_features_
    if _are_trees(model):
        step = snapped_at_splits(step, members, columns)
        trees = decision_trees(step, members, columns) | leaf_values(members)
        return scored(step, "trees", head, divisor=len(members), **trees)
    if step.method == "decision_function" or not hasattr(model, "classes_"):
        results = _members(step, step.method, columns)
        return scored(step, "mean", None, results, total_weight=len(members))

    classes = np.arange(model.n_classes_)
    if not hasattr(members[0], "predict_proba"):
        ones = np.ones(len(members))
        ballot: dict[str, Any] = {"chosen": ones, "others": 0 * ones, "divisor": len(members)}
        votes = _members(step, "predict", columns)
        return scored(step, "ballot", head, votes, classes=classes, **ballot)
    places = [np.full_like(classes, len(member.classes_)) for member in members]
    for place, member in zip(places, members, strict=True):
        place[member.classes_] = np.arange(len(member.classes_))
    probabilities = _members(step, "predict_proba", columns)
    return scored(step, "mean_probabilities", head, probabilities, **numbered("places", places))


def _boosted_head(step: Step) -> Head:
    classes = step.estimator.classes_
    if step.method == "predict_proba":
        return {"link": "softmax"}
    margin = {"link": "second_minus_first"} if len(classes) == 2 else {}
    if step.method == "predict":
        return margin | above(classes) if margin else largest(classes)
    return margin


@reads("AdaBoostClassifier")
def boosted_classifier(step: Step) -> Data:
    model, head = step.estimator, _boosted_head(step)
    if model.n_classes_ == 1:
        return step.refuse("it was fitted on one class, so it decides nothing")
    members = model.estimators_
    chosen = model.estimator_weights_[: len(members)]
    others = -1 / (model.n_classes_ - 1) * chosen
    divisor = model.estimator_weights_.sum()
    if step.method == "predict_proba":
        divisor *= model.n_classes_ - 1
    if not _are_trees(model):
        ballot = {"classes": model.classes_, "chosen": chosen, "others": others, "divisor": divisor}
        return scored(step, "ballot", head, _members(step, "predict"), **ballot)
    step = snapped_at_splits(step, members)
    values = (
        np.where(member.tree_.value.argmax(axis=2) == np.arange(model.n_classes_), *weights)
        for member, *weights in zip(members, chosen, others, strict=True)
    )
    trees = decision_trees(step, members, takes_nan=False) | numbered("values", values)
    return scored(step, "trees", head, divisor=divisor, **trees)


@reads("AdaBoostRegressor")
def boosted_regressor(step: Step) -> Data:
    model = step.estimator
    members = model.estimators_
    weights = model.estimator_weights_[: len(members)]
    if not _are_trees(model):
        return scored(step, "median_of_members", None, _members(step, "predict"), weights=weights)
    step = snapped_at_splits(step, members)
    trees = decision_trees(step, members, takes_nan=False) | leaf_values(members)
    return scored(step, "median_of_trees", weights=weights, turns=len(members), **trees)
