"""From the forms that callers write to the ones that the native module takes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from onnxferry import _native
from onnxferry._errors import BadInputError

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, DTypeLike

StrPath: TypeAlias = str | PathLike[str]
ShapeLike: TypeAlias = Sequence[int | str | None]
InputLike: TypeAlias = "str | ShapeLike | tuple[ShapeLike, DTypeLike]"
Arrays: TypeAlias = "Mapping[str, ArrayLike] | ArrayLike"


class Estimator(Protocol):
    def get_params(self) -> dict[str, Any]: ...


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


def named_arrays(arrays: Arrays) -> dict[str, ArrayLike]:
    """A bare array has no name, and stands for a model's only input."""
    return dict(arrays) if isinstance(arrays, Mapping) else {"": arrays}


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
        samples=[named_arrays(sample) for sample in samples],
    )
