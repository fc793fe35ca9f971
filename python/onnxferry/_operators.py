"""Operators that the user supplies."""

from __future__ import annotations

import ast
import inspect
import runpy
import sys
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any, Literal, get_args

from onnxferry import _native
from onnxferry._errors import BadInputError, Error, UnsupportedError
from onnxferry._graph import Agreement

_Closeness = Literal["exact", "discrete", "rounded", "summed"]


@dataclass(frozen=True)
class Operator:
    """A translator of your own, written in `onnxferry.ops`, and what the check holds it to."""

    name: str | type
    """The `op_type` of a Custom operator, a fork's operator by name, or an estimator's class."""
    translate: Callable[..., Any]
    """From a `Value` for each input, and the attributes as keywords, to one `Value` or several.

    For an estimator, it takes the fitted estimator, its input as a matrix, and `method=` if it has
    such a parameter.
    """
    reference: Callable[..., Any] | None = None
    """The same on NumPy's arrays. An estimator is its own reference."""
    agreement: _Closeness = "summed"
    """How closely the two must agree: equal, equal but for ties, to a few roundings, or as sums."""

    def __post_init__(self) -> None:
        if self.agreement not in (choices := get_args(_Closeness)):
            raise BadInputError(f"an agreement is one of {choices}, not {self.agreement!r}")

    @property
    def op(self) -> str:
        return self.name if isinstance(self.name, str) else self.name.__qualname__

    @property
    def level(self) -> Agreement:
        return Agreement[self.agreement.upper()]


Operators = Sequence[Operator]


def _parsed(text: str) -> Any:
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return text


def _described(error: Exception) -> str:
    """With the last line that it passed in the user's file, whose function we called."""
    frames = traceback.extract_tb(error.__traceback__)[1:]
    own = [frame for frame in frames if frame.filename == frames[0].filename]
    return f"{error!r} at {own[-1].filename}:{own[-1].lineno}" if own else repr(error)


def _call(function: Callable[..., Any], inputs: Sequence[Any], texts: dict[str, str]) -> list[Any]:
    attributes = {name: _parsed(text) for name, text in texts.items()}
    try:
        inspect.signature(function).bind(*inputs, **attributes)
    except TypeError as error:
        raise UnsupportedError(f"your function does not fit this node: {error}") from None
    except ValueError:
        pass  # A built-in function may have no signature.
    try:
        results = function(*inputs, **attributes)
    except (Error, MemoryError):
        raise
    except Exception as error:
        raise BadInputError(f"your function raised {_described(error)}") from None
    return list(results) if isinstance(results, tuple | list) else [results]


def _translate(
    function: Callable[..., Any], handles: Sequence[_native.Handle], texts: dict[str, str]
) -> list[_native.Handle]:
    from onnxferry.ops import Value  # Only now, so that the command line starts without NumPy.

    results = _call(function, [Value(handle) for handle in handles], texts)
    if not results or not all(isinstance(result, Value) for result in results):
        raise BadInputError("your translator must return a Value, or several")
    return [result._handle for result in results]


def _compute(function: Callable[..., Any], arrays: Sequence[Any], texts: dict[str, str]) -> Any:
    import numpy as np

    with np.errstate(all="ignore"):  # Drawn inputs hold zeros and negative numbers on purpose.
        return _call(function, arrays, texts)


def add_operators(options: _native.Options, operators: Operators) -> None:
    for operator in operators:
        if isinstance(operator.name, str):
            reference = operator.reference and partial(_compute, operator.reference)
            translate = partial(_translate, operator.translate)
            _native.add_operator(options, operator.name, translate, reference, operator.level)


def estimator_translator(operator: Operator, estimator: Any, method: str) -> Callable[..., Any]:
    asks = "method" in inspect.signature(operator.translate).parameters
    bound = partial(operator.translate, estimator, **({"method": method} if asks else {}))
    return partial(_translate, bound)


def operators_in(file: Path) -> list[Operator]:
    """Runs a Python file, and gives the operators that it leaves in global variables.

    A pickle finds the file's classes under the file's name, and in `__main__`.
    """
    sys.path.insert(0, str(file.absolute().parent))  # As for a script.
    module = sys.modules.setdefault(file.stem, ModuleType(file.stem))
    try:
        variables = runpy.run_path(str(file), run_name=file.stem)
    except Exception as error:
        raise BadInputError(f"{file}: running it raised {error!r}") from error
    for name, value in variables.items():
        for home in module, sys.modules["__main__"]:
            vars(home).setdefault(name, value)
    groups = [item if type(item) in (list, tuple) else [item] for item in variables.values()]
    values = [value for group in groups for value in group]
    if operators := [value for value in values if isinstance(value, Operator)]:
        return operators
    raise BadInputError(
        f"{file}: no global variable holds an onnxferry.Operator, or a list of them"
    )
