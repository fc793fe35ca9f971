"""From the forms that callers write to the ones that the native module takes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, TypedDict, Unpack

from onnxferry import _native
from onnxferry._errors import BadInputError

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, DTypeLike

StrPath: TypeAlias = str | PathLike[str]
ShapeLike: TypeAlias = Sequence[int | str | None]
InputLike: TypeAlias = "str | ShapeLike | tuple[ShapeLike, DTypeLike]"
Arrays: TypeAlias = "Mapping[str, ArrayLike] | ArrayLike | StrPath"
PerChannel: TypeAlias = float | Sequence[float]


class Estimator(Protocol):
    def get_params(self) -> dict[str, Any]: ...


class Boundary(TypedDict, total=False):
    """How a file's inputs and outputs differ from the model's. Names are the model's own."""

    rename: Mapping[str, str]
    """New names for inputs and outputs."""
    layout: str | Mapping[str, str]
    """"NHWC" for an image that the file takes with its channels last."""
    mean: PerChannel | Mapping[str, PerChannel]
    std: PerChannel | Mapping[str, PerChannel]
    """The file computes `(x - mean) / std`."""
    constants: Mapping[str, ArrayLike]
    """Inputs that are fixed to a number or an array."""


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


def _native_boundary(boundary: Boundary) -> _native.Boundary:
    if unknown := boundary.keys() - Boundary.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    layouts = _by_name(boundary.get("layout", {}))
    if not set(layouts.values()) <= {"NCHW", "NHWC"}:
        raise BadInputError('a layout is "NCHW" or "NHWC"')
    return _native.Boundary(
        dict(boundary.get("rename", {})),
        {name for name, layout in layouts.items() if layout == "NHWC"},
        _statistics(boundary.get("mean", {})),
        _statistics(boundary.get("std", {})),
        dict(boundary.get("constants", {})),
    )


def native_options(
    *,
    params: StrPath | None = None,
    inputs: Mapping[str, InputLike] | None = None,
    outputs: str | Sequence[str] | None = None,
    ignore_attributes: str | Sequence[str] | None = None,
    dtype: DTypeLike | None = None,
    fast_int8: bool = False,
    opset: int | None = None,
    use_ml_domain: bool = True,
    check: bool = True,
    samples: Sequence[Arrays] = (),
    expect: Arrays | None = None,
    runtime: bool = False,
    **boundary: Unpack[Boundary],
) -> _native.Options:
    return _native.Options(
        params=params,
        inputs=[_input_text(name, spec) for name, spec in (inputs or {}).items()],
        outputs=listed(outputs),
        ignored_attributes=listed(ignore_attributes),
        dtype=None if dtype is None else _dtype_name(dtype),
        fast_int8=fast_int8,
        opset=opset,
        use_ml_domain=use_ml_domain,
        check=check,
        samples=[_arrays_or_file(sample) for sample in samples],
        expected={} if expect is None else _arrays_or_file(expect),
        check_in_runtime=runtime,
        boundary=_native_boundary(boundary),
    )
