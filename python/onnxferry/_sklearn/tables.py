"""The tables that scikit-learn takes and gives, and their form as tensors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

# A string tensor holds only strings. scikit-learn tells NaN from None, so each has its own.
MISSING = "__nan__"
NONE = "__none__"
# Fills up rows of text. It never occurs in UTF-8.
PADDING = 0xFF

STRING = np.dtype(object)


def is_frame(table: Any) -> bool:
    return hasattr(table, "columns")


def is_sparse(table: Any) -> bool:
    return hasattr(table, "toarray")


def dense(table: Any) -> NDArray[Any]:
    return np.asarray(table.toarray() if is_sparse(table) else table)


def take(table: Any, rows: Any = slice(None), columns: Any = None) -> Any:
    """By position, in the same kind of container."""
    indexed = table.iloc if hasattr(table, "iloc") else table
    if is_sparse(table):
        indexed = table.tocsr()
    return indexed[rows] if columns is None else indexed[rows, columns]


def columns_of(table: Any) -> list[Any]:
    return [column for _, column in table.items()] if is_frame(table) else list(dense(table).T)


def _is_missing(item: Any) -> bool:
    return type(item).__name__ == "NAType" or (
        isinstance(item, float | np.floating) and item != item
    )


def dtype_of(values: Any) -> np.dtype[Any]:
    """The type of the tensor that holds a column, or a table of one kind."""
    if is_frame(values):
        return np.result_type(*map(dtype_of, columns_of(values)))
    declared = values.dtype
    if hasattr(declared, "categories"):
        dtype = dtype_of(declared.categories)
        return np.result_type(dtype, np.float32) if values.isna().any() else dtype
    if not isinstance(declared, np.dtype) and declared.kind in "biuf":  # It may hold pandas.NA.
        return np.dtype(declared.numpy_dtype if declared.kind == "f" else np.float64)
    if declared.kind in "Mmc":  # The file never takes these, so they are only carried along.
        return STRING
    if declared.kind not in "OSUT":
        return cast("np.dtype[Any]", declared)
    items = dense(values).ravel()
    if any(isinstance(item, str | bytes) for item in items):
        return STRING
    present = [item for item in items if item is not None and not _is_missing(item)]
    if not present:
        return STRING
    found = np.asarray(present).dtype
    return found if len(present) == len(items) else np.result_type(found, np.float64)


def is_mixed(table: Any) -> bool:
    """Whether it has both columns of strings and columns of numbers."""
    if table.ndim != 2 or not (is_frame(table) or table.dtype == STRING):
        return False
    return len({dtype_of(column) == STRING for column in columns_of(table)}) > 1


def _spelled(item: Any) -> Any:
    return NONE if item is None else MISSING if _is_missing(item) else item


def _is_dates(values: Any) -> bool:
    return hasattr(values, "iloc") and values.ndim == 1 and values.dtype.kind in "Mm"


def tensor_of(values: Any, dtype: np.dtype[Any] | None = None) -> NDArray[Any]:
    """A column or a table as the file has it: dense, with strings for what strings lack."""
    dtype = dtype_of(values) if dtype is None else dtype
    array = np.asarray(values.astype(object)) if _is_dates(values) else dense(values)
    if dtype == STRING:
        return np.asarray(np.frompyfunc(_spelled, 1, 1)(array), STRING)
    if array.dtype == STRING:
        array = np.frompyfunc(lambda item: np.nan if _is_missing(item) else item, 1, 1)(array)
    return np.asarray(array, dtype)


def _restored(tensor: NDArray[Any]) -> NDArray[Any]:
    if tensor.dtype != STRING:
        return tensor
    values = tensor.copy()
    values[tensor == MISSING] = np.nan
    values[tensor == NONE] = None
    return values


def _column_of(dtype: Any, values: NDArray[Any]) -> Any:
    """As pandas holds it."""
    import pandas

    if isinstance(dtype, np.dtype) and dtype.kind in "biuf":
        return values.astype(dtype, copy=False)
    series = pandas.Series(values, dtype=values.dtype)
    return series.astype("category" if hasattr(dtype, "categories") else dtype)


def table_like(example: Any, tensors: Sequence[NDArray[Any]]) -> Any:
    """Tensors side by side, in the container that `example` has."""
    parts = [_restored(tensor) for tensor in tensors]
    if is_frame(example):
        columns = [column for part in parts for column in part.reshape(len(part), -1).T]
        table = type(example)(dict(enumerate(map(_column_of, example.dtypes, columns))))
        table.columns = example.columns
        return table
    if hasattr(example, "iloc"):
        return type(example)(_column_of(example.dtype, parts[0]), name=example.name)
    dtype = STRING if example.dtype.kind in "SUT" else example.dtype
    parts = [part.astype(dtype, copy=False) for part in parts]
    array = (
        parts[0] if len(parts) == 1 and parts[0].ndim >= example.ndim else np.column_stack(parts)
    )
    if example.dtype.kind == "U" and all(isinstance(item, str) for item in array.flat):
        return array.astype(str)
    return type(example)(array) if is_sparse(example) else array


def encode_texts(texts: NDArray[Any]) -> NDArray[np.uint8]:
    """One row of UTF-8 for each text."""
    encoded = [text.encode() if isinstance(text, str) else text for text in texts.flat]
    width = max([1, *map(len, encoded)])
    padded = b"".join(text.ljust(width, bytes([PADDING])) for text in encoded)
    return np.frombuffer(bytearray(padded), np.uint8).reshape(len(encoded), width)


def decode_texts(rows: NDArray[np.uint8]) -> NDArray[Any]:
    return np.array([row.tobytes().rstrip(bytes([PADDING])).decode() for row in rows], STRING)
