"""The rows for the check: the user's, and others made from them to hurt."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from onnxferry._graph import Agreement, Operator
from onnxferry._sklearn.data import Data
from onnxferry._sklearn.reading import Reading, Thresholds, Values
from onnxferry._sklearn.step import quietly
from onnxferry._sklearn.tables import MISSING, STRING, is_frame, table_like, tensor_of

Rows = list[NDArray[Any]]
"""A tensor for each block of the model's input."""

# These bound the cost of the check, whatever the size of the model.
_COLUMNS_WITH_FAULTS = 24
_ROWS_PER_FAULT = 4
_COLUMNS_ON_THRESHOLDS = 64
_STEPS_WITH_THRESHOLDS = 8
_ROWS_ON_THRESHOLDS = 128
_THRESHOLDS_PER_STEP = 8192
_ATTEMPTS = 128

# A model of this few numbers and columns can afford many more rows.
_SMALL_MODEL = 20_000
_FEW_COLUMNS = 64
_MANY_ROWS = 1024

_FEW_ROWS = 32
_OTHER_SCALES = (0, 0.01, -1, 5)
# Only for models without sums, which far from their data may cancel to nothing but rounding.
_FAR_SCALES = (100, 10_000)
_POINTS_BETWEEN = 16
_FEW_CATEGORIES = 32
_ALL_TIED = (
    "scikit-learn has no one answer for any row of the sample, as at a tie; "
    "give a sample with other rows"
)
_UNSEEN = "unseen category"
_AWKWARD_TEXT = "İstanbul'un ΟΔΟΣ Straße, naïve—CAFÉ\u00a0東京 a_1 I x² ﬁn 🙂\U0010ffff"


class Trial(NamedTuple):
    rows: Rows
    fault: str = ""
    """What is wrong with the rows, if anything is."""
    column: str = ""


class Column(NamedTuple):
    name: str
    block: int
    offset: int
    whole: bool
    """Whether it holds only whole numbers by its type."""

    def of(self, rows: Rows) -> NDArray[Any]:
        """A view, through which the rows can be changed."""
        return rows[self.block].reshape(len(rows[0]), -1)[:, self.offset]


