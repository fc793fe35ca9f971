"""From the forms that callers write to the ones that the native module takes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypedDict, TypeVar, cast

from onnxferry import _native
from onnxferry._errors import BadInputError
from onnxferry._operators import Operator, Operators, add_operators

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, DTypeLike

StrPath: TypeAlias = str | PathLike[str]
ShapeLike: TypeAlias = Sequence[int | str | None]
InputLike: TypeAlias = "str | ShapeLike | tuple[ShapeLike, DTypeLike]"
Arrays: TypeAlias = "Mapping[str, ArrayLike] | ArrayLike | StrPath"
PerChannel: TypeAlias = "ArrayLike"
_T = TypeVar("_T")


class Options(TypedDict, total=False):
    """The keywords of `export` and of the other functions. Names are the model's own.

    A model of one input needs no name for it. None stands for the default.
    """

    params: StrPath | Mapping[str, Any] | None
    """The weights, if not those beside the symbol file. For a live Symbol, also arrays by name."""
    inputs: InputLike | Mapping[str, InputLike] | None
    """A shape, `("N", 3, 224, 224)`, a shape and a type, `(("N", 16), "int32")`, or the command
    line's spelling. Other sizes stay symbolic."""
    outputs: str | Sequence[str] | None
    """Layers to export instead of the model's own outputs, or an estimator's methods."""
    ignore_attributes: str | Sequence[str] | None
    """Attributes that you know to have no effect on results."""
    operators: Operator | Operators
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
    JPEG or PNG file. Arrays also give the rank of each input, and its type unless the weights are
    other floats. An estimator needs some rows of what it takes, or a file of them."""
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
    import numpy as np  # Only now, so that a call without arrays does not wait for it.

    return np.dtype(dtype).name


def _input_text(name: str, spec: Any) -> str:
    """As the command line spells it."""
    spec = spec.tolist() if hasattr(spec, "tolist") else spec
    if isinstance(spec, str):
        return f"{name}={spec}"
    if not isinstance(spec, Sequence):
        raise BadInputError(f'input "{name}": {spec!r} is not a shape; write ("N", 3, 224, 224)')
    if len(spec) == 2 and isinstance(spec[0], tuple | list):
        return f"{_input_text(name, spec[0])}:{_dtype_name(spec[1])}"
    return f"{name}=({''.join(f'{size},' for size in spec)})"


def listed(items: _T | Iterable[_T] | None) -> list[_T]:
    """One item stands for a list of it."""
    if isinstance(items, Iterable) and not isinstance(items, str):
        return list(items)
    return [] if items is None else [items]


def _by_name(given: Any) -> dict[str, Any]:
    """A bare value has no name, and stands for a model's only input."""
    return dict(given) if isinstance(given, Mapping) else {"": given}


def _inputs(given: Any) -> list[str]:
    return [_input_text(name, spec) for name, spec in _by_name(given).items()]


def _arrays_or_file(arrays: Arrays) -> dict[str, ArrayLike] | Path:
    return Path(arrays) if isinstance(arrays, str | PathLike) else _by_name(arrays)


def _statistics(given: Any) -> dict[str, Any]:
    import numpy as np

    return {name: np.ravel(numbers).tolist() for name, numbers in _by_name(given).items()}


def _channels_last(given: Any) -> set[str]:
    layouts = {name: str(layout).upper() for name, layout in _by_name(given).items()}
    if not set(layouts.values()) <= {"NCHW", "NHWC"}:
        raise BadInputError('a layout is "NCHW" or "NHWC"')
    return {name for name, layout in layouts.items() if layout == "NHWC"}


def _seed(seed: int) -> int:
    if not 0 <= seed < 2**64:
        raise BadInputError(f"a seed is a whole number from 0 to 2**64 - 1, not {seed}")
    return seed


# The other keywords reach the native module as they are.
_CONVERSIONS: dict[str, Callable[[Any], Any]] = {
    "inputs": _inputs,
    "outputs": listed,
    "ignore_attributes": listed,
    "dtype": _dtype_name,
    "rename": dict,
    "layout": _channels_last,
    "mean": _statistics,
    "std": _statistics,
    "constants": dict,
    "sample": _arrays_or_file,
    "expect": _arrays_or_file,
    "seed": _seed,
}


def given_options(options: Options) -> Options:
    """A copy without the keywords that are None, which stands for the default."""
    if unknown := options.keys() - Options.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    return cast("Options", {name: value for name, value in options.items() if value is not None})


def seed_of(options: Options) -> int:
    return _seed(options.get("seed", 0))


def native_options(options: Options) -> _native.Options:
    if isinstance(options.get("params"), Mapping):
        raise BadInputError("params= takes arrays only beside a live Symbol; otherwise name a file")
    plain = {
        name: _CONVERSIONS[name](value) if name in _CONVERSIONS else value
        for name, value in options.items()
    }
    native = _native.Options(plain)
    add_operators(native, listed(options.get("operators")))
    return native
