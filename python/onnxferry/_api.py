from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from onnxferry import _native
from onnxferry._coverage import Coverage
from onnxferry._graph import attribute
from onnxferry._options import (
    Arrays,
    Boundary,
    Estimator,
    InputLike,
    StrPath,
    listed,
    native_options,
)
from onnxferry._report import Report

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, DTypeLike, NDArray


@dataclass(frozen=True)
class Result:
    """An ONNX file that was written or checked."""

    path: Path
    report: Report
    feeds: Callable[[Any], dict[str, Any]] = field(repr=False)
    """Turns what the model takes into the file's inputs. It only selects, encodes and pads."""


def _opened(
    model: Any, file: StrPath | None = None, **options: Any
) -> tuple[Any, _native.Options, Callable[[Any], dict[str, Any]]]:
    """A saved model or an estimator, as the native module takes it, and the feeds of its file."""
    sample = options.pop("sample")
    if isinstance(model, str | PathLike) and not _native.names_pickle(model):
        return model, native_options(samples=[] if sample is None else [sample], **options), dict
    from onnxferry._sklearn import read_model

    outputs, dtype = listed(options.pop("outputs")), options.pop("dtype", None)
    live = read_model(model, sample, outputs, dtype, options.get("check", True), file)
    native = native_options(**options)
    return _native.use_live_model(native, live), native, live.feeds


def _renamed(
    feeds: Callable[[Any], dict[str, Any]], names: dict[str, str], inputs: Any
) -> dict[str, Any]:
    return {names.get(name, name): array for name, array in feeds(inputs).items()}


def _result(report: Report, feeds: Callable[[Any], dict[str, Any]], boundary: Boundary) -> Result:
    if rename := boundary.get("rename"):
        feeds = partial(_renamed, feeds, dict(rename))
    assert report.file is not None
    return Result(report.file, report, feeds)


@dataclass(frozen=True)
class CheckedOp:
    """One operator as an ONNX model, whose inputs are input0, input1 and so on."""

    report: Report
    onnx: bytes = field(repr=False)
    outputs: list[NDArray[Any]]


def export(
    model: StrPath | Estimator,
    out: StrPath | None = None,
    *,
    params: StrPath | None = None,
    inputs: Mapping[str, InputLike] | None = None,
    outputs: str | Sequence[str] | None = None,
    ignore_attributes: str | Sequence[str] | None = None,
    opset: int | None = None,
    dtype: DTypeLike | None = None,
    fast_int8: bool = False,
    use_ml_domain: bool = True,
    sample: Arrays | None = None,
    expect: Arrays | None = None,
    runtime: bool = False,
    check: bool = True,
    **boundary: Unpack[Boundary],
) -> Result:
    """Writes an ONNX file and checks it against the model. On any failure, nothing is written.

    Args:
        model: A symbol file, a params file, their common prefix, a folder or an archive; or
            a fitted scikit-learn estimator, whose `sample` is some rows of what it takes, or a
            file of them. A name that ends in .joblib, .pkl or .pickle is unpickled, which runs
            its code.
        out: The file to write. By default the model's name with ".onnx", in the current folder.
        params: The weights, if not those beside the symbol file.
        inputs: By name, a shape such as `("N", 3, 224, 224)`, a shape and a type such as
            `(("N", 16), "int32")`, or the command line's spelling. Other sizes stay symbolic.
        outputs: Layers to export instead of the model's own outputs, or an estimator's methods.
        ignore_attributes: Attributes that you know to have no effect on results.
        opset: 13 to 28. By default 17, or the oldest after it that the model needs.
        dtype: Converts the model, or an estimator's sample, to this float type.
        fast_int8: Rounds a quantised layer before its residual sum too, so that runtimes can run
            both on integers. The report's `deviations` say what that costs.
        use_ml_domain: False writes only the ai.onnx domain, for runtimes that lack ai.onnx.ml.
        sample: Real inputs to check on besides random ones: arrays by name, one bare array, or an
            NPZ, NPY, JPEG or PNG file. Arrays also give the type and rank of each input.
        expect: The outputs that the model's own framework gave for the sample.
        runtime: Whether to check in ONNX Runtime too.
        check: Whether to compare the written file with the model.
        **boundary: `rename`, `layout`, `mean`, `std` and `constants`; see `Boundary`.

    Raises:
        BadInputError: A file or an argument is missing or invalid.
        UnsupportedError: Part of the model has no exact form. The message lists every such part.
        CheckFailedError: The file would compute something else.
    """
    source, options, feeds = _opened(
        model,
        params=params,
        inputs=inputs,
        outputs=outputs,
        ignore_attributes=ignore_attributes,
        opset=opset,
        dtype=dtype,
        fast_int8=fast_int8,
        use_ml_domain=use_ml_domain,
        sample=sample,
        expect=expect,
        runtime=runtime,
        check=check,
        **boundary,
    )
    return _result(_native.export(source, out, options), feeds, boundary)