def accepted(count: int, takes: Callable[[range], bool]) -> list[int]:
    """Bisects to find the positions that are taken. It may give up early."""
    good: list[int] = []
    waiting = [range(count)]
    for _ in range(_ATTEMPTS):
        if not waiting:
            break
        if takes(span := waiting.pop()):
            good += span
        elif len(span) > 1:
            waiting += [span[len(span) // 2 :], span[: len(span) // 2]]
    return good


def takes(estimator: Any, methods: Sequence[str], table: Any) -> bool:
    try:
        for method in methods:
            quietly(estimator, method, table)
    except Exception:  # Estimators reject input with several types of exception.
        return False
    return True


def _joined(parts: Sequence[Rows]) -> Rows:
    return [np.concatenate(tensors) for tensors in zip(*parts, strict=True)]


def _numbers(tensors: Rows) -> NDArray[np.float64]:
    """Side by side, with NaN for strings."""
    parts = [np.full(part.shape, np.nan) if part.dtype == STRING else part for part in tensors]
    return np.column_stack([part.reshape(len(part), -1) for part in parts]).astype(np.float64)


class Driver(NamedTuple):
    """An input column that alone decides a column further on, with points of the curve."""

    column: Column
    target: int
    inputs: NDArray[np.float64]
    outputs: NDArray[np.float64]
    """They rise."""


@dataclass
class RowMaker:
    estimator: Any
    methods: Sequence[str]
    graph: Reading
    source: Data
    """The model's input."""
    sample: Rows
    seed: int
    with_missing_strings: bool = True

    def __post_init__(self) -> None:
        self._random = np.random.default_rng(self.seed)

    def table(self, rows: Rows) -> Any:
        return table_like(self.source.example, rows)

    def inputs(self, rows: Rows) -> Values:
        return dict(zip(self.source.edges, rows, strict=True))

    @cached_property
    def _columns(self) -> list[Column]:
        return list(self._live_columns())

    def _live_columns(self) -> Iterator[Column]:
        graph, example = self.graph, self.source.example
        live = graph.needed_by(graph.outputs.values())
        for position, block in enumerate(self.source.blocks):
            if not {block.edge.node, graph.texts.get(block.edge, block.edge).node} & live:
                continue
            name = graph.nodes[block.edge.node].name.removesuffix("/unused")
            whole = (example.dtypes.iloc[position] if is_frame(example) else block.dtype).kind
            for offset in range(block.width):
                place = f"{name}[:, {offset}]" if block.width > 1 else f'"{name}"'
                yield Column(place, position, offset, whole in "biu" or block.dtype.kind in "biu")

    def _some(self, items: Sequence[Any], count: int) -> list[Any]:
        return [items[index] for index in sorted(self._random.permutation(len(items))[:count])]

    def _drawn(self, rows: Rows, count: int) -> Rows:
        chosen = self._random.integers(len(rows[0]), size=count)
        return [tensor[chosen] for tensor in rows]

    def _with(self, fault: str, column: Column, value: Any) -> Trial:
        rows = self._drawn(self.sample, _ROWS_PER_FAULT)
        column.of(rows)[:] = value
        return Trial(rows, fault, column.name)

    def _faults_in(self, column: Column) -> Iterator[Trial]:
        values = column.of(self.sample)
        if self.source.blocks[column.block].edge in self.graph.texts:
            texts = [text for text in values if isinstance(text, str)]
            awkward = [
                "",
                _AWKWARD_TEXT,
                " ".join(texts[:3]).upper(),
                _AWKWARD_TEXT.join(texts[:2]),
            ]
            yield self._with("unusual text", column, awkward)
        elif values.dtype == STRING and all(isinstance(value, str) for value in values):
            yield self._with("an unseen category", column, _UNSEEN)
            if self.with_missing_strings:
                yield self._with("a missing value", column, MISSING)
        elif values.dtype.kind in "iuf":
            if values.dtype.kind == "f":
                yield self._with("NaN", column, np.nan)
            seen = np.unique(values[np.isfinite(values)])
            few = len(seen) <= min(_FEW_CATEGORIES, len(values) // 2)
            if len(seen) and (few or column.whole):
                yield self._with("an unseen value", column, seen[-1:] + 1)

    @cached_property
    def _real_columns(self) -> list[Column]:
        return [c for c in self._columns if c.of(self.sample).dtype.kind == "f" and not c.whole]

    def _varied(self, count: int = _FEW_ROWS) -> Rows:
        """More rows like those of the sample."""
        rows = self._drawn(self.sample, count)
        for column in self._real_columns:
            column.of(rows)[:] *= self._random.uniform(0.5, 1.5, count)
        return rows

    def _at_other_scales(self) -> Iterator[Rows]:
        """A column that lies far from zero stays as it is."""
        seen = {column: np.nan_to_num(column.of(self.sample)) for column in self._real_columns}
        columns = [column for column, x in seen.items() if abs(x.mean()) <= 5 * x.std()]
        sums = self.graph.loosest(self.graph.outputs.values()) > Agreement.ROUNDED
        for scale in _OTHER_SCALES + (() if sums else _FAR_SCALES) if columns else ():
            rows = self._drawn(self.sample, _FEW_ROWS if scale else 1)
            for column in columns:
                column.of(rows)[:] *= scale * self._random.uniform(0.5, 1.5, len(rows[0]))
            yield rows

    def _gives_labels(self) -> bool:
        if hasattr(self.estimator, "classes_"):
            return True
        return np.asarray(quietly(self.estimator, "predict", self.source.example)).dtype.kind != "f"

    def _where_labels_change(self) -> Rows:
        """Rows on both sides of a border between classes, where a wrong weight changes a label."""
        starts, ends = self._drawn(self.sample, _FEW_ROWS), self._drawn(self.sample, _FEW_ROWS)
        shares = np.tile(np.linspace(0, 1, _POINTS_BETWEEN), _FEW_ROWS)
        for _ in range(3):
            rows, far = ([x.repeat(_POINTS_BETWEEN, 0) for x in side] for side in (starts, ends))
            for column in self._real_columns:
                column.of(rows)[:] += shares * (column.of(far) - column.of(rows))
            labels = tensor_of(quietly(self.estimator, "predict", self.table(rows)))
            lines = labels.reshape(_FEW_ROWS, _POINTS_BETWEEN, -1)
            before = (lines[:, 1:] != lines[:, :-1]).any(axis=2).argmax(axis=1)
            before += _POINTS_BETWEEN * np.arange(_FEW_ROWS)
            starts, ends = ([x[before + side] for x in rows] for side in (0, 1))
        return _joined([starts, ends])

    def _at(self, data: Data, rows: Rows) -> Rows:
        values = self.graph.evaluate(self.inputs(rows), data.edges)
        return [values[edge] for edge in data.edges]

    def _drivers(self, jumps: Thresholds, rows: Rows) -> Iterator[Driver]:
        targets = np.array(self._some(np.unique(jumps.columns).tolist(), 1024), int)
        reached = _numbers(self._at(jumps.data, rows))[:, targets]
        numeric = [column for column in self._columns if column.of(rows).dtype.kind in "iuf"]
        for column in self._some(numeric, _COLUMNS_ON_THRESHOLDS):
            inputs = column.of(rows).astype(np.float64)
            order = np.argsort(inputs)[: np.count_nonzero(~np.isnan(inputs))]
            changes = np.diff(reached[order], axis=0)
            monotonic = (changes >= 0).all(axis=0) | (changes <= 0).all(axis=0)
            strength = monotonic * np.count_nonzero(changes, axis=0)
            if strength.any():
                best = strength.argmax()
                outputs, first = np.unique(reached[order, best], return_index=True)
                # Points that are far apart give slopes that rounding does not disturb.
                knots = np.unique(np.linspace(0, len(outputs) - 1, 16).astype(int))
                yield Driver(column, targets[best], inputs[order][first][knots], outputs[knots])

    def _on_thresholds(self, jumps: Thresholds, base: Rows, count: int) -> Rows:
        """Puts all columns of each row on thresholds, since a row meets few of a deep tree's."""
        rows = self._drawn(base, count)
        precision = np.float32 if jumps.data.dtype == np.float32 else np.float64
        aims = []
        for driver in self._drivers(jumps, base):
            wanted = self._random.choice(jumps.values[jumps.columns == driver.target], count)
            sides = self._random.integers(-1, 2, count)
            beyond = np.where(sides == 0, wanted, np.copysign(np.inf, sides))
            wanted = np.nextafter(wanted.astype(precision), beyond.astype(precision))
            left = np.clip(np.searchsorted(driver.outputs, wanted), 1, len(driver.outputs) - 1) - 1
            slopes = (np.diff(driver.inputs) / np.diff(driver.outputs))[left]
            guess = driver.inputs[left] + (wanted - driver.outputs[left]) * slopes
            if driver.column.whole:
                driver.column.of(rows)[:] = np.round(guess + 0.51 * sides)
            else:
                driver.column.of(rows)[:] = guess
                aims.append((driver, wanted, slopes))
        for _ in range(3):  # Newton's method, through the steps in between.
            reached = _numbers(self._at(jumps.data, rows))
            for driver, wanted, slopes in aims:
                miss = np.nan_to_num(wanted - reached[:, driver.target], posinf=0, neginf=0)
                driver.column.of(rows)[:] += miss * slopes
        return rows

    def _thresholds(self) -> list[Thresholds]:
        """Some of the finite ones, for each table that has any."""
        by_table: dict[Any, list[Thresholds]] = {}
        for jumps in self.graph.thresholds:
            if len(jumps.values) and not self.graph.is_blocked(jumps.data.edges):
                by_table.setdefault(tuple(jumps.data.edges), []).append(jumps)
        merged = []
        for group in self._some(list(by_table.values()), _STEPS_WITH_THRESHOLDS):
            columns, values = [], []
            for jumps in group:
                count = _THRESHOLDS_PER_STEP // len(group) + 1
                chosen = self._random.integers(len(jumps.values), size=count)
                chosen = chosen[np.abs(jumps.values[chosen]) < np.finfo(np.float32).max]
                columns.append(jumps.columns[chosen])
                values.append(jumps.values[chosen].astype(np.float64))
            merged.append(Thresholds(group[0].data, *map(np.concatenate, (columns, values))))
        return merged

    @cached_property
    def ordinary(self) -> Rows:
        """The sample, with more rows like it if it has too few."""
        if np.sum(~self._tied(self.sample)) < _FEW_ROWS and self._takes(varied := self._varied()):
            return _joined([self.sample, varied])
        return self.sample

    def _is_small(self) -> bool:
        operators = (node for node in self.graph.nodes if isinstance(node, Operator))
        numbers = sum(np.size(value) for node in operators for value in node.attributes.values())
        return numbers < _SMALL_MODEL and len(self._columns) <= _FEW_COLUMNS

    def _trials(self) -> Iterator[Trial]:
        small = self._is_small()
        if small and self._real_columns:
            yield Trial(self._varied(_MANY_ROWS // 2))
            yield from map(Trial, self._at_other_scales())
            if "predict" in self.methods and self._gives_labels():
                with suppress(ValueError):  # A step takes only some values, as an encoder does.
                    yield Trial(self._where_labels_change())
        steps = self._thresholds()
        for jumps in steps:
            try:
                count = max((_MANY_ROWS if small else _ROWS_ON_THRESHOLDS) // len(steps), _FEW_ROWS)
                yield Trial(self._on_thresholds(jumps, self.ordinary, count))
            except ValueError:  # A step in between takes only some values, as an encoder does.
                continue
        for column in self._some(self._columns, _COLUMNS_WITH_FAULTS):
            yield from self._faults_in(column)

    def _tied(self, rows: Rows) -> NDArray[np.bool_]:
        tied = np.zeros(len(rows[0]), bool)
        for step, find in self.graph.ties:
            if not self.graph.is_blocked(step.data.edges):
                tied |= find(table_like(step.data.example, self._at(step.data, rows)))
        return tied

    def _takes(self, *parts: Rows) -> bool:
        return takes(self.estimator, self.methods, self.table(_joined(parts)))

    def make(self) -> tuple[Rows, list[Trial]]:
        """The rows to compare on, and those that the estimator rejects."""
        by_fault: dict[str, list[Trial]] = {}
        for trial in self._trials():
            by_fault.setdefault(trial.fault, []).append(trial)
        taken, rejected = [self.ordinary], []
        # An estimator that takes a fault in one column mostly takes it in all.
        for trials in by_fault.values():
            takes_all = len(trials) > 1 and self._takes(*(trial.rows for trial in trials))
            for trial in trials:
                if takes_all or self._takes(trial.rows):
                    taken.append(trial.rows)
                elif trial.fault:
                    rejected.append(trial)
        rows = _joined(taken)
        tied = self._tied(rows)
        if tied.all():
            self.graph.block_outputs(self.graph.ties[-1].step, _ALL_TIED)
        elif tied.any():
            self.graph.notes.append(
                f"The check leaves out {tied.sum()} of {len(tied)} rows, for which scikit-learn "
                "has no one answer, as at a tie."
            )
            rows = [tensor[~tied] for tensor in rows]
        return rows, rejected
