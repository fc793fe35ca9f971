"""What a reader is given, and the table of readers."""

from __future__ import annotations

import copy
import importlib
import inspect
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from onnxferry._graph import Agreement, Edge, Graph, Input, Operator, attribute
from onnxferry._operators import estimator_translator
from onnxferry._sklearn.data import Block, Data, tensors_of
from onnxferry._sklearn.reading import Application, Reading, Thresholds, Ties, dtype_name
from onnxferry._sklearn.tables import (
    STRING,
    decode_texts,
    dense,
    dtype_of,
    is_frame,
    table_like,
    tensor_of,
)

# Few readers can run a step backwards. Those that can are registered with this ending.
_REVERSED = {"inverse_transform": ".inverse_transform"}
_BRANCHING_CONTAINERS = ("ColumnTransformer", "FeatureUnion")


def release(library: str = "sklearn") -> tuple[int, ...]:
    """Such as (1, 9)."""
    return tuple(map(int, importlib.import_module(library).__version__.split(".")[:2]))


def quietly(estimator: Any, method: str, table: Any) -> Any:
    with warnings.catch_warnings(action="ignore"):  # They would be about rows that we made up.
        # With copy=False, an estimator writes into its input.
        return getattr(estimator, method)(copy.deepcopy(table))


def _attributes(values: dict[str, Any]) -> dict[str, Any]:
    def encoded(value: Any) -> Any:
        holds_objects = isinstance(value, np.ndarray) and value.dtype == STRING
        return tensor_of(value) if holds_objects else value

    return {name: attribute(encoded(value)) for name, value in values.items()}


