"""Estimators that answer from the fitted rows that are nearest, or that lie within a radius.

The search for the nearest rows is a step of its own, which all of an estimator's methods share.
"""

from __future__ import annotations

import copy
from dataclasses import replace
from functools import cache
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from onnxferry._graph import Agreement, Operator
from onnxferry._sklearn.data import Data
from onnxferry._sklearn.readers.distances import centering, kernel_axes, kernel_expansion
from onnxferry._sklearn.readers.metrics import (
    coincide,
    metric_attributes,
    rounding,
    squared_lengths,
)
from onnxferry._sklearn.readers.scores import Head, form_of, inliers, largest, scored
from onnxferry._sklearn.step import Step, quietly, reads
from onnxferry._sklearn.tables import dense, is_sparse, table_like

# Bounds how far past the neighbours the check looks for ties.
_MOST_COPIES = 32


def _with(model: Any, **changes: Any) -> Any:
    changed = copy.copy(model)
    vars(changed).update(changes)
    return changed


def _noise_of_squares(rows: Any, points: Any) -> NDArray[Any]:
    """A squared nan_euclidean distance carries the rounding of the row's squared length."""
    return rounding(rows, points) * squared_lengths(rows)


def _search(step: Step, search: Any, op: str, **attributes: Any) -> Data:
    """Applies an operator that measures the distances to the rows which `search` was fitted on."""
    name = search.effective_metric_
    if name == "precomputed" and is_sparse(step.data.example):
        return step.refuse("a dense tensor cannot tell which distances a sparse graph leaves out")
    points = dense(search._fit_X)
    metric = metric_attributes(name, search.effective_metric_params_)
    if name == "euclidean" and search._fit_method == "brute":
        metric = {"metric": name}
        step.ties_where(lambda table: coincide(table, points))
    if name == "braycurtis" and search._fit_method == "brute" and points.min() < 0:
        return step.refuse("on negative numbers, braycurtis has two definitions; use a ball tree")
    return step.apply(op, Agreement.SELECTED, points=points, **metric, **attributes)


def _originals(search: Any) -> NDArray[Any]:
    """One number for all copies of a fitted row and its target, such as a bootstrap makes."""
    if getattr(search, "_y", None) is not None:
        rows = np.column_stack([dense(search._fit_X), search._y])
        _, originals, copies = np.unique(rows, axis=0, return_inverse=True, return_counts=True)
        if copies.max() <= _MOST_COPIES:
            return originals.ravel()
    return np.arange(search.n_samples_fit_)


def _first_copies(indices: NDArray[Any], originals: NDArray[Any]) -> NDArray[Any]:
    """scikit-learn takes the copies of a row in any order, and the file takes the first ones."""
    found, order = originals[indices], np.argsort(originals, kind="stable")
    earlier = np.zeros_like(indices)
    for shift in range(1, _MOST_COPIES):
        earlier[:, shift:] += found[:, shift:] == found[:, :-shift]
    return np.asarray(order[np.searchsorted(originals[order], found) + earlier], indices.dtype)


def _nearest(step: Step) -> Data:
    search = step.estimator
    originals = cache(lambda: _originals(search))

    def ties(table: Any) -> NDArray[np.bool_]:
        count = min(search.n_neighbors + np.bincount(originals()).max(), search.n_samples_fit_)
        distances, indices = search.kneighbors(table, count)
        if search.effective_metric_ == "nan_euclidean":
            gaps = np.diff(distances**2, prepend=0)
            return np.asarray(~(gaps > _noise_of_squares(table, search._fit_X)).all(axis=1))
        unit = search.effective_metric_ in ("cosine", "correlation")
        least = rounding(table, search._fit_X) * (1 if unit else distances[:, 1:])
        are_copies = np.diff(originals()[indices]) == 0
        return np.asarray(~((np.diff(distances) > least) | are_copies).all(axis=1))

    step.ties_where(ties)
    dtype = step.result[0].dtype.name
    result = _search(step, search, "nearest", count=search.n_neighbors, dtype=dtype)
    node = cast(Operator, step.graph.nodes[result.node])
    live = node.reference

    def reference(*arrays: Any) -> list[Any]:
        distances, indices = live(*arrays)
        return [distances, _first_copies(indices, originals())]

    node.reference = reference
    return result


