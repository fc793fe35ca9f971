from __future__ import annotations

import importlib
from dataclasses import dataclass, field
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from onnxferry import _native
from onnxferry._coverage import Coverage
from onnxferry._errors import BadInputError
from onnxferry._frameworks import Feeds, Job, Model, is_estimator, open_model
from onnxferry._graph import attribute
from onnxferry._options import Arrays, Options, StrPath, given_options, native_options
from onnxferry._report import Report

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray


@dataclass(frozen=True)
class Result:
    """An ONNX file that was written or checked."""

    path: Path
    report: Report
    feeds: Feeds = field(repr=False)
    """Turns what the model takes into the file's inputs. It only selects, encodes and pads."""


@dataclass(frozen=True)
class Converted:
    """An ONNX model in memory."""

    onnx: bytes = field(repr=False)
    report: Report
    feeds: Feeds = field(repr=False)

    def to_proto(self) -> Any:
        """An `onnx.ModelProto`, for which the onnx package must be installed."""
        return importlib.import_module("onnx").load_from_string(self.onnx)


@dataclass(frozen=True)
class CheckedOp:
    """One operator as an ONNX model, whose inputs are input0, input1 and so on."""

    report: Report
    onnx: bytes = field(repr=False)
    outputs: list[NDArray[Any]]


def _renamed(feeds: Feeds, names: dict[str, str], inputs: Any) -> dict[str, Any]:
    return {names.get(name, name): array for name, array in feeds(inputs).items()}


def _open(model: Any, options: Options, existing: StrPath | None = None) -> Job:
    job = open_model(model, given_options(options), existing)
    if rename := options.get("rename"):
        return job._replace(feeds=partial(_renamed, job.feeds, dict(rename)))
    return job


def _result(report: Report, job: Job) -> Result:
    assert report.file is not None
    return Result(report.file, report, job.feeds)


def export(model: Model, out: StrPath | None = None, **options: Unpack[Options]) -> Result:
    """Writes an ONNX file and checks it against the model. On any failure, nothing is written.

    Args:
        model: A symbol file, a params file, their common prefix, a folder or an archive; a live
            HybridBlock, Module or Symbol; or a fitted estimator, which needs a
            `sample`. A name that ends in .joblib, .pkl or .pickle is unpickled, which runs its
            code.
        out: The file to write. By default the model's name with ".onnx", in the current folder;
            for an object, "model.onnx".
        **options: `inputs`, `outputs`, `sample`, `opset` and the others that `Options` describes.

    Raises:
        BadInputError: A file or an argument is missing or invalid.
        UnsupportedError: Part of the model has no exact form. The message lists every such part.
        CheckFailedError: The file would compute something else.
    """
    given = options.get("sample"), options.get("expect")
    job = _open(model, options)
    job.options.protected_files = [Path(file) for file in given if isinstance(file, str | PathLike)]
    return _result(_native.export(job.source, out, job.options), job)


def convert(model: Model, **options: Unpack[Options]) -> Converted:
    """As `export`, to memory. A model past 2 GB is refused, since its weights need a file."""
    job = _open(model, options)
    report, onnx = _native.convert(job.source, job.options)
    return Converted(onnx, report, job.feeds)


def check(model: Model, file: StrPath, **options: Unpack[Options]) -> Result:
    """Checks an ONNX file, from any exporter, against the model. Arguments are as for `export`.

    The file gives the input shapes, and one of ours also the options that it was exported with.

    Raises:
        CheckFailedError: The file computes something else.
    """
    job = _open(model, options | {"check": True}, file)
    return _result(_native.check(job.source, file, job.options), job)


def inspect(model: Model, **options: Unpack[Options]) -> Report:
    """Describes a model, with or without its weights. Arguments are as for `export`.

    What would block an export is listed in the report's `blockers`, and not raised.
    """
    job = _open(model, options | {"check": False})
    return _native.inspect(job.source, job.options)


def run(model: Model, arrays: Arrays, **options: Unpack[Options]) -> dict[str, NDArray[Any]]:
    """Computes the outputs of a network or of an ONNX file, in their order.

    `arrays` is like the `sample` of `export`, and the rest is as it is there.
    """
    if is_estimator(model):
        raise BadInputError("run() takes no estimator; export it, and run the ONNX file")
    job = _open(model, options | {"sample": arrays})
    return _native.run(job.source, job.options)


def check_op(op: str, /, *arrays: ArrayLike, opset: int | None = None, **attrs: Any) -> CheckedOp:
    """Exports one operator and checks it on your arrays: `check_op("sum", x, axis=(1,))`."""
    attributes = {name: attribute(value) for name, value in attrs.items()}
    return CheckedOp(
        *_native.check_op(op, list(arrays), attributes, native_options({"opset": opset}))
    )


def coverage() -> Coverage:
    """Every operator, with the types and opsets that passed its tests, or why it is unsupported."""
    return _native.coverage()
