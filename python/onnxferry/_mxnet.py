"""Takes live MXNet objects, through the files that they save. MXNet itself is never imported."""

from __future__ import annotations

import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Protocol

from onnxferry import _native
from onnxferry._errors import BadInputError


class Block(Protocol):
    def collect_params(self) -> Any: ...


class Symbol(Protocol):
    def tojson(self) -> str: ...


Live = Block | Symbol


def is_live(model: Any) -> bool:
    return any(base.__module__.partition(".")[0] == "mxnet" for base in type(model).__mro__)


def _packed(params: Mapping[str, Any]) -> bytes:
    import numpy as np

    def array(value: Any) -> Any:
        value = value.data() if callable(getattr(value, "data", None)) else value
        return value.asnumpy() if hasattr(value, "asnumpy") else value

    np.savez(file := io.BytesIO(), **{name: array(value) for name, value in params.items()})
    return file.getvalue()


def _saved_by_block(block: Any) -> tuple[bytes, bytes]:
    import tempfile  # Only now, so that the command line starts without it.

    with tempfile.TemporaryDirectory() as folder:
        try:
            block.export(f"{folder}/net")
        except (AttributeError, RuntimeError, AssertionError) as error:
            raise BadInputError(
                f"{type(block).__name__} has no graph yet; it must be a HybridBlock on which you "
                f"have called hybridize() and then run an input ({error})"
            ) from error
        symbol, params = (Path(folder, f"net-{end}") for end in ("symbol.json", "0000.params"))
        return symbol.read_bytes(), params.read_bytes()


def source_of(model: Any, params: Any) -> _native.SavedModel:
    """From a HybridBlock, a Module, or a Symbol whose `params` are a file or arrays by name."""
    if params is not None and not hasattr(model, "tojson"):
        raise BadInputError(f"a {type(model).__name__} has its own weights; leave out params=")
    if hasattr(model, "get_params"):
        arguments, auxiliary = model.get_params()
        model, params = model.symbol, arguments | auxiliary
    if not hasattr(model, "tojson"):
        return _native.SavedModel(*_saved_by_block(model))
    if params is not None:
        params = _packed(params) if hasattr(params, "items") else Path(params).read_bytes()
    return _native.SavedModel(model.tojson().encode(), params)
