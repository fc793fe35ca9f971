"""Linear models, and what else is one matrix product or a chain of them."""

from __future__ import annotations

from typing import Any

import numpy as np

from onnxferry._graph import Agreement
from onnxferry._sklearn.data import Data
from onnxferry._sklearn.readers.scores import (
    BINARY_PROBABILITIES,
    Head,
    above,
    by_joint_likelihood,
    inliers,
    largest,
    scored,
)
from onnxferry._sklearn.readers.snapping import snapped
from onnxferry._sklearn.step import Step, reads, release
from onnxferry._sklearn.tables import dense


def linear(
    step: Step, coef: Any, intercept: Any = None, head: Head | None = None, **inputs: Any
) -> Data:
    """`coef` has a row for each output."""
    if intercept is not None:
        intercept = np.ravel(intercept)
    return scored(
        step, "linear", head, coef=np.atleast_2d(dense(coef)), intercept=intercept, **inputs
    )


@reads(
    *("ARDRegression", "BayesianRidge", "ElasticNet", "ElasticNetCV", "HuberRegressor", "Lars"),
    *("LarsCV", "Lasso", "LassoCV", "LassoLars", "LassoLarsCV", "LassoLarsIC", "LinearRegression"),
    *("LinearSVR", "MultiTaskElasticNet", "MultiTaskElasticNetCV", "MultiTaskLasso", "Ridge"),
    *("MultiTaskLassoCV", "OrthogonalMatchingPursuit", "OrthogonalMatchingPursuitCV", "RidgeCV"),
    *("PassiveAggressiveRegressor", "QuantileRegressor", "SGDRegressor", "TheilSenRegressor"),
)
def regressor(step: Step) -> Data:
    return linear(step, step.estimator.coef_, step.estimator.intercept_)


@reads("GammaRegressor", "PoissonRegressor", "TweedieRegressor")
def generalized(step: Step) -> Data:
    model = step.estimator
    link = "exp" if type(model._base_loss.link).__name__ == "LogLink" else "identity"
    return linear(step, model.coef_, model.intercept_, {"link": link})


def _classifier_head(step: Step) -> Head:
    model = step.estimator
    binary = len(model.classes_) <= 2
    if step.method == "predict":
        binarizer = getattr(model, "_label_binarizer", None)
        if binarizer is not None and binarizer.y_type_.startswith("multilabel"):
            return above([0, 1])
        return above(model.classes_) if binary else largest(model.classes_)
    if step.method != "predict_proba":
        return {}
    loss = getattr(model, "loss", None)
    if loss == "modified_huber":
        return {"link": loss, "decision": "both_classes" if binary else "none"}
    if binary:
        return BINARY_PROBABILITIES
    # Releases before 1.8 could also fit a logistic regression one class at a time.
    one_at_a_time = getattr(model, "multi_class", None) == "ovr" or (
        getattr(model, "solver", None) == "liblinear"
    )
    return {"link": "one_vs_rest" if loss == "log_loss" or one_at_a_time else "softmax"}


@reads(
    *("LinearSVC", "LogisticRegression", "LogisticRegressionCV", "PassiveAggressiveClassifier"),
    *("Perceptron", "RidgeClassifier", "RidgeClassifierCV", "SGDClassifier"),
)
def classifier(step: Step) -> Data:
    model, head = step.estimator, _classifier_head(step)
    if head.get("link") == "one_vs_rest" and release() < (1, 9):  # They divide 0 by 0.
        step.ties_where(lambda table: np.isnan(step.call(table)).any(axis=1))
    # Releases before 1.8 could fit two classes by a softmax, over the score and its negative.
    if head == BINARY_PROBABILITIES and getattr(model, "multi_class", None) == "multinomial":
        return linear(step, 2 * model.coef_, 2 * model.intercept_, head)
    return linear(step, model.coef_, model.intercept_, head)


@reads("LinearDiscriminantAnalysis")
def discriminant(step: Step) -> Data:
    model = step.estimator
    if step.method != "transform":
        return classifier(step)
    if model.solver == "lsqr":
        return step.refuse("the lsqr solver has no transform; choose the other outputs")
    center = model.xbar_ if model.solver == "svd" else None
    return linear(step, model.scalings_[:, : model._max_components].T, center=center)


