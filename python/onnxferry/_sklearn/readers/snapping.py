"""For steps whose result jumps at values that recur in the data, such as the edges of bins.

After a function like log, the file may be one float away from such a value. Every row that has
it would then land on the other side, so the file first moves what is that close onto the value.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from onnxferry._graph import Agreement
from onnxferry._sklearn.data import Block, Data
from onnxferry._sklearn.step import Step
from onnxferry._sklearn.tables import dense, tensor_of

Jumps = Callable[[int, NDArray[Any]], ArrayLike]
"""From a column's position, and the sample's values in it, to where the result jumps."""

_REACH_IN_EPSILONS = 8
_SHARE_OF_A_GAP = 2.0**-10
_NO_WINDOWS = np.empty((3, 0))


def _encloses(starts: NDArray[Any], ends: NDArray[Any], ordered: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(np.searchsorted(ordered, starts) < np.searchsorted(ordered, ends, "right"))


def _windows(
    jumps: NDArray[Any], column: NDArray[Any], epsilon: float, only_seen: bool
) -> NDArray[Any] | None:
    """Three rows: where each window starts, its value, and where it ends.

    The value is the one that the sample has there, or else the jump itself. None means that the
    sample has recurring values on two sides of a jump.
    """
    jumps = np.unique(jumps[np.isfinite(jumps)])
    seen, counts = np.unique(column[np.isfinite(column)].astype(np.float64), return_counts=True)
    slack = _REACH_IN_EPSILONS * epsilon
    # A step that subtracts a mean leaves an error of the column's size, even near zero.
    floor = slack * np.median(abs(seen)) if len(seen) else 0

    recurring = seen[counts > 1]
    are_close = np.diff(recurring) <= slack * abs(recurring[1:]) + floor
    if (are_close & _encloses(recurring[:-1], recurring[1:], jumps)).any():
        return None

    def apart(values: NDArray[Any], others: NDArray[Any], margin: float) -> NDArray[Any]:
        reach = slack * abs(values) + margin
        return np.asarray(values[~_encloses(values - reach, values + reach, others)])

    points = np.union1d(recurring, apart(seen, recurring, 0))
    if not only_seen:
        points = np.union1d(points, apart(jumps[jumps == jumps.astype(column.dtype)], seen, floor))
    # A window takes in little of the way to the next value, and never overlaps that one's.
    gaps = np.diff(points, prepend=-np.inf, append=np.inf)
    below, above = (
        np.minimum(slack * abs(points) + np.minimum(floor, _SHARE_OF_A_GAP * gap), gap / 2)
        for gap in (gaps[:-1], gaps[1:])
    )
    windows = np.array([points - below, points, points + above])
    return windows[:, _encloses(windows[0], windows[2], jumps)]


def _moved(step: Step, block: Block, example: NDArray[Any], windows: list[NDArray[Any]]) -> Block:
    if not (width := max((each.shape[1] for each in windows), default=0)):
        return block
    padded = [np.pad(w, [(0, 0), (0, width - w.shape[1])], constant_values=np.nan) for w in windows]
    starts, points, ends = np.stack(padded, axis=1).astype(block.dtype)
    unchanged = replace(
        step,
        path=f"{step.path}/snap",
        estimator=np.asarray,
        method="__call__",
        data=Data([block], tensor_of(example, block.dtype)),
    )
    result = unchanged.apply("snap", Agreement.SUMMED, starts=starts, points=points, ends=ends)
    del step.graph.applications[result.node]  # No error gets through it where that would matter.
    return (result if block.row_shape else step.graph.select(result, 0)).blocks[0]


def snapped(step: Step, jumps: Jumps, only_seen: bool = False) -> Step:
    """The same step, on data whose rounded columns are snapped at their jumps.

    `only_seen` is for jumps that seldom lie on a value. The sample then shows which of them do.
    """
    data = step.data
    if data.example is None or not (epsilons := step.graph.rounding_of(data.blocks)).any():
        return step
    table = dense(data.example).reshape(-1, data.width)
    blocks, first = [], 0
    for block in data.blocks:
        windows = [_NO_WINDOWS] * block.width
        for offset in np.flatnonzero(epsilons[first : first + block.width]):
            index = int(first + offset)
            column = tensor_of(table[:, index], block.dtype)
            if only_seen and len(np.unique(column)) == len(column):
                continue
            edges = np.asarray(jumps(index, column), np.float64)
            if (found := _windows(edges, column, epsilons[index], only_seen)) is None:
                reason = f"its result for column {index} hangs on how the steps before it round"
                blocker = step.refuse(reason).edges[0]
                return step.on(Data([b._replace(edge=blocker) for b in data.blocks], data.example))
            windows[offset] = found
        blocks.append(_moved(step, block, table[:, first : first + block.width], windows))
        first += block.width
    return step.on(Data(blocks, data.example))
