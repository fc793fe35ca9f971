"""What a reader is given, and the table of readers."""

from __future__ import annotations

import copy
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from onnxferry._graph import Agreement, Graph, Operator, attribute
from onnxferry._sklearn.data import Data, dense


@dataclass(frozen=True)
class Step:
    """One method of one estimator, applied to data in the graph."""

    graph: Graph
    path: str
    estimator: Any
    method: str
    data: Data

    def call(self, table: Any) -> Any:
        # With copy=False, an estimator writes into its input.
        return getattr(self.estimator, self.method)(copy.copy(table))

    def apply(self, op: str, agreement: Agreement, **attributes: Any) -> Data:
        """Adds the C++ operator that computes this step, to be compared with the estimator."""
        matrix = self.data.as_matrix(self.graph, self.path)
        node = Operator(
            self.path,
            op,
            matrix.blocks,
            {name: attribute(value) for name, value in attributes.items()},
            lambda array: [dense(self.call(matrix.contain(array)))],
            agreement,
        )
        return Data([self.graph.add(node)], self.call(self.data.example))

    def refuse(self, reason: str) -> Data:
        """Reading goes on, so that every reason is reported at once."""
        name = type(self.estimator).__name__
        node = Operator(
            self.path, name, self.data.blocks, {"refused": reason}, lambda *_: [], Agreement.EXACT
        )
        return Data([self.graph.add(node)], self.data.example)

    def read(self) -> Data:
        actual = type(self.estimator)
        known = next((base for base in actual.__mro__ if _reader_of(base)), None)
        if known is None:
            return self.refuse(f"{actual.__name__} has no translator")
        if getattr(actual, self.method) is not getattr(known, self.method):
            return self.refuse(f"{actual.__name__} overrides {known.__name__}.{self.method}")
        return _READERS[known.__name__](self)


Reader = Callable[[Step], Data]
_READERS: dict[str, Reader] = {}


def _reader_of(estimator_class: type) -> Reader | None:
    own = estimator_class.__module__.startswith("sklearn.")
    return _READERS.get(estimator_class.__name__) if own else None


def reads(*class_names: str) -> Callable[[Reader], Reader]:
    """Classes go by name, so that reading a model imports no more of scikit-learn than it uses."""

    def register(reader: Reader) -> Reader:
        _READERS.update(dict.fromkeys(class_names, reader))
        return reader

    return register