@reads("SGDOneClassSVM")
def one_class(step: Step) -> Data:
    model = step.estimator
    intercept = None if step.method == "score_samples" else -model.offset_
    return linear(step, model.coef_, intercept, inliers() if step.method == "predict" else None)


@reads("MultinomialNB", "ComplementNB")
def counting_bayes(step: Step) -> Data:
    model = step.estimator
    # What a row of zeros scores is the prior, where that counts.
    prior = model._joint_log_likelihood(np.zeros((1, model.n_features_in_)))
    return linear(step, model.feature_log_prob_, prior, by_joint_likelihood(step))


@reads("BernoulliNB")
def bernoulli_bayes(step: Step) -> Data:
    model = step.estimator
    absent = np.log(1 - np.exp(model.feature_log_prob_))
    intercept = model.class_log_prior_ + absent.sum(axis=1)
    coef = model.feature_log_prob_ - absent
    threshold = model.binarize
    if threshold is not None:
        step = snapped(step, lambda *_: [model.binarize])
        step.jumps_at(np.arange(step.data.width), threshold)
        # Beside float32, NumPy rounds a Python number, but not a float64 of its own.
        if np.result_type(step.data.dtype, threshold) == np.float32:
            threshold = float(np.float32(threshold))
    return linear(step, coef, intercept, by_joint_likelihood(step), binarize=threshold)


@reads("CategoricalNB")
def categorical_bayes(step: Step) -> Data:
    model = step.estimator
    return scored(
        step,
        "sum_of_tables",
        by_joint_likelihood(step),
        rows=np.hstack(model.feature_log_prob_).T,
        counts=np.array([table.shape[1] for table in model.feature_log_prob_]),
        intercept=model.class_log_prior_,
    )


@reads("MLPClassifier", "MLPRegressor")
def perceptron(step: Step) -> Data:
    model = step.estimator
    head: Head = {"link": model.out_activation_}
    if hasattr(model, "classes_") and step.method == "predict":
        if model.out_activation_ == "softmax":
            head |= largest(model.classes_)
        else:
            labels = np.resize(model.classes_, 2) if model.n_outputs_ == 1 else [0, 1]
            head |= above(labels, 0.5)
    elif step.method == "predict_proba" and model.n_outputs_ == 1:
        head = BINARY_PROBABILITIES
    layers = {f"coef{i}": coef for i, coef in enumerate(model.coefs_)}
    layers |= {f"intercept{i}": intercept for i, intercept in enumerate(model.intercepts_)}
    return scored(step, "perceptron", head, activation=model.activation, **layers)


@reads("BernoulliRBM")
def boltzmann_machine(step: Step) -> Data:
    if step.method == "score_samples":
        return step.refuse('score_samples flips random bits; pass outputs="transform"')
    model = step.estimator
    return linear(step, model.components_, model.intercept_hidden_, {"link": "logistic"})


@reads("RBFSampler", "SkewedChi2Sampler")
def fourier_features(step: Step) -> Data:
    model = step.estimator
    head = {"link": "cosine", "factor": (2 / model.n_components) ** 0.5}
    shift = getattr(model, "skewedness", None)
    return linear(step, model.random_weights_.T, model.random_offset_, head, log_shift=shift)


@reads("AdditiveChi2Sampler")
def additive_chi2(step: Step) -> Data:
    model = step.estimator
    interval = model.sample_interval or {1: 0.8, 2: 0.5, 3: 0.4}[model.sample_steps]
    return step.apply(
        "additive_chi2_map", Agreement.SUMMED, steps=model.sample_steps, interval=interval
    )


@reads("PolynomialCountSketch")
def count_sketch(step: Step) -> Data:
    model = step.estimator
    return step.apply(
        "count_sketch",
        Agreement.SUMMED,
        buckets=model.indexHash_,
        signs=model.bitHash_,
        components=model.n_components,
        gamma=model.gamma,
        coef0=model.coef0,
    )