@dataclass(frozen=True)
class Step:
    """One method of one estimator, applied to data in the graph."""

    graph: Reading
    path: str
    estimator: Any
    method: str
    data: Data

    def call(self, table: Any) -> Any:
        if table is self.data.example:
            return self.result
        return quietly(self.estimator, self.method, table)

    @property
    def _application(self) -> Application:
        return Application(self.path, self.estimator, self.method, self.data)

    @cached_property
    def result(self) -> Any:
        """On the example."""
        return quietly(self.estimator, self.method, self.data.example)

    @property
    def result_dtype(self) -> str:
        return dtype_name(dense(self.result).dtype)

    def _add(
        self,
        node: Operator,
        table_of: Callable[[Sequence[Any]], Any],
        operands: Sequence[Block] = (),
    ) -> Data:
        """The node's reference is the live estimator, on the table that its inputs stand for."""
        result = Data.of_node(self.graph.add(node).node, self.result)
        node.reference = lambda *arrays: tensors_of(self.call(table_of(arrays)), result.blocks)
        rounds = node.agreement > Agreement.DISCRETE
        self.graph.pass_on_rounding(operands or self.data.blocks, result, rounds)
        return result

    def _node(
        self, op: str, inputs: Sequence[Edge], agreement: Agreement, attributes: dict[str, Any]
    ) -> Operator:
        return Operator(self.path, op, inputs, _attributes(attributes), lambda *_: [], agreement)

    def _table(self, arrays: Sequence[Any]) -> Any:
        """The example itself where it is equal, since its result is known."""
        example, table = self.data.example, table_like(self.data.example, arrays)
        return example if type(table) is np.ndarray and np.array_equal(table, example) else table

    def apply(self, op: str, agreement: Agreement, /, **attributes: Any) -> Data:
        """Adds the C++ operator that computes this step from the data as one matrix.

        It returns one value, or one for each item of a tuple or list. A table that has both strings
        and numbers is returned as one vector for each column.
        """
        if len({block.dtype == STRING for block in self.data.blocks}) > 1:
            self.call(self.data.example)  # Its own error names the cell that is no number.
            return self.refuse("it is given both strings and numbers; split the columns by kind")
        inputs = self.graph.as_matrix(self.data).edges
        return self.measured(self._add(self._node(op, inputs, agreement, attributes), self._table))

    def measured(self, result: Data) -> Data:
        """Has scikit-learn's own rounding error in this step's result measured."""
        matrix = self.graph.as_matrix(self.data)
        self.graph.applications[result.node] = self._application._replace(data=matrix)
        return result

    def apply_to_columns(self, op: str, agreement: Agreement, /, **attributes: Any) -> Data:
        """As `apply`, with one operand for each column, of the types in `data.column_dtypes`."""
        inputs = self.graph.split(self.data).edges
        return self._add(self._node(op, inputs, agreement, attributes), self._table)

    def apply_to_text(self, op: str, agreement: Agreement, /, **attributes: Any) -> Data:
        """As `apply`, with a vector of strings as rows of padded UTF-8."""
        text = self.graph.as_text(self.data.edges[0]) if self.data.example.ndim == 1 else None
        if text is None:
            return self.refuse("its text must be an input of the model, not another step's result")
        node = self._node(op, [text], agreement, attributes)
        return self._add(node, lambda arrays: self._table([decode_texts(arrays[0])]))

    def combine(
        self, op: str, agreement: Agreement, operands: Sequence[Data], /, **attributes: Any
    ) -> Data:
        """As `apply`, but the operator takes the blocks of `operands`, such as members' results."""
        blocks = [block for operand in operands for block in operand.blocks]
        if any(operand.example is None for operand in operands):
            return Data(blocks, None)
        witnesses, table_of = self.graph.witnesses(self.data, [block.edge for block in blocks])
        node = self._node("combine", [b.edge for b in blocks] + witnesses, agreement, {})
        result = self._add(node, lambda arrays: table_of(arrays[len(blocks) :]), blocks)

        body = Graph()
        inputs = [body.add(Input("", dtype_name(block.dtype), [])) for block in blocks]
        inner = body.add(self._node(op, inputs, agreement, attributes))
        body.outputs = {str(i): Edge(inner.node, i) for i in range(len(result.blocks))}
        node.subgraphs = [body]
        return result

    def keep(self, columns: Sequence[int]) -> Data:
        """The result of a step that only selects columns, of whatever types."""
        kept = self.graph.select(self.data, [int(column) for column in columns])
        return self.gather([kept])

    def gather(self, parts: Sequence[Data]) -> Data:
        """The result of a step that puts tables side by side."""
        blocks = [block for part in parts for block in part.blocks]
        if any(part.example is None for part in parts):
            return Data(blocks, None)
        data = Data(blocks, self.result)
        if not blocks:
            return self.refuse("it gives no columns")
        if is_frame(data.example) or isinstance(data.example, list):
            return data
        if data.example.dtype.kind in "OU":
            return self.graph.as_objects(data)
        return self.graph.as_matrix(data, dtype_of(data.example))

    def stacked(self, parts: Sequence[Data], dtype: DTypeLike | None = None) -> Data:
        """Numbers side by side in one dense matrix."""
        blocks = [block for part in parts for block in part.blocks]
        if any(part.example is None for part in parts):
            return Data(blocks, None)
        matrix = np.asarray(np.column_stack([dense(part.example) for part in parts]), dtype)
        return self.graph.as_matrix(Data(blocks, matrix), matrix.dtype)

    def validated(self) -> Data:
        """The data as the array of numbers that scikit-learn's validation makes of it."""
        from sklearn.utils import check_array

        array = check_array(self.data.example, accept_sparse=True, ensure_all_finite=False)
        return self.graph.as_matrix(Data(self.data.blocks, array), array.dtype)

    def member(self, name: str, estimator: Any, method: str, data: Data | None = None) -> Data:
        """Reads a method of an estimator inside this one, by default on the same data."""
        return Step(self.graph, f"{self.path}/{name}", estimator, method, data or self.data).read()

    def own(self, method: str) -> Data:
        """Reads another method of this estimator."""
        return replace(self, method=method).read()

    def note(self, sentence: str) -> None:
        if (note := f"{self.path}: {sentence}") not in self.graph.notes:
            self.graph.notes.append(note)

    def jumps_at(self, columns: ArrayLike, values: ArrayLike) -> None:
        """Has the check try each side of these thresholds. The two broadcast; it picks a few."""
        self.graph.branching.add(self.path)
        places, numbers = np.broadcast_arrays(columns, values)
        self.graph.thresholds.append(Thresholds(self.data, places.ravel(), numbers.ravel()))

    def ties_where(self, find: Callable[[Any], NDArray[np.bool_]]) -> None:
        """Has the check leave out the rows of a table for which scikit-learn has no one answer."""
        self.graph.ties.append(Ties(self._application, find))

    def refuse(self, reason: str) -> Data:
        """Reading goes on, so that every reason is reported at once."""
        key = (self.path, reason, *self.data.edges)  # Each method may find the same.
        if key not in self.graph.refusals:
            self.graph.refusals[key] = self.graph.blocker(
                self._application, reason, self.data.edges
            )
        edge = self.graph.refusals[key]
        try:
            return Data.of_node(edge.node, self.result)
        except Exception:  # Whatever an unknown or unfitted estimator raises.
            return Data([Block(edge, STRING)], None)

    def read(self) -> Data:
        key = (id(self.estimator), self.method, type(self.data.example), *self.data.edges)
        if key not in self.graph.results:
            self.graph.results[key] = (self.estimator, self._read())
        return self.graph.results[key][1]

    def _read(self) -> Data:
        actual = type(self.estimator)
        for operator in self.graph.operators:
            if operator.name is actual:
                op = f"{operator.op} {len(self.graph.translators) + 1}"
                translate = estimator_translator(operator, self.estimator, self.method)
                self.graph.translators[op] = translate
                return self.data if self.data.example is None else self.apply(op, operator.level)
        known = next((base for base in actual.__mro__ if _reader_of(base)), None)
        if known is None:
            return self.refuse(f"{actual.__name__} has no translator; you can register one")
        if overridden := _overridden(self.estimator, known, self.method):
            return self.refuse(f"{actual.__name__} overrides {known.__name__}.{overridden}")
        reader = _READERS.get(known.__name__ + _REVERSED.get(self.method, ""))
        if reader is None:
            return self.refuse(f"{actual.__name__}.{self.method} has no translator")
        if getattr(self.estimator, "_sklearn_output_config", {}).get("transform") == "polars":
            return self.refuse('it gives Polars frames; call set_output(transform="pandas")')
        # Containers are read in any case, to find what else is wrong with their steps.
        if known.__name__ != "Pipeline":
            if not _is_fitted(self.estimator):
                return self.refuse(f"{actual.__name__} is not fitted")
            if self.data.example is None and known.__name__ not in _BRANCHING_CONTAINERS:
                return self.data
        return reader(self)

    def on(self, data: Data) -> Step:
        return replace(self, data=data)


