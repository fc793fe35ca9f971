"""Estimators that route data through other estimators."""

from __future__ import annotations

from typing import Any

import numpy as np

from onnxferry._graph import Agreement
from onnxferry._sklearn.data import Data
from onnxferry._sklearn.readers.functions import elementwise
from onnxferry._sklearn.step import Step, reads
from onnxferry._sklearn.tables import is_frame


@reads("Pipeline")
def pipeline(step: Step) -> Data:
    model, data = step.estimator, step.data
    # imbalanced-learn's pipeline passes over its samplers here.
    acting = {name for _, name, _ in model._iter()}
    for position, (name, member) in enumerate(model.steps, start=1):
        if name in acting:
            method = step.method if position == len(model.steps) else "transform"
            data = step.member(name, member, method, data)
        elif member not in (None, "passthrough"):
            step.note(f'skipped "{name}", since {type(member).__name__} acts only in training.')
    return data


@reads("Pipeline.inverse_transform")
def inverse_pipeline(step: Step) -> Data:
    data = step.data
    for _, name, member in reversed(list(step.estimator._iter())):
        data = step.member(name, member, step.method, data)
    return data


def _branch(step: Step, name: str, transformer: Any, data: Data) -> Data:
    if transformer != "passthrough":
        data = step.member(name, transformer, "transform", data)
    weight = (step.estimator.transformer_weights or {}).get(name)
    if weight is None:
        return data
    return elementwise(
        step.on(data), lambda x: x * weight, "multiply", Agreement.EXACT, factor=np.array(weight)
    )


@reads("FeatureUnion")
def feature_union(step: Step) -> Data:
    branches = [branch for branch in step.estimator.transformer_list if branch[1] != "drop"]
    return step.gather([_branch(step, name, member, step.data) for name, member in branches])


def _selected(step: Step, name: str, single: bool) -> Data:
    model, table = step.estimator, step.data.example
    if table is None:
        return step.data
    positions = [int(index) for index in model._transformer_to_input_indices[name]]
    if is_frame(table) and hasattr(model, "feature_names_in_"):
        labels = model.feature_names_in_[positions]
        if missing := [label for label in labels if label not in table]:
            raise ValueError(f"columns are missing: {missing}")
        positions = [table.columns.get_loc(label) for label in labels]
    elif step.data.width != model.n_features_in_:
        raise ValueError(f"{step.path} takes {model.n_features_in_} columns, not {step.data.width}")
    return step.graph.select(step.data, positions[0] if single else positions)


@reads("ColumnTransformer")
def column_transformer(step: Step) -> Data:
    model = step.estimator
    parts = [
        _branch(step, name, transformer, _selected(step, name, np.isscalar(columns)))
        for name, transformer, columns in model.transformers_
        if transformer != "drop" and len(model._transformer_to_input_indices[name])
    ]
    return step.gather(parts)


@reads("FrozenEstimator")
def frozen(step: Step) -> Data:
    return step.member("estimator", step.estimator.estimator, step.method)


@reads("GridSearchCV", "HalvingGridSearchCV", "HalvingRandomSearchCV", "RandomizedSearchCV")
def search(step: Step) -> Data:
    return step.member("best_estimator_", step.estimator.best_estimator_, step.method)


@reads("RANSACRegressor", "SelfTrainingClassifier")
def refitted(step: Step) -> Data:
    return step.member("estimator_", step.estimator.estimator_, step.method, step.validated())


@reads("TransformedTargetRegressor")
def transformed_target(step: Step) -> Data:
    model = step.estimator
    predicted = step.stacked([step.member("regressor_", model.regressor_, "predict")])
    restored = step.member("transformer_", model.transformer_, "inverse_transform", predicted)
    if restored.example is not None and step.result.ndim == 1:
        return step.graph.select(restored, 0)
    return restored
