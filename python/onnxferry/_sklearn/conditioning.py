"""Refuses the steps whose results are partly rounding error in scikit-learn itself.

Where large terms cancel, the last digits hang on the order of a sum, and so on the BLAS, the
processor and the size of the batch. No file can repeat them. Each step's error is measured on
scikit-learn alone, and is carried through the steps that follow, which may magnify it.
"""

from __future__ import annotations

import copy
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from onnxferry._graph import Agreement, Edge, Operator
from onnxferry._sklearn.data import parts_of
from onnxferry._sklearn.reading import Application, Reading, Values
from onnxferry._sklearn.step import quietly
from onnxferry._sklearn.tables import STRING, dense

# Well inside the promised 1e-4 and 1e-9, since the file rounds too and other rows fare worse.
MOST_ERROR = {"float32": 3e-5, "float64": 1e-10}
_ROWS = 64
# Shares of the way between two rows that change every rounding, and little else.
_NUDGE_IN_FLOAT32 = 2.0**-10
_NUDGE_IN_FLOAT64 = 2.0**-36

_Measured = list[tuple[NDArray[Any], NDArray[np.float64]]]
"""Each result of a step, with its errors."""


class _Error(NamedTuple):
    """One draw of the rounding errors in a tensor."""

    values: NDArray[np.float64]
    precision: str
    """The coarsest type that has added to them."""


def _finite(values: NDArray[Any]) -> NDArray[np.float64]:
    return np.where(np.isfinite(values), values, 0).astype(np.float64)


def _results(step: Application, rows: NDArray[Any]) -> list[NDArray[Any]]:
    return [dense(part) for part in parts_of(quietly(step.estimator, step.method, rows))]


def _results_in_float64(step: Application, rows: NDArray[Any]) -> list[NDArray[Any]]:
    try:
        return _results(step, rows)
    except (ValueError, TypeError):  # Some, such as KMeans, take only the type of their own arrays.
        wide = copy.copy(step.estimator)
        for name, value in getattr(wide, "__dict__", {}).items():
            if getattr(value, "dtype", None) == np.float32:
                vars(wide)[name] = value.astype(np.float64)
        return _results(step._replace(estimator=wide), rows)


def _difference(result: NDArray[Any], others: Sequence[NDArray[Any]]) -> NDArray[np.float64]:
    """From the mean of the others. A label that is another counts as 1."""
    if result.dtype.kind != "f":
        return np.asarray(result != others[0], np.float64)
    return _finite(np.mean([result.astype(np.float64) - other for other in others], axis=0))


def _share(error: NDArray[np.float64], result: NDArray[Any], precision: str) -> float:
    """In the second worst row, since one may lie on a jump by chance."""
    if result.dtype.kind == "f" and (sizes := abs(_finite(result))).any():
        median, high = np.quantile(sizes[sizes > 0], [0.5, 0.9])
        # The check also keeps it near the median, which in float32 would refuse confident models.
        typical = high if precision == "float32" else min(high, 16 * median)
        error = error / (sizes + max(typical, np.finfo(result.dtype).tiny ** 0.8))
    return float(np.sort(abs(error).reshape(_ROWS, -1).max(axis=1))[-2])


def _reason(share: float, result: NDArray[Any], precision: str) -> str:
    effect = f"result by {share:.0e} of its size" if result.dtype.kind == "f" else "labels"
    remedy = "fit and export in float64" if precision == "float32" else "regularise the model"
    return (
        f"rounding alone changes scikit-learn's own {effect}, so no file can repeat it; "
        f"scale the features or {remedy}, or pass --no-check to accept that"
    )


def _errors_in_float64(
    step: Application, rows: NDArray[Any], way: NDArray[Any], inherited: NDArray[Any]
) -> _Measured:
    """Against the mean of a point on either side."""
    centre = rows + inherited
    nudge = _finite((centre + _NUDGE_IN_FLOAT64 * way) - centre)  # So that both sides are exact.
    results, *sides = (_results(step, x) for x in (rows, centre + nudge, centre - nudge))
    return [(own, _difference(own, rest)) for own, *rest in zip(results, *sides, strict=True)]


