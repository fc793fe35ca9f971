"""Decompositions and other projections."""

from __future__ import annotations

import math

import numpy as np

from onnxferry._graph import Agreement
from onnxferry._sklearn.data import Data
from onnxferry._sklearn.readers.distances import gaussians
from onnxferry._sklearn.readers.linear import linear
from onnxferry._sklearn.readers.metrics import whitener_of
from onnxferry._sklearn.step import Step, reads


@reads(
    *("GaussianRandomProjection", "NeighborhoodComponentsAnalysis"),
    *("SparseRandomProjection", "TruncatedSVD"),
)
def projection(step: Step) -> Data:
    return linear(step, step.estimator.components_)


def _log_likelihood(step: Step) -> Data:
    from sklearn.utils.extmath import fast_logdet

    model = step.estimator
    mean = model.mean_[np.newaxis].astype(np.float64)
    precision = model.get_precision()
    constant = fast_logdet(precision) - len(precision) * math.log(2 * math.pi)
    return gaussians(step, mean, [whitener_of(precision)], [constant / 2])


@reads("PCA", "IncrementalPCA")
def principal_components(step: Step) -> Data:
    model = step.estimator
    if step.method == "score_samples":
        return _log_likelihood(step)
    coef = model.components_.astype(np.result_type(step.data.dtype, model.components_))
    intercept = -(model.mean_[np.newaxis] @ model.components_.T).astype(coef.dtype)
    if model.whiten:
        scale = np.sqrt(model.explained_variance_)
        scale = np.maximum(scale, np.finfo(scale.dtype).eps)
        coef, intercept = coef / scale[:, np.newaxis], intercept / scale
    return linear(step, coef, intercept)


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
    pool = model.pooling_func
    members = model.labels_ == np.unique(model.labels_)[:, np.newaxis]
    if pool in (np.mean, np.sum):
        counts = members.sum(axis=1, keepdims=True) if pool is np.mean else 1.0
        return linear(step, members / counts)
    names = {np.max: "max", np.amax: "max", np.min: "min", np.amin: "min", np.median: "median"}
    if pool not in names:
        return step.refuse("its pooling_func is not NumPy's mean, sum, max, min or median")
    groups = [np.flatnonzero(row).tolist() for row in members]
    return step.apply("pool_columns", Agreement.ROUNDED, groups=groups, pool=names[pool])


@reads("PatchExtractor")
def patches(step: Step) -> Data:
    model = step.estimator
    if model.max_patches:
        return step.refuse("with max_patches, it takes patches at random")
    height, width = model.patch_size or (size // 10 for size in step.data.example.shape[1:3])
    return step.apply("patches", Agreement.EXACT, height=height, width=width)