def _is_fitted(estimator: Any) -> bool:
    from sklearn.exceptions import NotFittedError
    from sklearn.utils.validation import check_is_fitted

    try:
        check_is_fitted(estimator)
    except NotFittedError:
        return False
    return True


def _acts_in_inference(name: str) -> bool:
    harmless = (
        "__",
        "_abc_",
        "fit",
        "_fit",
        "partial_fit",
        "set_",
        "get_",
        "_parameter_",
        "_sklearn_",
    )
    return not name.startswith(harmless) and name != "score"


def _overridden(estimator: Any, known: type, method: str) -> str | None:
    """The first method or helper of `known` for which the estimator has code of its own."""
    actual = type(estimator)
    own = [vars(base) for base in actual.__mro__ if base not in known.__mro__]
    for name in (method, *(name for members in own for name in members), *vars(estimator)):
        inherited = inspect.getattr_static(known, name, None)
        is_code = callable(inherited) or hasattr(inherited, "__get__")
        if is_code and _acts_in_inference(name):
            found = inspect.getattr_static(estimator, name)
            if found is not inherited and (callable(found) or hasattr(found, "__get__")):
                return name
    return None


Reader = Callable[[Step], Data]
_READERS: dict[str, Reader] = {}


def _reader_of(estimator_class: type) -> Reader | None:
    module = estimator_class.__module__
    own = module.startswith("sklearn.") or module == "imblearn.pipeline"
    return _READERS.get(estimator_class.__name__) if own else None


def reads(*class_names: str) -> Callable[[Reader], Reader]:
    """Classes go by name, so that reading a model imports no more of scikit-learn than it uses."""

    def register(reader: Reader) -> Reader:
        _READERS.update(dict.fromkeys(class_names, reader))
        return reader

    return register
