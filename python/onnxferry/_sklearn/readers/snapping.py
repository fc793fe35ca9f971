"""For steps whose result jumps at values that occurred in training, such as the edges of bins.

After a function like log, the file may be one float away from such a value. Every row that has
it would then land on the other side, so the file first moves what is that close onto the value.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from onnxferry._graph import Agreement
from onnxferry._sklearn.data import Data
from onnxferry._sklearn.step import Step
from onnxferry._sklearn.tables import tensor_of

_REACH_IN_EPSILONS = 8


def _windows(values: NDArray[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    """Three rows: where each window starts, its value, and where it ends. They never overlap."""
    points = np.unique(values[np.isfinite(values) & (values == values.astype(dtype))])
    if not len(points):
        return np.empty((3, 0))
    # A step that subtracts a mean leaves an error of the column's size, even near zero.
    reach = _REACH_IN_EPSILONS * np.finfo(dtype).eps * (abs(points) + np.median(abs(points)))
    gaps = np.diff(points, prepend=-np.inf, append=np.inf)
    reach = np.minimum(reach, np.minimum(gaps[:-1], gaps[1:]) / 4)
    return np.array([points - reach, points, points + reach])


def _is_rounded(step: Step) -> bool:
    return step.data.dtype.kind == "f" and step.graph.loosest(step.data.edges) > Agreement.DISCRETE


def snapped_where_seen(step: Step, thresholds: Sequence[NDArray[Any]]) -> Step:
    """For thresholds that seldom lie on a value. The sample shows which of them do."""
    if not _is_rounded(step):
        return step
    columns, pooled = tensor_of(step.data.example, step.data.dtype).T, np.concatenate(thresholds)
    return snapped(step, [np.intersect1d(column, pooled) for column in columns])


def snapped(step: Step, values: Sequence[NDArray[Any]]) -> Step:
    """The same step, on data that is snapped to these values of each column."""
    dtype = step.data.dtype
    if not _is_rounded(step):
        return step
    windows = [_windows(np.asarray(column, np.float64), dtype) for column in values]
    if not (width := max(each.shape[1] for each in windows)):
        return step
    padded = [np.pad(w, [(0, 0), (0, width - w.shape[1])], constant_values=np.nan) for w in windows]
    starts, points, ends = np.stack(padded, axis=1).astype(dtype)
    unchanged = replace(step, path=f"{step.path}/snap", estimator=lambda x: x, method="__call__")
    result = unchanged.apply("snap", Agreement.SUMMED, starts=starts, points=points, ends=ends)
    return step.on(Data(result.blocks, step.data.example))
