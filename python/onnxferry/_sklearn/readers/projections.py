"""Decompositions and other projections."""

from __future__ import annotations

import numpy as np

from onnxferry._sklearn.data import Data
from onnxferry._sklearn.readers.distances import gaussians, whitener_of
from onnxferry._sklearn.readers.linear import linear
from onnxferry._sklearn.step import Step, reads


@reads(
    *("GaussianRandomProjection", "NeighborhoodComponentsAnalysis"),
    *("SparseRandomProjection", "TruncatedSVD"),
)
def projection(step: Step) -> Data:
    return linear(step, step.estimator.components_)


def _log_likelihood(step: Step) -> Data:
    model = step.estimator
    mean = model.mean_[np.newaxis].astype(np.float64)
    precision = model.get_precision()
    constant = np.linalg.slogdet(precision)[1] - len(precision) * np.log(2 * np.pi)
    return gaussians(step, mean, [whitener_of(precision)], [constant / 2])


@reads("PCA", "IncrementalPCA")
def principal_components(step: Step) -> Data:
    model = step.estimator
    if step.method == "score_samples":
        return _log_likelihood(step)
    coef = model.components_
    if model.whiten:
        scale = np.sqrt(model.explained_variance_)
        coef = coef / np.maximum(scale, np.finfo(scale.dtype).eps)[:, np.newaxis]
    return linear(step, coef, -(coef @ model.mean_))


@reads("FactorAnalysis")
def factor_analysis(step: Step) -> Data:
    model = step.estimator
    if step.method == "score_samples":
        return _log_likelihood(step)
    weighted = model.components_ / model.noise_variance_
    precision = np.eye(len(weighted)) + weighted @ model.components_.T
    return linear(step, np.linalg.solve(precision, weighted), center=model.mean_)


@reads("FastICA")
def independent_components(step: Step) -> Data:
    model = step.estimator
    return linear(step, model.components_, center=model.mean_ if model.whiten else None)


@reads("SparsePCA", "MiniBatchSparsePCA")
def sparse_components(step: Step) -> Data:
    model = step.estimator
    atoms = model.components_.astype(np.float64)
    gram = atoms @ atoms.T + model.ridge_alpha * np.eye(len(atoms))
    return linear(step, np.linalg.lstsq(gram, atoms, rcond=None)[0], center=model.mean_)


@reads("CCA", "PLSCanonical", "PLSRegression", "PLSSVD")
def partial_least_squares(step: Step) -> Data:
    model = step.estimator
    if step.method == "predict":
        return linear(step, model.coef_, model.intercept_, center=model._x_mean)
    basis = getattr(model, "x_rotations_", model.x_weights_)
    return linear(step, basis.T, center=model._x_mean, scale=model._x_std)


@reads("FeatureAgglomeration")
def feature_agglomeration(step: Step) -> Data:
    model = step.estimator
    if model.pooling_func not in (np.mean, np.sum):
        return step.refuse("only numpy.mean and numpy.sum are translated as its pooling_func")
    members = (model.labels_ == np.unique(model.labels_)[:, np.newaxis]).astype(np.float64)
    counts = members.sum(axis=1, keepdims=True) if model.pooling_func is np.mean else 1
    return linear(step, members / counts)
