from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, final

from numpy.typing import ArrayLike, NDArray

from onnxferry._coverage import Coverage
from onnxferry._graph import LiveModel
from onnxferry._report import Report

__version__: str

@final
class SourceModel:
    @property
    def name(self) -> str: ...

@final
class Renderings:
    def __getitem__(self, format: str, /) -> str: ...

@final
class SavedModel:
    def __init__(self, graph: bytes, weights: bytes | None, /) -> None: ...

@final
class Handle: ...

@final
class Boundary:
    def __init__(
        self,
        renames: dict[str, str],
        channels_last: set[str],
        mean: dict[str, list[float]],
        std: dict[str, list[float]],
        constants: dict[str, ArrayLike],
        /,
    ) -> None: ...

@final
class Options:
    external_data: bool
    protected_files: list[Path]
    def __init__(
        self,
        *,
        params: str | PathLike[str] | None,
        inputs: Sequence[str],
        outputs: Sequence[str],
        ignored_attributes: Sequence[str],
        dtype: str | None,
        fast_int8: bool,
        opset: int | None,
        use_ml_domain: bool,
        check: bool,
        samples: Sequence[dict[str, ArrayLike] | Path],
        expected: dict[str, ArrayLike] | Path,
        check_in_runtime: bool,
        seed: int,
        boundary: Boundary,
        threads: int,
    ) -> None: ...

_Values = list[tuple[str, str, list[int]]]
_Model = str | PathLike[str] | SavedModel | SourceModel

def apply(function: str, /, *arguments: Any) -> Any: ...
def add_operator(
    options: Options,
    op: str,
    translate: Callable[..., Any],
    reference: Callable[..., Any] | None,
    agreement: int,
    /,
) -> None: ...
def convert(model: _Model, options: Options, /) -> tuple[Report, bytes]: ...
def use_live_model(options: Options, model: LiveModel, /) -> SourceModel: ...
def signature(file: str | PathLike[str], /) -> tuple[_Values, _Values, dict[str, str]]: ...
def names_pickle(model: str | PathLike[str], /) -> bool: ...
def export(
    model: _Model,
    out: str | PathLike[str] | None,
    options: Options,
    /,
) -> Report: ...
def check(
    model: _Model,
    file: str | PathLike[str],
    options: Options,
    /,
) -> Report: ...
def inspect(model: _Model, options: Options, /) -> Report: ...
def run(
    model: _Model,
    options: Options,
    /,
) -> dict[str, NDArray[Any]]: ...
def check_op(
    op: str, arrays: list[ArrayLike], attrs: dict[str, ArrayLike], options: Options, /
) -> tuple[Report, bytes, list[NDArray[Any]]]: ...
def coverage() -> Coverage: ...
def main(args: Sequence[bytes], script: object, /) -> int: ...
