"""For steps whose result jumps at values that recur in the data, such as the edges of bins.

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
from onnxferry._sklearn.data import Block, Data
from onnxferry._sklearn.step import Step
from onnxferry._sklearn.tables import tensor_of

_REACH_IN_EPSILONS = 8


def _windows(jumps: NDArray[Any], column: NDArray[Any], only_seen: bool) -> NDArray[Any] | None:
    """Three rows: where each window starts, its value, and where it ends. They never overlap.

    The value is the one that the sample has there, or else the jump itself. None means that the
    sample has recurring values on two sides of a jump.
    """
    jumps = np.unique(jumps[np.isfinite(jumps)])
    seen, counts = np.unique(column[np.isfinite(column)], return_counts=True)
    # A step that subtracts a mean leaves an error of the column's size, even near zero.
    typical = np.median(abs(seen)) if len(seen) else 0
    reach = _REACH_IN_EPSILONS * np.finfo(column.dtype).eps * (abs(jumps) + typical)
    gaps = np.diff(jumps, prepend=-np.inf, append=np.inf)
    reach = np.minimum(reach, np.minimum(gaps[:-1], gaps[1:]) / 4)
    windows = []
    for start, jump, end in zip(jumps - reach, jumps, jumps + reach, strict=True):
        inside = (seen >= start) & (seen <= end)
        if len(set(np.sign(seen[inside & (counts > 1)] - jump))) > 1:
            return None
        if inside.any():
            windows.append((start, seen[inside][counts[inside].argmax()], end))
        elif jump == jump.astype(column.dtype) and not only_seen:
            windows.append((start, jump, end))
    return np.reshape(windows, (-1, 3)).T


def snapped(step: Step, jumps: Sequence[NDArray[Any]], only_seen: bool = False) -> Step:
    """The same step, on data that is snapped at these jumps of each column.

    `only_seen` is for jumps that seldom lie on a value. The sample then shows which of them do.
    """
    dtype = step.data.dtype
    if dtype.kind != "f" or step.graph.loosest(step.data.edges) <= Agreement.DISCRETE:
        return step
    windows = []
    for index, column in enumerate(tensor_of(step.data.example, dtype).T):
        found = _windows(np.asarray(jumps[index], np.float64), column, only_seen)
        if found is None:
            reason = f"its result for column {index} hangs on how the steps before it round"
            blocker = Block(step.refuse(reason).edges[0], dtype, (step.data.width,))
            return step.on(Data([blocker], step.data.example))
        windows.append(found)
    if not (width := max(each.shape[1] for each in windows)):
        return step
    padded = [np.pad(w, [(0, 0), (0, width - w.shape[1])], constant_values=np.nan) for w in windows]
    starts, points, ends = np.stack(padded, axis=1).astype(dtype)
    unchanged = replace(step, path=f"{step.path}/snap", estimator=lambda x: x, method="__call__")
    result = unchanged.apply("snap", Agreement.SUMMED, starts=starts, points=points, ends=ends)
    return step.on(Data(result.blocks, step.data.example))
