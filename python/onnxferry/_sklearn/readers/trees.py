"""Decision trees, forests and gradient boosting."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from onnxferry._graph import Agreement
from onnxferry._sklearn.data import Data
from onnxferry._sklearn.readers.forest import (
    decision_trees,
    histogram_trees,
    leaf_values,
    numbered,
    snapped_at_splits,
)
from onnxferry._sklearn.readers.scores import (
    BINARY_PROBABILITIES,
    Head,
    above,
    inliers,
    largest,
    scored,
)
from onnxferry._sklearn.readers.snapping import snapped
from onnxferry._sklearn.step import Step, reads, release

TREES = (
    *("DecisionTreeClassifier", "DecisionTreeRegressor"),
    *("ExtraTreeClassifier", "ExtraTreeRegressor"),
)

# More than a different order of adding can change a probability or an isolation score.
_ROUNDING = 1e-14


def averaged_head(step: Step) -> Head:
    """For an estimator whose scores are the mean of its members' results."""
    model = step.estimator
    if step.method != "predict" or not hasattr(model, "classes_"):
        return {}

    def is_tied(table: Any) -> NDArray[np.bool_]:
        probabilities = model.predict_proba(table)
        tied = np.zeros(table.shape[0], bool)
        for part in probabilities if isinstance(probabilities, list) else [probabilities]:
            tied |= (part >= part.max(axis=1, keepdims=True) - _ROUNDING).sum(axis=1) > 1
        return tied

    # The order in which jobs add up their members depends on timing, or on the number of cores.
    if getattr(model, "n_jobs", None) not in (None, 1):
        step.ties_where(is_tied)
    return {} if isinstance(model.classes_, list) else largest(model.classes_)


@reads(*TREES, "RandomForestClassifier", "RandomForestRegressor")
@reads("ExtraTreesClassifier", "ExtraTreesRegressor")
def forest(step: Step) -> Data:
    model = step.estimator
    members = getattr(model, "estimators_", [model])
    step = snapped_at_splits(step, members)
    trees = decision_trees(step, members) | leaf_values(members)
    trees["divisor"] = len(members)
    head = averaged_head(step)
    if model.n_outputs_ == 1 or not hasattr(model, "classes_"):
        return scored(step, "trees", head, **trees)
    op = "tree_labels_by_output" if step.method == "predict" else "tree_probabilities_by_output"
    return step.apply(op, Agreement.SUMMED, **trees, **numbered("classes", model.classes_))


@reads("RandomTreesEmbedding")
def embedding(step: Step) -> Data:
    step = snapped_at_splits(step, step.estimator.estimators_)
    trees = decision_trees(step, step.estimator.estimators_)
    return step.apply("leaf_indicators", Agreement.EXACT, **trees)


@reads("IsolationForest")
def isolation(step: Step) -> Data:
    from sklearn.ensemble._iforest import _average_path_length

    model = step.estimator
    columns = model.estimators_features_ if model._max_features != model.n_features_in_ else ()
    step = snapped_at_splits(step, model.estimators_, columns)
    lengths = zip(model._decision_path_lengths, model._average_path_length_per_tree, strict=True)
    # The offset is a quantile of the training rows' scores, so rows do lie exactly on it.
    head = inliers() | {"threshold": -_ROUNDING} if step.method == "predict" else None
    return scored(
        step,
        "isolation",
        head,
        **decision_trees(step, model.estimators_, columns),
        **numbered("values", ((path + rest - 1)[:, np.newaxis] for path, rest in lengths)),
        divisor=len(model.estimators_) * _average_path_length([model._max_samples])[0],
        offset=None if step.method == "score_samples" else model.offset_,
    )


_INVERSE_LINKS: dict[str, Head] = {
    "IdentityLink": {},
    "LogLink": {"link": "exp"},
    "LogitLink": {"link": "logistic"},
    "HalfLogitLink": {"link": "logistic", "divisor": 0.5},
    "MultinomialLogit": {"link": "softmax"},
}


def _link_of(model: Any) -> str:
    link = type(model._loss.link)
    return link.__name__ if link.__module__.startswith("sklearn.") else repr(link)


