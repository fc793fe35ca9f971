"""Estimators that score a row by how far it is from fitted points."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from onnxferry._graph import Agreement
from onnxferry._sklearn.conditioning import MOST_ERROR
from onnxferry._sklearn.data import Data
from onnxferry._sklearn.readers.linear import linear
from onnxferry._sklearn.readers.metrics import coincide, metric_attributes, whitener_of
from onnxferry._sklearn.readers.scores import (
    Head,
    by_joint_likelihood,
    inliers,
    largest,
    scored,
    smallest,
)
from onnxferry._sklearn.step import Step, reads, release
from onnxferry._sklearn.tables import dense


def gaussians(step: Step, means: Any, whiteners: Any, peaks: Any, head: Head | None = None) -> Data:
    """Scores each mean as its peak, less half the squared length of the whitened difference."""
    arrays = [np.asarray(array) for array in (means, whiteners, peaks)]
    return scored(step, "gaussians", head, points=arrays[0], whiteners=arrays[1], offsets=arrays[2])


def _ties_far_out(step: Step, best_score: Callable[[Any], NDArray[Any]]) -> None:
    """Where a feature never varied, an outlier scores so low that the last digits decide."""

    def ties(table: Any) -> NDArray[np.bool_]:
        sizes = abs(best_score(table))
        is_outlier = sizes > 16 * np.median(abs(best_score(step.data.example)))
        return np.asarray(is_outlier & (4 * np.spacing(sizes) > MOST_ERROR[sizes.dtype.name]))

    step.ties_where(ties)


def _nearest(step: Step, points: Any, labels: Any) -> Data:
    points = dense(points)
    if step.method == "transform":
        step.ties_where(lambda table: coincide(table, points))
        return scored(step, "distances", points=points)
    # In float32, the distances to two centres would tie more often than they do.
    wide = points.astype(np.float64)
    return scored(step, "distances", smallest(labels), points=wide, metric="sqeuclidean")


@reads("AffinityPropagation", "KMeans", "MeanShift", "MiniBatchKMeans")
def centres(step: Step) -> Data:
    points = getattr(step.estimator, "cluster_centers_", None)
    if points is None or points.shape[0] == 0:
        return step.refuse("it has no cluster centres")
    return _nearest(step, points, np.arange(points.shape[0]))


@reads("Birch")
def birch(step: Step) -> Data:
    model = step.estimator
    points, labels = model.subcluster_centers_, model.subcluster_labels_
    if step.method == "predict" and step.data.dtype == points.dtype == np.float32:
        # It keeps the centres' squared lengths in float32, and far from zero their rounding shows.
        return linear(
            step, -2 * points.astype(np.float64), model._subcluster_norms, smallest(labels)
        )
    return _nearest(step, points, labels)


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
    with np.errstate(divide="ignore"):
        peaks = np.diagonal(model._joint_log_likelihood(model.theta_.astype(np.float64)))
    _ties_far_out(step, lambda table: model.predict_joint_log_proba(table).max(axis=1))
    scales = model.var_.astype(np.float64) ** -0.5
    return gaussians(step, model.theta_, scales, peaks, by_joint_likelihood(step))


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


def _components(model: Any) -> tuple[NDArray[Any], NDArray[Any]]:
    """The means and whiteners, with the roundings that follow a fit in float32."""
    means, roots = model.means_, model.precisions_cholesky_
    if model.covariance_type in ("full", "tied"):
        roots = roots.reshape(-1, *roots.shape[-2:])
        white = [mean @ root for mean, root in zip(means, itertools.cycle(roots))]
        transposed = roots.astype(np.float64).swapaxes(1, 2)
        return np.linalg.solve(transposed, np.array(white)[..., np.newaxis])[..., 0], roots
    precisions = (roots**2).reshape(len(means), -1)
    wide = precisions.astype(np.float64)
    rounded = model.covariance_type == "diag" or release() < (1, 8)
    return means * (precisions if rounded else wide) / wide, np.sqrt(wide)


@reads("GaussianMixture", "BayesianGaussianMixture")
def mixture(step: Step) -> Data:
    model = step.estimator
    means, whiteners = _components(model)
    peaks = np.diagonal(model._estimate_weighted_log_prob(means))
    _ties_far_out(step, model.score_samples)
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


def kernel_expansion(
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
    return kernel_expansion(step, model.X_fit_, model.dual_coef_.T, **kernel)


@reads("Nystroem")
def nystroem(step: Step) -> Data:
    model = step.estimator
    kernel = {"kernel": model.kernel, **model._get_kernel_params()}
    return kernel_expansion(step, model.components_, model.normalization_, **kernel)


@reads("KernelPCA")
def kernel_components(step: Step) -> Data:
    model = step.estimator
    return kernel_expansion(
        step,
        model.X_fit_,
        kernel_axes(model),
        kernel=model.kernel,
        gamma=model.gamma_,
        degree=model.degree,
        coef0=model.coef0,
        **centering(model._centerer),
    )


def kernel_axes(model: Any) -> NDArray[Any]:
    """Of a KernelPCA: a row for each component, with a column for each fitted row."""
    lengths = np.where(model.eigenvalues_ == 0, np.inf, np.sqrt(model.eigenvalues_))
    return np.asarray(model.eigenvectors_ / lengths).T


def centering(centerer: Any) -> dict[str, Any]:
    return {"column_means": centerer.K_fit_rows_, "grand_mean": centerer.K_fit_all_}


@reads("KernelCenterer")
def kernel_centerer(step: Step) -> Data:
    return step.apply("center_kernel", Agreement.SUMMED, **centering(step.estimator))


@reads("KernelDensity")
def kernel_density(step: Step) -> Data:
    from sklearn.neighbors._kd_tree import kernel_norm

    model = step.estimator
    if model.atol or model.rtol:
        return step.refuse("with atol or rtol, its result depends on its search tree")
    points = np.asarray(model.tree_.data)
    given = model.tree_.sample_weight
    weights = np.ones(len(points)) if given is None else np.asarray(given)
    norm = kernel_norm(model.bandwidth_, points.shape[1], model.kernel, return_log=True)
    with np.errstate(divide="ignore"):
        log_weights = np.log(weights / weights.sum()) + norm
    # Its tree subtracts bounds of the kernel's own height, so far tails drown in their rounding.
    step.note("far from all fitted rows, the file gives the density where scikit-learn gives noise")
    step.ties_where(lambda table: model.score_samples(table) < norm + np.log(1e-6))
    return step.apply(
        "kernel_density",
        Agreement.SUMMED,
        points=points,
        **metric_attributes(model.metric, model.metric_params),
        window=model.kernel,
        bandwidth=model.bandwidth_,
        log_weights=log_weights,
    )