def _neighbors(step: Step, search: Any, count: int) -> Data:
    """The distances to the nearest rows, and their numbers."""
    if search.n_neighbors != count:
        search = _with(search, n_neighbors=count)
    return replace(step, estimator=search, method="kneighbors").read()


def _from_neighbors(step: Step, search: Any, count: int, op: str, **attributes: Any) -> Data:
    return step.measured(scored(step, op, None, [_neighbors(step, search, count)], **attributes))


def _within_radius(step: Step, search: Any, op: str, **attributes: Any) -> Data:
    if search.radius is None:
        return step.refuse("it has no radius")

    def ties(table: Any) -> NDArray[np.bool_]:
        margin = search.radius * rounding(table, search._fit_X)
        inner, outer = (
            [len(found) for found in search.radius_neighbors(table, radius, return_distance=False)]
            for radius in (search.radius - margin, search.radius + margin)
        )
        return np.asarray(np.not_equal(inner, outer))

    step.ties_where(ties)
    return _search(step, search, op, radius=float(search.radius), **attributes)


@reads("NearestNeighbors")
def nearest_neighbors(step: Step) -> Data:
    return _nearest(step)


def _by_output(model: Any, per_output: Any) -> list[Any]:
    return list(per_output) if model.outputs_2d_ else [per_output]


def _targets(model: Any) -> dict[str, Any]:
    values = np.asarray(model._y).reshape(model.n_samples_fit_, -1)
    targets: dict[str, Any] = {"values": values, "by_distance": model.weights == "distance"}
    if hasattr(model, "classes_"):
        counts = [len(classes) for classes in _by_output(model, model.classes_)]
        targets |= {"values": values.astype(np.int32), "classes": counts}
    return targets


def _majority(step: Step) -> Data:
    model = step.estimator
    classes = _by_output(model, model.classes_)
    outliers = getattr(model, "outlier_label_", None)
    labels = {
        f"labels{i}": np.insert(names, 0, names[0] if outliers is None else outliers[i])
        for i, names in enumerate(own.astype(classes[0].dtype) for own in classes)
    }
    shares = step.own("predict_proba")
    return step.combine("majority", Agreement.DISCRETE, [shares], **labels)


def _outlier_result(step: Step) -> NDArray[Any] | None:
    """What a row without neighbours gets. It differs between scikit-learn's searches, so we ask."""
    probe = _with(step.estimator, radius=0.0)
    rows = table_like(step.data.example, [dense(step.data.example)[:8] * 3 + 1])
    alone = [len(found) == 0 for found in probe.radius_neighbors(rows, return_distance=False)]
    shares = np.hstack(_by_output(probe, quietly(probe, "predict_proba", rows)))
    return shares[alone.index(True)] if any(alone) else None


@reads(
    *("KNeighborsClassifier", "KNeighborsRegressor"),
    *("RadiusNeighborsClassifier", "RadiusNeighborsRegressor"),
)
def predictor(step: Step) -> Data:
    model = step.estimator
    if step.method == "kneighbors":
        return _nearest(step)
    if callable(model.weights):
        return step.refuse("its weights are a Python function")
    classifies = hasattr(model, "classes_")
    if classifies and step.method == "predict":
        return _majority(step)
    attributes = _targets(model) | ({} if classifies else form_of(step))
    if hasattr(model, "kneighbors"):
        neighbors = _neighbors(step, model, model.n_neighbors)
        mean = step.combine("neighbor_mean", Agreement.SUMMED, [neighbors], **attributes)
        return step.measured(mean)
    if not classifies:
        if not attributes["dtype"].startswith("float"):
            return step.refuse("no row of the sample has neighbours, so it shows no result's type")
        with np.errstate(invalid="ignore"):
            attributes["outlier"] = np.full_like(attributes["values"][0], np.nan)
    elif model.outlier_label_ is not None:
        attributes["outlier"] = _outlier_result(step)
        if attributes["outlier"] is None:
            return step.refuse("the sample does not show what a row without neighbours gets")
    return _within_radius(step, model, "radius_mean", **attributes)