def _errors_in_float32(
    step: Application, rows: NDArray[Any], way: NDArray[Any], inherited: NDArray[Any]
) -> _Measured:
    """Against float64."""

    def at(points: NDArray[Any], shift: Any) -> _Measured:
        exact = _results_in_float64(step, points.astype(np.float64) + shift)
        pairs = zip(_results(step, points), exact, strict=True)
        return [(own, _difference(own, [other])) for own, other in pairs]

    first = at(rows, inherited)
    if all(_share(error, result, "float32") <= MOST_ERROR["float32"] for result, error in first):
        return first
    # What is the same a few floats away, such as an underflow, is no noise: the file repeats it.
    least = np.sign(way) * abs(np.spacing(_finite(rows).astype(np.float32)))
    second = at((rows + least + _NUDGE_IN_FLOAT32 * way).astype(np.float32), 0)
    return [
        (result, (error - other) * (result != moved))
        for (result, error), (moved, other) in zip(first, second, strict=True)
    ]


@dataclass
class _Walk:
    graph: Reading
    values: Values
    moves: NDArray[np.float64]
    """How far each row moves towards another, since a fitted row is a special case."""
    errors: dict[Edge, _Error] = field(default_factory=dict)

    def _error_at(self, edge: Edge) -> _Error:
        return self.errors.get(edge, _Error(np.zeros(self.values[edge].shape), "float64"))

    def arrange(self, index: int, node: Operator) -> None:
        if self.values[Edge(index)].dtype.kind == "f":
            parts, precisions = zip(*map(self._error_at, node.inputs), strict=True)
            self.errors[Edge(index)] = _Error(node.reference(*parts)[0], min(precisions))

    def _measure(self, step: Application, rounds: bool) -> Iterator[tuple[NDArray[Any], _Error]]:
        (edge,) = step.data.edges
        start, inherited = self.values[edge].astype(np.float64), self._error_at(edge)
        way = _finite(np.roll(start, 1, axis=0) - start)
        rows = start + (way.T * self.moves).T
        if narrow := rounds and step.data.dtype == np.float32:
            rows = rows.astype(np.float32)
        measure = _errors_in_float32 if narrow else _errors_in_float64
        tied = [find(rows) for own, find in self.graph.ties if own.path == step.path]
        untied = ~np.any([np.zeros(_ROWS, bool), *tied], axis=0)
        for result, error in measure(step, rows, way, inherited.values):
            precision = "float32" if narrow or result.dtype == np.float32 else inherited.precision
            yield result, _Error((error.T * untied).T, precision)

    def apply(self, index: int, rounds: bool) -> None:
        step = self.graph.applications[index]
        try:
            with warnings.catch_warnings(action="ignore"):
                measured = list(self._measure(step, rounds))
        except (ValueError, TypeError):  # It takes only some rows, as a search by radius does.
            return
        for output, (result, error) in enumerate(measured):
            is_float = result.dtype.kind == "f"
            if not error.values.any() or not (is_float or step.method == "predict"):
                continue
            share = _share(error.values, result, error.precision)
            if share > MOST_ERROR[error.precision]:
                self.graph.block_outputs(step, _reason(share, result, error.precision))
            elif is_float:
                self.errors[Edge(index, output)] = error


def _is_smooth(graph: Reading, index: int) -> bool:
    """Whether it rounds, or follows a step that does, and takes no branches."""
    node = cast(Operator, graph.nodes[index])
    jumps = node.branches_exactly or node.agreement == Agreement.DISCRETE
    takes_numbers = graph.applications[index].data.dtype != STRING
    return takes_numbers and not jumps and graph.is_rounded([Edge(index)])


def refuse_ill_conditioned(graph: Reading, inputs: Values, seed: int) -> None:
    live = graph.needed_by(graph.outputs.values())
    steps = {index for index in graph.applications if index in live and _is_smooth(graph, index)}
    operands = [graph.applications[index].data.edges[0] for index in steps]
    random = np.random.default_rng(seed)
    chosen = np.resize(random.permutation(len(next(iter(inputs.values())))), _ROWS)
    values = graph.evaluate({edge: rows[chosen] for edge, rows in inputs.items()}, operands)
    walk = _Walk(graph, values, random.uniform(0.1, 0.5, _ROWS))
    for index in sorted(graph.needed_by(operands) | steps):
        if isinstance(node := graph.nodes[index], Operator):
            inherits = any(edge in walk.errors for edge in node.inputs)
            rounds = node.agreement > Agreement.DISCRETE
            if index in steps and (inherits or rounds):
                walk.apply(index, rounds)
            elif inherits and graph.arranges(index):
                walk.arrange(index, node)
