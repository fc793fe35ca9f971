"""The data that flows between the steps of an estimator."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from onnxferry._graph import Edge
from onnxferry._sklearn.tables import columns_of, dense, dtype_of, is_frame, is_mixed, tensor_of


class Block(NamedTuple):
    """One tensor in the graph: a column, or a matrix of them."""

    edge: Edge
    dtype: np.dtype[Any]
    row_shape: tuple[int, ...] = ()

    @property
    def width(self) -> int:
        return math.prod(self.row_shape)


def parts_of(result: Any) -> Sequence[Any]:
    """What a method returned, split as far as tensors need."""
    if isinstance(result, tuple | list):
        return result
    return columns_of(result) if is_mixed(result) else [result]


def tensors_of(result: Any, blocks: Sequence[Block]) -> list[NDArray[Any]]:
    """What a method returned, split as its example was."""
    if not isinstance(result, tuple | list):
        result = [result] if len(blocks) == 1 else columns_of(result)
    return [
        tensor_of(part, block.dtype if dense(part[:0]).dtype.kind == "O" else None)
        for part, block in zip(result, blocks, strict=True)
    ]


@dataclass(frozen=True)
class Data:
    """A table in the graph, as blocks side by side. Or several results, each a block."""

    blocks: Sequence[Block]
    example: Any
    """What scikit-learn has here for a few rows. It tells the container, the names and the type.

    It is None after a step that could not be run.
    """

    @classmethod
    def of_node(cls, node: int, example: Any) -> Data:
        blocks = [
            Block(Edge(node, output), dtype_of(part), part.shape[1:])
            for output, part in enumerate(parts_of(example))
        ]
        return cls(blocks, example)

    @property
    def edges(self) -> list[Edge]:
        return [block.edge for block in self.blocks]

    @property
    def node(self) -> int:
        """That makes the first block."""
        return self.blocks[0].edge.node

    @property
    def width(self) -> int:
        return sum(block.width for block in self.blocks)

    @property
    def dtype(self) -> np.dtype[Any]:
        """Of the whole table as one matrix. It is `object` for strings."""
        return np.result_type(*(block.dtype for block in self.blocks))

    @property
    def column_dtypes(self) -> list[np.dtype[Any]]:
        held = [block.dtype for block in self.blocks for _ in range(block.width)]
        if is_frame(self.example):  # Its columns keep their types, even inside one matrix.
            declared = list(self.example.dtypes)
            plain = [isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in declared]
            return [declared[i] if plain[i] else held[i] for i in range(len(held))]
        return held
