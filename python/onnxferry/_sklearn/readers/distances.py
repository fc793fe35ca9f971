"""Estimators that score a row by how far it is from fitted points."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from onnxferry._graph import Agreement
from onnxferry._sklearn.data import Data, dense
from onnxferry._sklearn.readers.scores import (
    Head,
    by_joint_likelihood,
    inliers,
    largest,
    scored,
    smallest,
)
from onnxferry._sklearn.step import Step, reads


def gaussians(step: Step, means: Any, whiteners: Any, peaks: Any, head: Head | None = None) -> Data:
    """Scores each mean as its peak, less half the squared length of the whitened difference."""
    arrays = {"points": means, "whiteners": whiteners, "offsets": peaks}
    return scored(step, "gaussians", head, **{name: np.asarray(a) for name, a in arrays.items()})


def whitener_of(precision: NDArray[Any]) -> NDArray[Any]:
    """W such that W @ W.T is the precision matrix, which may be singular."""
    values, vectors = np.linalg.eigh(precision.astype(np.float64))
    return np.asarray(vectors * np.sqrt(np.maximum(values, 0)))


def _nearest(step: Step, points: Any, labels: Any) -> Data:
    if step.method == "transform":
        return scored(step, "distances", points=points)
    # In float32, the distances to two centres would tie more often than they do.
    wide = dense(points).astype(np.float64)
    return scored(step, "distances", smallest(labels), points=wide, metric="sqeuclidean")


@reads("AffinityPropagation", "KMeans", "MeanShift", "MiniBatchKMeans")
def centres(step: Step) -> Data:
    points = getattr(step.estimator, "cluster_centers_", None)
    if points is None or points.shape[0] == 0:
        return step.refuse("it has no cluster centres")
    return _nearest(step, points, np.arange(points.shape[0]))


@reads("Birch")
def birch(step: Step) -> Data:
    return _nearest(step, step.estimator.subcluster_centers_, step.estimator.subcluster_labels_)


@reads("BisectingKMeans")
def bisecting(step: Step) -> Data:
    model = step.estimator
    if step.method == "transform" or model.n_clusters == 1:
        return centres(step)
    paths = np.zeros((model.n_clusters, model.n_clusters - 1))
    points: list[Any] = []
    pending: list[tuple[Any, dict[int, int]]] = [(model._bisecting_tree, {})]
    while pending:
        node, turns = pending.pop()
        if node.left is None:
            paths[node.label, list(turns)] = list(turns.values())
            continue
        pair = len(points) // 2
        points += [node.left.center, node.right.center]
        pending += [(node.left, turns | {pair: -1}), (node.right, turns | {pair: 1})]
    centred = np.array(points) + getattr(model, "_X_mean", 0)
    return scored(step, "bisection", largest(range(len(paths))), points=centred, paths=paths)


@reads("NearestCentroid")
def nearest_centroid(step: Step) -> Data:
    model = step.estimator
    if step.method == "predict" and np.isclose(model.class_prior_, 1 / len(model.classes_)).all():
        head = smallest(model.classes_)
        return scored(step, "distances", head, points=model.centroids_, metric=model.metric)
    if model.metric != "euclidean":
        return step.refuse("with class priors, only the euclidean metric is translated")
    spread = np.where(model.within_class_std_dev_ == 0, 1, model.within_class_std_dev_)
    scales = np.tile(np.sqrt(2) / spread, (len(model.classes_), 1))
    peaks = 2 * np.log(model.class_prior_)
    return gaussians(step, model.centroids_, scales, peaks, by_joint_likelihood(step))


@reads("GaussianNB")
def gaussian_bayes(step: Step) -> Data:
    model = step.estimator
    variances = model.var_.astype(np.float64)
    with np.errstate(divide="ignore"):
        peaks = np.log(model.class_prior_) - np.log(2 * np.pi * variances).sum(axis=1) / 2
    return gaussians(step, model.theta_, variances**-0.5, peaks, by_joint_likelihood(step))


@reads("QuadraticDiscriminantAnalysis")
def quadratic_discriminant(step: Step) -> Data:
    model = step.estimator
    # A class with few rows has fewer directions than the others.
    whiteners = np.zeros((len(model.classes_), model.n_features_in_, model.n_features_in_))
    for whitener, rotation, scaling in zip(
        whiteners, model.rotations_, model.scalings_, strict=True
    ):
        whitener[:, : len(scaling)] = rotation * scaling**-0.5
    peaks = np.log(model.priors_) - np.array([np.log(s).sum() for s in model.scalings_]) / 2
    return gaussians(step, model.means_, whiteners, peaks, by_joint_likelihood(step))


@reads("GaussianMixture", "BayesianGaussianMixture")
def mixture(step: Step) -> Data:
    model = step.estimator
    means, whiteners = model.means_, model.precisions_cholesky_
    if model.covariance_type == "tied":
        whiteners = whiteners[np.newaxis]
    elif model.covariance_type == "spherical":
        whiteners = whiteners[:, np.newaxis]
    peaks = np.diagonal(model._estimate_weighted_log_prob(means.astype(np.float64)))
    heads: dict[str, Head] = {
        "predict": largest(range(len(means))),
        "predict_proba": {"link": "softmax"},
        "score_samples": {"link": "log_sum_exp"},
    }
    return gaussians(step, means, whiteners, peaks, heads[step.method])


@reads("EllipticEnvelope")
def elliptic_envelope(step: Step) -> Data:
    model = step.estimator
    whitener = whitener_of(2 * model.get_precision())
    peak = 0.0 if step.method == "score_samples" else -model.offset_
    head = inliers() if step.method == "predict" else None
    return gaussians(step, [model.location_], [whitener], [peak], head)


def _kernel_expansion(
    step: Step, points: Any, coef: Any, head: Head | None = None, **kernel: Any
) -> Data:
    if callable(kernel["kernel"]):
        return step.refuse("its kernel is a Python function")
    return scored(
        step, "kernel_expansion", head, points=dense(points), coef=np.atleast_2d(coef), **kernel
    )


@reads("KernelRidge")
def kernel_ridge(step: Step) -> Data:
    model = step.estimator
    kernel = {name: getattr(model, name) for name in ("kernel", "gamma", "degree", "coef0")}
    return _kernel_expansion(step, model.X_fit_, model.dual_coef_.T, **kernel)


@reads("Nystroem")
def nystroem(step: Step) -> Data:
    model = step.estimator
    kernel = {"kernel": model.kernel, **model._get_kernel_params()}
    return _kernel_expansion(step, model.components_, model.normalization_, **kernel)


@reads("KernelPCA")
def kernel_components(step: Step) -> Data:
    model = step.estimator
    lengths = np.where(model.eigenvalues_ == 0, np.inf, np.sqrt(model.eigenvalues_))
    return _kernel_expansion(
        step,
        model.X_fit_,
        (model.eigenvectors_ / lengths).T,
        kernel=model.kernel,
        gamma=model.gamma_,
        degree=model.degree,
        coef0=model.coef0,
        **_centering(model._centerer),
    )


def _centering(centerer: Any) -> dict[str, Any]:
    return {"column_means": centerer.K_fit_rows_, "grand_mean": centerer.K_fit_all_}


@reads("KernelCenterer")
def kernel_centerer(step: Step) -> Data:
    return step.apply("center_kernel", Agreement.SUMMED, **_centering(step.estimator))


@reads("LabelPropagation", "LabelSpreading")
def label_propagation(step: Step) -> Data:
    model = step.estimator
    head: Head = {"link": "normalized"}
    if step.method == "predict":
        head |= largest(model.classes_)
    coef = model.label_distributions_.T
    return _kernel_expansion(step, model.X_, coef, head, kernel=model.kernel, gamma=model.gamma)


@reads("KernelDensity")
def kernel_density(step: Step) -> Data:
    from sklearn.neighbors._kd_tree import kernel_norm

    model = step.estimator
    if model.atol or model.rtol or model.metric_params:
        return step.refuse(
            "with atol, rtol or metric_params, its result depends on its search tree"
        )
    points = np.asarray(model.tree_.data)
    given = model.tree_.sample_weight
    weights = np.ones(len(points)) if given is None else np.asarray(given)
    norm = kernel_norm(model.bandwidth_, points.shape[1], model.kernel, return_log=True)
    with np.errstate(divide="ignore"):
        log_weights = np.log(weights / weights.sum()) + norm
    return step.apply(
        "kernel_density",
        Agreement.SUMMED,
        points=points,
        metric=model.metric,
        window=model.kernel,
        bandwidth=model.bandwidth_,
        log_weights=log_weights,
    )
