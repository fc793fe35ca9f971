"""Estimators that combine the results of other estimators."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from onnxferry._graph import Agreement
from onnxferry._sklearn.data import Data
from onnxferry._sklearn.readers.functions import numpy_function
from onnxferry._sklearn.readers.scores import Head, above, largest, scored
from onnxferry._sklearn.step import Step, reads, release
from onnxferry._sklearn.tables import dense


def _decided(step: Step, scores: Sequence[Data], head: Head) -> Data:
    return scored(step, "decide", head, [step.stacked(scores)])


def _members(step: Step, method: str) -> list[Data]:
    members = enumerate(step.estimator.estimators_)
    return [step.member(str(index), member, method) for index, member in members]


def _columns(step: Step, data: Data, columns: int | slice) -> Data:
    if data.example is None:
        return data
    chosen = range(data.width)[columns]
    return step.graph.select(data, chosen if isinstance(chosen, int) else list(chosen))


def _each_output(data: Data) -> list[Data]:
    if not isinstance(data.example, list):
        return [data]
    return [Data([block], part) for block, part in zip(data.blocks, data.example, strict=True)]


def _mean(step: Step, members: Sequence[Data], weights: Any = None) -> Data:
    total = len(members) if weights is None else float(np.sum(weights, dtype=np.float64))
    listed = [] if weights is None else [float(weight) for weight in weights]
    return scored(step, "mean", None, members, weights=listed, total_weight=total)


def _named_members(step: Step) -> list[tuple[str, Any]]:
    model = step.estimator
    names = [name for name, member in model.estimators if member != "drop"]
    return list(zip(names, model.estimators_, strict=True))


@reads("VotingClassifier", "VotingRegressor")
def voting(step: Step) -> Data:
    model = step.estimator
    kind = getattr(model, "voting", None)
    if kind == "soft" and step.method == "predict":
        return _decided(step, [step.own("predict_proba")], largest(model.classes_))
    method = "predict_proba" if kind == "soft" else "predict"
    members = [step.member(name, member, method) for name, member in _named_members(step)]
    if step.method == "transform":
        if kind == "soft" and not model.flatten_transform:
            return step.refuse(
                "with flatten_transform=False, transform does not have a row for each sample; "
                "choose the other outputs"
            )
        return step.gather(members)
    weights = model._weights_not_none
    if kind == "hard":
        chosen = np.ones(len(members)) if weights is None else np.asarray(weights, np.float64)
        classes = np.arange(len(model.classes_))
        ballot: dict[str, Any] = {"classes": classes, "chosen": chosen, "others": 0 * chosen}
        return scored(step, "ballot", largest(model.classes_), members, **ballot)
    return _mean(step, members, weights)


def _stacked_features(step: Step) -> Data:
    model = step.estimator
    parts = []
    for (name, member), method in zip(_named_members(step), model.stack_method_, strict=True):
        result = step.member(name, member, method)
        # Of two probabilities, the first says nothing new.
        if method == "predict_proba" and (
            isinstance(result.example, list) or len(model.classes_) == 2
        ):
            parts += [_columns(step, part, slice(1, None)) for part in _each_output(result)]
        else:
            parts.append(result)
    return step.gather([*parts, step.data] if model.passthrough else parts)


@reads("StackingClassifier", "StackingRegressor")
def stacking(step: Step) -> Data:
    model = step.estimator
    if step.method == "transform":
        return _stacked_features(step)
    features = step.own("transform")
    result = step.member("final_estimator_", model.final_estimator_, step.method, features)
    encoders = getattr(model, "_label_encoder", None)
    multilabel = isinstance(encoders, list)
    if step.method == "predict_proba" and multilabel:
        if not isinstance(result.example, list):
            return step.refuse("its final estimator must give probabilities for each label apart")
        return step.gather([_columns(step, part, 0) for part in _each_output(result)])
    if step.method != "predict" or encoders is None:
        return result
    labels = [encoder.classes_ for encoder in (encoders if multilabel else [encoders])]
    if not all(np.array_equal(each, labels[0]) for each in labels):
        return step.refuse("some of its labels never varied in training")
    return scored(step, "labels", None, [result], labels=labels[0])


def _first_method(member: Any, methods: Sequence[str]) -> str:
    return next((method for method in methods if hasattr(member, method)), methods[0])


def _response(step: Step, name: str, member: Any, methods: Sequence[str]) -> tuple[Data, str]:
    """The first of the methods that a member has. Of two probabilities, it gives the second."""
    method = _first_method(member, methods)
    if method == "predict_log_proba":
        probabilities = _response(step, name, member, ["predict_proba"])[0]
        return numpy_function(step.on(probabilities), np.log), method
    result = step.member(name, member, method)
    if method == "predict_proba" and result.width == 2:
        result = _columns(step, result, 1)
    return result, method


def _binary_scores(step: Step, index: int) -> Data:
    member = step.estimator.estimators_[index]
    return _response(step, str(index), member, ("decision_function", "predict_proba", "predict"))[0]


def _all_binary_scores(step: Step) -> list[Data]:
    return [_binary_scores(step, index) for index in range(len(step.estimator.estimators_))]


def _above_middle(step: Step, labels: Any) -> Head:
    from sklearn.multiclass import _threshold_for_binary_predict

    return above(labels, _threshold_for_binary_predict(step.estimator.estimators_[0]))


@reads("OneVsRestClassifier")
def one_vs_rest(step: Step) -> Data:
    model = step.estimator
    if step.method == "decision_function":
        return step.gather(_members(step, step.method))
    if step.method == "predict_proba":
        seconds = [_columns(step, member, 1) for member in _members(step, step.method)]
        if model.multilabel_ and len(seconds) > 1:
            return step.gather(seconds)
        if len(seconds) == 1:
            return _decided(step, seconds, {"decision": "both_classes"})
        return scored(step, "shares", None, [step.stacked(seconds)])
    scores = _all_binary_scores(step)
    if model.label_binarizer_.y_type_ == "multiclass":
        order = slice(None, None, 1 if release() >= (1, 8) else -1)  # The last of equals won.
        return _decided(step, scores[order], largest(model.classes_[order]))
    labels = [0, 1] if model.multilabel_ else np.resize(model.classes_, 2)
    return _decided(step, scores, _above_middle(step, labels))


@reads("OneVsOneClassifier")
def one_vs_one(step: Step) -> Data:
    model = step.estimator
    classes = model.classes_
    if step.method == "predict":
        head = _above_middle(step, classes) if len(classes) == 2 else largest(classes)
        return _decided(step, [step.own("decision_function")], head)
    table = step.validated()
    winners, confidences = [], []
    for index, member in enumerate(model.estimators_):
        data = table
        if model.pairwise_indices_ is not None:
            data = step.graph.select(table, model.pairwise_indices_[index].tolist())
        winners.append(step.member(str(index), member, "predict", data))
        confidences.append(_binary_scores(step.on(data), index))
    operands = [step.stacked(parts, np.float64) for parts in (winners, confidences)]
    return scored(step, "one_vs_one", None, operands, classes=len(classes))


@reads("OutputCodeClassifier")
def output_code(step: Step) -> Data:
    model = step.estimator
    codes = model.code_book_
    coef, intercept = 2 * codes, -np.square(codes).sum(axis=1)

    def equally_near(scores: NDArray[Any]) -> NDArray[np.bool_]:
        """Sums of fractions tie by the luck of their order. Whole numbers do not."""
        nearness = np.sort(np.unique(scores @ coef.T + intercept, axis=1), axis=1)
        tied = (np.diff(nearness[:, -2:], axis=1) < 1e-9).any(axis=1)
        return np.asarray(tied & (scores != np.round(scores)).any(axis=1))

    scores = step.stacked(_all_binary_scores(step), np.float64)
    step.on(scores).ties_where(equally_near)
    head = largest(model.classes_)
    return scored(step, "linear", head, [scores], coef=coef, intercept=intercept)


@reads("MultiOutputClassifier", "MultiOutputRegressor")
def multi_output(step: Step) -> Data:
    return step.gather(_members(step, step.method))


@reads("ClassifierChain", "RegressorChain")
def chain(step: Step) -> Data:
    model = step.estimator
    passed_on = getattr(model, "chain_method_", "predict")
    features, results = [step.validated()], {}
    for index, (target, member) in enumerate(zip(model.order_, model.estimators_, strict=True)):
        link = step.on(step.stacked(features, np.float64))
        results[target] = _response(link, str(index), member, [step.method])[0]
        features.append(_response(link, str(index), member, [passed_on])[0])
    return step.gather([results[target] for target in sorted(results)])


@reads("CalibratedClassifierCV")
def calibrated_folds(step: Step) -> Data:
    model = step.estimator
    if step.method == "predict":
        return _decided(step, [step.own("predict_proba")], largest(model.classes_))
    folds = [
        _calibrated(replace(step, path=f"{step.path}/{index}", estimator=fold))
        for index, fold in enumerate(model.calibrated_classifiers_)
    ]
    return _mean(step, folds)


def _calibrated(step: Step) -> Data:
    fold = step.estimator
    methods = ("decision_function", "predict_proba")
    scores, method = _response(step, "estimator", fold.estimator, methods)
    if scores.example is None:
        return scores
    if fold.method == "temperature":
        beta, probabilities = float(fold.calibrators[0].beta_), method == "predict_proba"
        return scored(
            step, "temperature_scaled", None, [scores], probabilities=probabilities, beta=beta
        )
    table = step.stacked([scores])
    members = [
        step.member(f"calibrator{index}", calibrator, "predict", _columns(step, table, index))
        for index, calibrator in enumerate(fold.calibrators[: table.width])
    ]
    positions = np.searchsorted(fold.classes, fold.estimator.classes_).tolist()
    return step.combine(
        "calibrated", Agreement.SUMMED, members, positions=positions, classes=len(fold.classes)
    )


@reads("_SigmoidCalibration")
def sigmoid_calibration(step: Step) -> Data:
    slope, intercept = float(step.estimator.a_), float(step.estimator.b_)
    return scored(step, "platt_sigmoid", slope=slope, intercept=intercept)


@reads("FixedThresholdClassifier", "TunedThresholdClassifierCV")
def thresholded(step: Step) -> Data:
    model = step.estimator
    member = getattr(model, "estimator_", model.estimator)
    if step.method != "predict":
        return step.member("estimator_", member, step.method)
    method = _first_method(member, np.atleast_1d(model._get_response_method()).tolist())
    scores = step.member("estimator_", member, method)
    if scores.example is None:
        return scores
    if hasattr(model, "best_threshold_"):
        positive, threshold = model._curve_scorer._get_pos_label(), model.best_threshold_
    else:
        positive, threshold = model.pos_label, model.threshold
    if threshold == "auto":
        threshold = 0.5 if method == "predict_proba" else 0.0
    reversed_ = positive is not None and positive == model.classes_[0]
    if method == "predict_proba":
        scores = _columns(step, scores, 0 if reversed_ else 1)
    elif reversed_:
        scores = numpy_function(step.on(scores), np.negative)
    labels = model.classes_[::-1] if reversed_ else model.classes_
    head = {"decision": "at_least", "labels": labels, "threshold": float(threshold)}
    compared = step.stacked([scores], np.result_type(scores.dtype, threshold))
    return scored(step, "decide", head, [compared])


@reads("DummyClassifier", "DummyRegressor", "_ConstantPredictor")
def constant(step: Step) -> Data:
    strategy = getattr(step.estimator, "strategy", None)
    if strategy == "stratified" or (strategy, step.method) == ("uniform", "predict"):
        return step.refuse(f'strategy="{strategy}" draws random labels')
    result = step.result
    parts = result if isinstance(result, list) else [result]
    rows = {f"row{index}": dense(part)[:1] for index, part in enumerate(parts)}
    any_block = Data(step.data.blocks[:1], step.data.example)
    return step.combine("repeated", Agreement.EXACT, [any_block], **rows)