def check(
    model: StrPath | Estimator,
    file: StrPath,
    *,
    params: StrPath | None = None,
    inputs: Mapping[str, InputLike] | None = None,
    outputs: str | Sequence[str] | None = None,
    sample: Arrays | None = None,
    expect: Arrays | None = None,
    runtime: bool = False,
    **boundary: Unpack[Boundary],
) -> Result:
    """Checks an ONNX file, from any exporter, against the model. Arguments are as for `export`.

    The file gives the input shapes, and one of ours also the options that it was exported with.

    Raises:
        CheckFailedError: The file computes something else.
    """
    source, options, feeds = _opened(
        model,
        file,
        params=params,
        inputs=inputs,
        outputs=outputs,
        sample=sample,
        expect=expect,
        runtime=runtime,
        **boundary,
    )
    return _result(_native.check(source, file, options), feeds, boundary)


def inspect(
    model: StrPath | Estimator,
    *,
    params: StrPath | None = None,
    inputs: Mapping[str, InputLike] | None = None,
    outputs: str | Sequence[str] | None = None,
    ignore_attributes: str | Sequence[str] | None = None,
    opset: int | None = None,
    dtype: DTypeLike | None = None,
    use_ml_domain: bool = True,
    sample: Arrays | None = None,
    **boundary: Unpack[Boundary],
) -> Report:
    """Describes a model, with or without its weights. Arguments are as for `export`.

    What would block an export is listed in the report's `blockers`, and not raised.
    """
    source, options, _ = _opened(
        model,
        params=params,
        inputs=inputs,
        outputs=outputs,
        ignore_attributes=ignore_attributes,
        opset=opset,
        dtype=dtype,
        use_ml_domain=use_ml_domain,
        sample=sample,
        check=False,
        **boundary,
    )
    return _native.inspect(source, options)


def run(
    model: StrPath,
    arrays: Arrays,
    params: StrPath | None = None,
    *,
    outputs: str | Sequence[str] | None = None,
    ignore_attributes: str | Sequence[str] | None = None,
    dtype: DTypeLike | None = None,
    **boundary: Unpack[Boundary],
) -> dict[str, NDArray[Any]]:
    """Computes the outputs of a model or of an ONNX file, in their order.

    `arrays` is like the `sample` of `export`, and the rest is as it is there.
    """
    options = native_options(
        params=params,
        outputs=outputs,
        ignore_attributes=ignore_attributes,
        dtype=dtype,
        samples=[arrays],
        **boundary,
    )
    return _native.run(model, options)


def check_op(op: str, /, *arrays: ArrayLike, opset: int | None = None, **attrs: Any) -> CheckedOp:
    """Exports one operator and checks it on your arrays: `check_op("sum", x, axis=(1,))`."""
    attributes = {name: attribute(value) for name, value in attrs.items()}
    return CheckedOp(*_native.check_op(op, list(arrays), attributes, native_options(opset=opset)))


def coverage() -> Coverage:
    """Every operator, with the types and opsets that passed its tests, or why it is unsupported."""
    return _native.coverage()
