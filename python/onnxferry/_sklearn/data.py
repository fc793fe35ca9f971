"""The data that flows between the steps of an estimator."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from onnxferry._graph import Agreement, Edge, Graph, Operator


def is_frame(table: Any) -> bool:
    return hasattr(table, "columns")


def dense(table: Any) -> NDArray[Any]:
    return np.asarray(table.toarray() if hasattr(table, "toarray") else table)


@dataclass(frozen=True)
class Data:
    """A table in the graph, as blocks side by side: each one column, or a matrix of them."""

    blocks: Sequence[Edge]
    example: Any
    """What scikit-learn has here for the sample. It tells the container, the names and the type."""

    def as_matrix(self, graph: Graph, name: str) -> Data:
        """One block, of the type that NumPy gives the whole table."""
        if len(self.blocks) == 1 and not is_frame(self.example):
            return self
        dtype = dense(self.example).dtype
        node = Operator(
            f"{name}/matrix",
            "matrix",
            self.blocks,
            {"dtype": dtype.name},
            lambda *blocks: [np.column_stack([block.astype(dtype) for block in blocks])],
            Agreement.EXACT,
        )
        return Data([graph.add(node)], self.example)

    def contain(self, matrix: NDArray[Any]) -> Any:
        """The matrix in the container that the next step expects."""
        if is_frame(self.example):
            return type(self.example)(matrix, columns=self.example.columns)
        return type(self.example)(matrix) if hasattr(self.example, "toarray") else matrix
