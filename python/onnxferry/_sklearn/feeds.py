"""From what an estimator takes to the inputs of the file."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from onnxferry._errors import BadInputError
from onnxferry._sklearn.tables import (
    STRING,
    columns_of,
    encode_texts,
    is_frame,
    table_like,
    take,
    tensor_of,
)


def as_table(rows: Any) -> Any:
    if is_frame(rows) and not hasattr(rows, "iloc"):
        raise BadInputError("the only data frames that are supported are those of pandas")
    if hasattr(rows, "shape"):
        return rows
    if all(isinstance(row, list) and all(isinstance(x, str) for x in row) for row in rows):
        width = max([1, *map(len, rows)])  # Lists of terms differ in length.
        rows = [row + [""] * (width - len(row)) for row in rows]
    array = np.asarray(rows)
    return np.asarray(rows, STRING) if array.dtype.kind in "SU" else array


class Feed(NamedTuple):
    column: int | None
    """None stands for the whole table."""
    label: Any
    """The column's name in a data frame, if it has one."""
    dtype: np.dtype[Any]
    as_text: bool = False
    as_vector: bool = False
    """Whether the file takes a column as a vector, and not as a matrix."""

    def __call__(self, table: Any) -> NDArray[Any]:
        tensor = self._tensor(table)
        return tensor[:, np.newaxis] if tensor.ndim == 1 and not self.as_vector else tensor

    def _tensor(self, table: Any) -> NDArray[Any]:
        if self.label is not None and (is_frame(table) or isinstance(table, Mapping)):
            if self.label not in table:
                raise BadInputError(f"the table has no column {self.label!r}")
            values = as_table(table[self.label])
        else:
            values = take(as_table(table), columns=self.column)
        if self.dtype.kind in "biu":
            given = tensor_of(values)
            if not np.array_equal(tensor := given.astype(self.dtype), given):
                raise BadInputError(
                    f"the file takes {self.label or 'X'!r} as {self.dtype}, which cannot hold "
                    "these values; export with a sample of floats"
                )
            return tensor
        tensor = tensor_of(values, self.dtype)
        return encode_texts(tensor) if self.as_text else tensor


@dataclass(frozen=True)
class Feeder:
    inputs: dict[str, Feed]

    def __call__(self, table: Any) -> dict[str, NDArray[Any]]:
        return {name: feed(table) for name, feed in self.inputs.items()}

    def fed_with(self, table: Any, tensors: Sequence[NDArray[Any]]) -> Any:
        """The other way round. Columns that feed nothing are those of `table`."""
        feeds = self.inputs.values()
        given = {feed.column: tensor for feed, tensor in zip(feeds, tensors, strict=True)}
        if None in given:
            return table_like(table, [given[None].reshape(table.shape)])
        own = enumerate(map(tensor_of, columns_of(table)))
        return table_like(table, [given.get(index, column) for index, column in own])
