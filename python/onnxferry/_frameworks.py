"""Hands each kind of model to its framework's module. No other generic module knows those."""

from __future__ import annotations

from collections.abc import Callable
from os import PathLike
from typing import Any, NamedTuple, Protocol, TypeAlias

from onnxferry import _mxnet, _native
from onnxferry._errors import BadInputError
from onnxferry._graph import LiveModel
from onnxferry._options import Options, StrPath, native_options


class Estimator(Protocol):
    def get_params(self) -> dict[str, Any]: ...


Model: TypeAlias = StrPath | Estimator | _mxnet.Live
Feeds: TypeAlias = Callable[[Any], dict[str, Any]]


class Job(NamedTuple):
    """A model and its options, as the native module takes them."""

    source: Any
    options: _native.Options
    feeds: Feeds = dict


def is_estimator(model: Any) -> bool:
    if isinstance(model, str | PathLike):
        return _native.names_pickle(model)
    return not _mxnet.is_live(model) and (hasattr(model, "fit") or hasattr(model, "get_params"))


def read_estimator(model: Any, options: Options, existing: StrPath | None) -> LiveModel:
    """Takes the options that the reader deals with out of `options`."""
    from onnxferry._sklearn import read_model  # Only now, since it needs the framework.

    return read_model(model, options, existing)


def open_model(model: Any, options: Options, existing: StrPath | None) -> Job:
    """`existing` is a file to be checked."""
    options = options.copy()
    if is_estimator(model):
        live = read_estimator(model, options, existing)
        native = native_options(options)
        return Job(_native.use_live_model(native, live), native, live.feeds)
    if _mxnet.is_live(model):
        model = _mxnet.source_of(model, options.pop("params", None))
    elif not isinstance(model, str | PathLike):
        kind = type(model).__name__
        raise BadInputError(f"a model is a path, an estimator or a live network, not a {kind}")
    return Job(model, native_options(options))