@reads("KNeighborsTransformer", "RadiusNeighborsTransformer")
def graph(step: Step) -> Data:
    model = step.estimator
    if step.method == "kneighbors":
        return _nearest(step)
    connectivity = model.mode == "connectivity"
    if not hasattr(model, "kneighbors"):
        attributes = {"connectivity": connectivity, **form_of(step)}
        return _within_radius(step, model, "radius_graph", **attributes)
    count = model.n_neighbors + (not connectivity)
    shape = {"columns": model.n_samples_fit_, "connectivity": connectivity}
    return _from_neighbors(step, model, count, "neighbor_graph", **shape)


@reads("LocalOutlierFactor")
def outlier_factor(step: Step) -> Data:
    model = step.estimator
    if step.method == "kneighbors":
        return _nearest(step)
    return _from_neighbors(
        step,
        model,
        model.n_neighbors_,
        "outlier_factor",
        reaches=model._distances_fit_X_[:, model.n_neighbors_ - 1],
        densities=model._lrd,
        offset=0 if step.method == "score_samples" else model.offset_,
        **(inliers() if step.method == "predict" else {}),
    )


@reads("LabelPropagation", "LabelSpreading")
def label_propagation(step: Step) -> Data:
    model = step.estimator
    head: Head = {"link": "normalized"}
    if step.method == "predict":
        head |= largest(model.classes_)
    shares = model.label_distributions_
    if model.kernel != "knn":
        kernel = {"kernel": model.kernel, "gamma": model.gamma}
        return kernel_expansion(step, model.X_, shares.T, head, **kernel)
    search = model.nn_fit
    return _from_neighbors(step, search, search.n_neighbors, "neighbor_mean", values=shares, **head)


@reads("Isomap")
def isomap(step: Step) -> Data:
    model = step.estimator
    embedding = {
        "geodesics": model.dist_matrix_,
        "coef": kernel_axes(model.kernel_pca_),
        **centering(model.kernel_pca_._centerer),
    }
    if model.n_neighbors is None:
        return _within_radius(step, model.nbrs_, "radius_isomap", **embedding, **form_of(step))
    return _from_neighbors(step, model.nbrs_, model.n_neighbors, "neighbor_isomap", **embedding)


@reads("LocallyLinearEmbedding")
def locally_linear(step: Step) -> Data:
    model = step.estimator
    neighbors = _neighbors(step, model.nbrs_, model.n_neighbors)
    indices = Data(neighbors.blocks[1:], neighbors.example)
    return step.combine(
        "barycenter",
        Agreement.SUMMED,
        [step.graph.as_matrix(step.data), indices],
        points=model.nbrs_._fit_X,
        embedding=model.embedding_,
        ridge=model.reg,
    )


def _donor_ties(model: Any, points: NDArray[Any], table: Any) -> NDArray[np.bool_]:
    from sklearn.metrics.pairwise import nan_euclidean_distances

    rows = dense(table)
    rows = np.where(rows == model.missing_values, np.nan, rows)
    squares = nan_euclidean_distances(rows, points, squared=True)
    noise = _noise_of_squares(rows, points)
    tied = np.zeros(len(rows), bool)
    for column in np.flatnonzero(model._valid_mask):
        ranked = np.sort(squares[:, ~np.isnan(points[:, column])], axis=1)
        gaps = np.diff(ranked[:, model.n_neighbors - 1 : model.n_neighbors + 1])
        if model.weights == "distance":
            gaps = np.column_stack([gaps, ranked[:, 0]])
        tied |= np.isnan(rows[:, column]) & (gaps <= noise).any(axis=1)
    return tied


@reads("KNNImputer")
def imputer(step: Step) -> Data:
    model = step.estimator
    if callable(model.weights) or callable(model.metric):
        return step.refuse("its weights or its metric are a Python function")
    fitted = np.ma.array(model._fit_X, mask=model._mask_fit_X)
    points = fitted.filled(np.nan)
    step.ties_where(lambda table: _donor_ties(model, points, table))
    return step.apply(
        "neighbor_impute",
        Agreement.SELECTED,
        points=points,
        metric=model.metric,
        count=min(model.n_neighbors, len(points)),
        missing=None if np.isnan(model.missing_values) else model.missing_values,
        by_distance=model.weights == "distance",
        means=np.array([np.ma.filled(column.mean(), 0) for column in fitted.T]),
        kept=np.flatnonzero(model._valid_mask | model.keep_empty_features).tolist(),
        flagged=model.indicator_.features_.tolist() if model.add_indicator else [],
    )
