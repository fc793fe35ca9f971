"""Fits an estimator to the inputs and outputs of an existing file, which any exporter wrote."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from onnxferry import _native, _runtime
from onnxferry._errors import BadInputError, UnsupportedError
from onnxferry._graph import Agreement, Edge, Graph, Input, Operator
from onnxferry._options import StrPath, native_options
from onnxferry._sklearn.feeds import Feed, Feeder
from onnxferry._sklearn.reading import Reading
from onnxferry._sklearn.step import quietly
from onnxferry._sklearn.tables import STRING, dense, dtype_of, is_frame, take, tensor_of

# A file that sums probabilities in float32 may prefer either of two classes that are this close.
_TIE = 1e-5


class Value(NamedTuple):
    name: str
    dtype: str
    sizes: list[int]
    """A free size is -1."""

    @property
    def numpy_dtype(self) -> np.dtype[Any]:
        return STRING if self.dtype == "string" else np.dtype(self.dtype)


def _identifier(name: Any) -> str:
    return re.sub(r"\W+", "_", str(name)).strip("_")


@dataclass(frozen=True)
class OnnxFile:
    path: StrPath
    inputs: list[Value]
    outputs: list[Value]
    is_ours: bool

    @classmethod
    def read(cls, path: StrPath) -> OnnxFile:
        inputs, outputs, metadata = _native.signature(path)
        options = json.loads(metadata.get("onnxferry.options", "{}"))
        before = {new: old for old, new in options.get("boundary", {}).get("renames", {}).items()}
        taken, given = (
            [Value(before.get(name, name), dtype, sizes) for name, dtype, sizes in values]
            for values in (inputs, outputs)
        )
        return cls(path, taken, given, "input_schema" in metadata)

    def run(self, feeds: dict[str, NDArray[Any]]) -> list[NDArray[Any]]:
        """In ONNX Runtime, if our evaluator lacks an operator."""
        try:
            return list(_native.run(self.path, native_options({"sample": feeds})).values())
        except UnsupportedError as refusal:
            path = Path(self.path).absolute()
            try:
                return _runtime.load(path.read_bytes(), path.parent)(feeds)
            except Exception as error:  # It is not installed, or one of its own exceptions.
                raise UnsupportedError(f"{refusal}; ONNX Runtime fails too: {error}") from error

    def _columns(self, table: Any) -> list[int | None]:
        """For each input, the column that feeds it, or None for the whole table."""
        labels = list(table.columns) if is_frame(table) else []
        for spell in (str, _identifier):
            names = [spell(label) for label in labels]
            if all(spell(value.name) in names for value in self.inputs):
                return [names.index(spell(value.name)) for value in self.inputs]
        if len(self.inputs) == 1:
            return [None]
        if table.shape[1:] == (len(self.inputs),):
            return list(range(len(self.inputs)))
        raise BadInputError(
            f"{self.path} takes {[value.name for value in self.inputs]}, which are not columns of "
            "the sample; is the file from this model?"
        )

    def converted(self, table: Any) -> Any:
        """With numbers of the float type that the file takes, so that both sides get the same."""
        if self.is_ours and not is_frame(table) and len(self.inputs) > 1:
            return table
        for value, column in zip(self.inputs, self._columns(table), strict=True):
            given = dtype_of(take(table, columns=column))
            if value.numpy_dtype.kind != "f" or given == STRING:
                continue
            if column is None or not is_frame(table):
                table = table.astype(value.dtype) if dtype_of(table) != STRING else table
            elif given != value.numpy_dtype:
                table = table.astype({table.columns[column]: value.dtype})
        return table

    def feeder(self, table: Any) -> Feeder:
        feeds = {}
        for value, column in zip(self.inputs, self._columns(table), strict=True):
            label = table.columns[column] if column is not None and is_frame(table) else None
            feeds[value.name] = Feed(
                column, label, value.numpy_dtype, as_vector=len(value.sizes) != 2
            )
        return Feeder(feeds)


def _results(estimator: Any, method: str, table: Any) -> NDArray[Any]:
    result = quietly(estimator, method, table)
    return tensor_of(np.stack(result, axis=1) if isinstance(result, list | tuple) else result)


def _in_form_of(given: NDArray[Any], result: NDArray[Any]) -> NDArray[Any]:
    """Exporters differ in rank and in precision, and some give two classes a margin each."""
    if result.ndim == 1 and result.dtype.kind == "f" and given.shape[1:] == (2,):
        result = np.column_stack([-result, result])
    if result[:1].size == given[:1].size:
        result = result.reshape(-1, *given.shape[1:])
    if STRING in (given.dtype, result.dtype):
        return result
    converted = result.astype(given.dtype)
    return converted if given.dtype.kind == "f" or (converted == result).all() else result


def _methods_of(file: OnnxFile, offered: Sequence[str], chosen: Sequence[str]) -> list[str]:
    """The method that each output stands for: by its name, or else in the usual order."""
    names = [value.name for value in file.outputs]
    if chosen and len(chosen) != len(names):
        raise BadInputError(f"{file.path} gives {names}; name one method for each")
    rest = iter(method for method in chosen or offered if chosen or method not in names)
    methods = [name if name in offered and not chosen else next(rest, None) for name in names]
    if None in methods:
        raise BadInputError(f"{file.path} gives {names}, but the model has only {list(offered)}")
    return [method for method in methods if method]


def _decides_exactly(reading: Reading) -> bool:
    """Whether the model has thresholds, and nothing is rounded on the way to them."""
    edges = [edge for jumps in reading.thresholds for edge in jumps.data.edges]
    return bool(edges) and not reading.is_rounded(edges)


def without_ties(estimator: Any, table: Any) -> Any:
    if not hasattr(estimator, "predict_proba"):
        return table
    probabilities = quietly(estimator, "predict_proba", table)
    if isinstance(probabilities, list) or probabilities.shape[1] < 2:
        return table
    best = np.sort(dense(probabilities), axis=1)[:, -2:]
    clear = best[:, 1] - best[:, 0] > _TIE
    return take(table, np.flatnonzero(clear)) if clear.any() else table


def as_one_node(
    estimator: Any,
    reading: Reading,
    file: OnnxFile,
    table: Any,
    offered: Sequence[str],
    chosen: Sequence[str],
) -> Graph:
    """The estimator as a graph with the file's inputs and outputs, for the rows of `table`."""
    feeder = file.feeder(table)
    methods = _methods_of(file, offered, chosen)
    examples = file.run(feeder(take(table, [0])))
    reading.notes += [
        f'Output "{value.name}" is compared with {method}.'
        for value, method in zip(file.outputs, methods, strict=True)
        if value.name != method
    ]

    def reference(*arrays: NDArray[Any]) -> list[NDArray[Any]]:
        rows = feeder.fed_with(table, arrays)
        results = [_results(estimator, method, rows) for method in methods]
        return list(map(_in_form_of, examples, results))

    graph = Graph()
    inputs = [graph.add(Input(value.name, value.dtype, [])) for value in file.inputs]
    # The graph is never written, so its operator need only give the right types.
    types = {f"row{index}": example for index, example in enumerate(examples)}
    node = Operator(
        type(estimator).__name__, "repeated", inputs, types, reference, Agreement.SUMMED
    )
    node.branches_exactly = _decides_exactly(reading)
    position = graph.add(node).node
    graph.outputs = {value.name: Edge(position, i) for i, value in enumerate(file.outputs)}
    return graph
