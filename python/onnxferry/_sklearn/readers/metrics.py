"""The metrics of scikit-learn's searches, as in translators/sklearn/common/pairwise.h."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from onnxferry._sklearn.tables import dense

_POWERS = {
    **dict.fromkeys(("cityblock", "l1", "manhattan"), 1),
    **dict.fromkeys(("euclidean", "l2", "minkowski", "p", "seuclidean", "mahalanobis"), 2),
    **dict.fromkeys(("chebyshev", "infinity"), np.inf),
}


def whitener_of(precision: NDArray[Any]) -> NDArray[Any]:
    """W such that W @ W.T is the precision matrix, which may be singular."""
    wide = precision.astype(np.float64)
    values, vectors = np.linalg.eigh((wide + wide.T) / 2)
    return np.asarray(vectors * np.sqrt(np.maximum(values, 0)))


def metric_attributes(metric: Any, parameters: dict[str, Any] | None) -> dict[str, Any]:
    """The translator refuses a metric or a parameter that it does not know."""
    given = {name: value for name, value in (parameters or {}).items() if value is not None}
    if not isinstance(metric, str):
        return {"metric": f"{getattr(metric, '__name__', type(metric).__name__)}()"}
    if metric not in ("minkowski", "p"):
        given.pop("p", None)
    if metric not in _POWERS:
        return {"metric": metric, **given}
    p = float(given.pop("p", _POWERS[metric]))
    if "w" in given and metric in ("minkowski", "p"):
        weights = np.asarray(given.pop("w"), np.float64)
        given["whitener"] = weights ** (1 / p) * (weights > 0)
    elif metric == "seuclidean":
        given["whitener"] = np.asarray(given.pop("V"), np.float64) ** -0.5
    elif metric == "mahalanobis":
        precision = np.asarray(given.pop("VI") if "VI" in given else np.linalg.inv(given.pop("V")))
        given["whitener"] = whitener_of(precision).T
    return {"metric": "minkowski", "p": p, **given}


def rounding(*tables: Any) -> float:
    """The share by which two equal distances may seem to differ."""
    return 1e-6 if any(dense(table[:1]).dtype == np.float32 for table in tables) else 1e-12


def squared_lengths(table: Any) -> NDArray[np.float64]:
    return np.asarray(np.nansum(dense(table).astype(np.float64) ** 2, axis=1, keepdims=True))


def coincide(table: Any, points: NDArray[Any]) -> NDArray[np.bool_]:
    """The rows that lie on a point. A matrix product gives their distance as the root of noise."""
    from sklearn.metrics import pairwise_distances_argmin_min

    rows = dense(table)
    distances = pairwise_distances_argmin_min(rows.astype(float), points.astype(float))[1]
    exact = (rows == np.round(rows)).all(axis=1)
    return np.asarray(~exact & (distances**2 <= 1e-14 * squared_lengths(rows)[:, 0]))
