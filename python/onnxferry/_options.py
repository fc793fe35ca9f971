"""From the forms that callers write to the ones that the native module takes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, TypedDict

from onnxferry import _native
from onnxferry._errors import BadInputError
from onnxferry._operators import Operators, add_operators

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, DTypeLike

StrPath: TypeAlias = str | PathLike[str]
ShapeLike: TypeAlias = Sequence[int | str | None]
InputLike: TypeAlias = "str | ShapeLike | tuple[ShapeLike, DTypeLike]"
Arrays: TypeAlias = "Mapping[str, ArrayLike] | ArrayLike | StrPath"
PerChannel: TypeAlias = float | Sequence[float]


class Estimator(Protocol):
    def get_params(self) -> dict[str, Any]: ...


class Options(TypedDict, total=False):
    """The keywords of `export` and of the other functions. Names are the model's own."""

    params: StrPath | Mapping[str, Any] | None
    """The weights, if not those beside the symbol file. For a live Symbol, also arrays by name."""
    inputs: Mapping[str, InputLike] | None
    """A shape, `("N", 3, 224, 224)`, a shape and a type, `(("N", 16), "int32")`, or the command
    line's spelling. Other sizes stay symbolic."""
    outputs: str | Sequence[str] | None
    """Layers to export instead of the model's own outputs, or an estimator's methods."""
    ignore_attributes: str | Sequence[str] | None
    """Attributes that you know to have no effect on results."""
    operators: Operators
    """Translators of your own."""
    dtype: DTypeLike | None
    """Converts the model, or an estimator's sample, to this float type."""
    fast_int8: bool
    """Rounds a quantised layer before its residual sum too, so that runtimes can run both on
    integers. The report's `deviations` say what that costs."""

    opset: int | None
    """13 to 28. By default 17, or the oldest after it that the model needs."""
    use_ml_domain: bool
    """False writes only the ai.onnx domain, for runtimes that lack ai.onnx.ml."""
    external_data: bool
    """Puts the weights in a second file, as is always done past 2 GB."""
    rename: Mapping[str, str]
    """New names for inputs and outputs."""
    layout: str | Mapping[str, str]
    """"NHWC" for an image that the file takes with its channels last."""
    mean: PerChannel | Mapping[str, PerChannel]
    std: PerChannel | Mapping[str, PerChannel]
    """The file computes `(x - mean) / std`."""
    constants: Mapping[str, ArrayLike]
    """Inputs that are fixed to a number or an array."""

    check: bool
    """Whether to compare the export with the model, as is done by default."""
    sample: Arrays | None
    """Real inputs to check on besides random ones: arrays by name, one bare array, or an NPZ, NPY,
    JPEG or PNG file. Arrays also give the type and rank of each input. An estimator needs some rows
    of what it takes, or a file of them."""
    expect: Arrays | None
    """The outputs that the model's own framework gave for the sample."""
    runtime: bool
    """Whether to check in ONNX Runtime too."""
    seed: int
    """Of the check's random inputs, 0 by default. It has no bearing on the file."""
    threads: int
    """The most threads that the call uses."""


def _dtype_name(dtype: DTypeLike) -> str:
    if isinstance(dtype, str):
        return dtype
    import numpy as np  # Only now, so that the command line starts without it.

    return np.dtype(dtype).name


def _input_text(name: str, spec: Any) -> str:
    """As the command line spells it."""
    if isinstance(spec, str):
        return f"{name}={spec}"
    if not isinstance(spec, Sequence):
        raise BadInputError(f'input "{name}": {spec!r} is not a shape; write ("N", 3, 224, 224)')
    if len(spec) == 2 and isinstance(spec[0], tuple | list):
        return f"{_input_text(name, spec[0])}:{_dtype_name(spec[1])}"
    return f"{name}=({''.join(f'{size},' for size in spec)})"


def listed(names: str | Sequence[str] | None) -> Sequence[str]:
    return [names] if isinstance(names, str) else list(names or ())


def _by_name(given: Any) -> dict[str, Any]:
    """A bare value has no name, and stands for a model's only input."""
    return dict(given) if isinstance(given, Mapping) else {"": given}


def _arrays_or_file(arrays: Arrays) -> dict[str, ArrayLike] | Path:
    return Path(arrays) if isinstance(arrays, str | PathLike) else _by_name(arrays)


def _statistics(given: Any) -> dict[str, list[float]]:
    return {
        name: [
            float(number) for number in (numbers if isinstance(numbers, Iterable) else [numbers])
        ]
        for name, numbers in _by_name(given).items()
    }


def _native_boundary(options: Options) -> _native.Boundary:
    layouts = _by_name(options.get("layout", {}))
    if not set(layouts.values()) <= {"NCHW", "NHWC"}:
        raise BadInputError('a layout is "NCHW" or "NHWC"')
    return _native.Boundary(
        dict(options.get("rename", {})),
        {name for name, layout in layouts.items() if layout == "NHWC"},
        _statistics(options.get("mean", {})),
        _statistics(options.get("std", {})),
        dict(options.get("constants", {})),
    )


def seed_of(options: Options) -> int:
    seed = options.get("seed", 0)
    if not 0 <= seed < 2**64:
        raise BadInputError(f"a seed is a whole number from 0 to 2**64 - 1, not {seed}")
    return seed


def native_options(options: Options) -> _native.Options:
    params, dtype = options.get("params"), options.get("dtype")
    sample, expect = options.get("sample"), options.get("expect")
    if isinstance(params, Mapping):
        raise BadInputError("params= takes arrays only beside a live Symbol; otherwise name a file")
    native = _native.Options(
        params=params,
        inputs=[_input_text(name, spec) for name, spec in (options.get("inputs") or {}).items()],
        outputs=listed(options.get("outputs")),
        ignored_attributes=listed(options.get("ignore_attributes")),
        dtype=None if dtype is None else _dtype_name(dtype),
        fast_int8=options.get("fast_int8", False),
        opset=options.get("opset"),
        use_ml_domain=options.get("use_ml_domain", True),
        check=options.get("check", True),
        samples=[] if sample is None else [_arrays_or_file(sample)],
        expected={} if expect is None else _arrays_or_file(expect),
        check_in_runtime=options.get("runtime", False),
        seed=seed_of(options),
        boundary=_native_boundary(options),
        threads=options.get("threads", 0),
    )
    native.external_data = options.get("external_data", False)
    add_operators(native, options.get("operators", ()))
    return native