def _boosted_head(step: Step, of_two_classes: Head) -> Head:
    model = step.estimator
    inverse = _INVERSE_LINKS[_link_of(model)]
    if not hasattr(model, "classes_"):
        return inverse
    binary = model.n_trees_per_iteration_ == 1
    if step.method == "predict":
        labels = model.classes_
        return above(np.resize(labels, 2)) | of_two_classes if binary else largest(labels)
    if step.method == "predict_proba":
        return BINARY_PROBABILITIES | inverse if binary else inverse
    return {}


def _is_constant(start: Any) -> bool:
    is_dummy = type(start).__module__ == "sklearn.dummy"
    return isinstance(start, str) or (is_dummy and start.strategy != "stratified")


@reads("GradientBoostingClassifier", "GradientBoostingRegressor")
def gradient_boosting(step: Step) -> Data:
    from sklearn.utils import check_array

    model = step.estimator
    members = model.estimators_.ravel()
    step = snapped_at_splits(step, members)
    trees = decision_trees(step, members, takes_nan=False) | leaf_values(members)
    trees |= {"turns": model.estimators_.shape[1], "scale": model.learning_rate}
    head = _boosted_head(step, {"decision": "at_least"})
    table = check_array(step.data.example, accept_sparse="csr", dtype=np.float32)
    if _is_constant(model.init_):
        return scored(step, "trees", head, baseline=model._raw_predict_init(table[:1]), **trees)
    rounded = replace(step.graph.as_matrix(step.data, table.dtype), example=table)
    method = "predict_proba" if hasattr(model, "classes_") else "predict"
    operands = [rounded, step.member("init_", model.init_, method, rounded)]
    # Releases before 1.8 keep probabilities further from 0 and 1.
    trees["least_probability"] = np.finfo(np.float32 if release() < (1, 8) else np.float64).eps
    return scored(step, "trees_from_start", head, operands, start=_link_of(model), **trees)


def _with_codes_first(step: Step, categorical: list[int], numeric: list[int]) -> Data:
    """What the estimator's own preprocessor makes of the data."""
    preprocessor = step.estimator._preprocessor
    inner = replace(step, path=f"{step.path}/features", estimator=preprocessor, method="transform")
    encoder = preprocessor.named_transformers_["encoder"]
    codes = inner.member("encoder", encoder, "transform", step.graph.select(step.data, categorical))
    return inner.gather([codes, step.graph.select(step.data, numeric)])


def _thresholds_by_column(model: Any) -> list[NDArray[Any]]:
    nodes = np.concatenate([predictor.nodes for turn in model._predictors for predictor in turn])
    splits = nodes[(nodes["is_leaf"] | nodes["is_categorical"]) == 0]
    features = np.arange(model.n_features_in_)
    if model.is_categorical_ is not None:  # The estimator has its categorical columns first.
        features = np.argsort(np.argsort(~model.is_categorical_, kind="stable"))
    return [splits["num_threshold"][splits["feature_idx"] == feature] for feature in features]


@reads("HistGradientBoostingClassifier", "HistGradientBoostingRegressor")
def histogram_boosting(step: Step) -> Data:
    model = step.estimator
    if _link_of(model) not in _INVERSE_LINKS:
        return step.refuse(f"its loss has the link {_link_of(model)}, which has no translator")
    thresholds = _thresholds_by_column(model)
    step = snapped(step, lambda index, _: thresholds[index], only_seen=True)
    order, operands, counts = np.arange(model.n_features_in_), [], None
    if model.is_categorical_ is not None:
        categorical, numeric = order[model.is_categorical_], order[~model.is_categorical_]
        order = np.concatenate([categorical, numeric])
        operands = [_with_codes_first(step, categorical.tolist(), numeric.tolist())]
        counts = [len(codes) for codes in model._bin_mapper.bin_thresholds_[: len(categorical)]]
    predictors = [predictor for turn in model._predictors for predictor in turn]
    return scored(
        step,
        "trees",
        _boosted_head(step, {}),
        operands,
        turns=model.n_trees_per_iteration_,
        baseline=model._baseline_prediction,
        category_counts=counts,
        **histogram_trees(step, predictors, order),
    )
