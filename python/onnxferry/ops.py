"""What a translator is written in: values of the graph, which compute as NumPy's arrays do.

Nothing is promoted. Two values must have the same type, and a number or an array takes the type of
the value beside it.
"""

from __future__ import annotations

from collections.abc import Sequence
from types import EllipsisType
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from onnxferry import _native

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, DTypeLike

Operand: TypeAlias = "Value | ArrayLike"
Size: TypeAlias = "int | Value"
"""A size that is symbolic is an int64 scalar."""
Axes: TypeAlias = int | Sequence[int] | None
Index: TypeAlias = int | slice | EllipsisType | None


def _unwrapped(argument: Any) -> Any:
    if isinstance(argument, list | tuple):
        return [_unwrapped(item) for item in argument]
    return argument._handle if isinstance(argument, Value) else argument


def _wrapped(result: Any) -> Any:
    if isinstance(result, list):
        return [_wrapped(item) for item in result]
    return Value(result) if isinstance(result, _native.Handle) else result


def _query(function: str, *arguments: Any) -> Any:
    return _wrapped(_native.apply(function, *_unwrapped(arguments)))


def _apply(function: str, *arguments: Any) -> Value:
    result: Value = _query(function, *arguments)
    return result


def _like(operand: Operand, dtype: np.dtype[Any]) -> Value:
    if isinstance(operand, Value):
        return operand
    array = np.asarray(operand)
    if array.dtype.hasobject and not dtype.hasobject:
        raise TypeError(f"{operand!r} is no number or array")
    with np.errstate(invalid="ignore"):
        converted = array.astype(dtype)
    if dtype.kind in "biu" and not np.array_equal(converted, array):
        raise TypeError(f"{dtype} cannot hold {operand}; convert the Value with astype()")
    return constant(converted)


def _alike(a: Operand, b: Operand) -> list[Any]:
    values = [operand for operand in (a, b) if isinstance(operand, Value)]
    if not values:
        raise TypeError("one of the two operands must be a Value; see constant() and full()")
    return [x if type(x) in (int, float) else _like(x, values[0].dtype) for x in (a, b)]


def _require_floats(what: str, *operands: Operand) -> None:
    if any(isinstance(x, Value) and x.dtype.kind in "biuO" for x in operands):
        raise TypeError(f"{what} takes floats; convert with astype()")


def _spread(arguments: tuple[Any, ...]) -> Sequence[Any]:
    """NumPy takes both `f(2, 3)` and `f((2, 3))`."""
    whole = len(arguments) == 1 and isinstance(arguments[0], tuple | list)
    return list(arguments[0] if whole else arguments)


class Value:
    """A tensor of the graph that is being built. It is valid only inside the translator's call."""

    __array_ufunc__ = None  # So that `array * value` comes here.

    def __init__(self, handle: _native.Handle) -> None:
        self._handle = handle

    @property
    def dtype(self) -> np.dtype[Any]:
        name: str = _query("dtype", self)
        return np.dtype(object if name == "string" else name)

    @property
    def shape(self) -> tuple[Size, ...]:
        return tuple(_query("shape", self))

    @property
    def ndim(self) -> int:
        return len(self.shape)

    def astype(self, dtype: DTypeLike) -> Value:
        return _apply("cast", self, np.dtype(dtype).name)

    def reshape(self, *shape: Size | Sequence[Size]) -> Value:
        return _apply("reshape", self, _spread(shape))

    def transpose(self, *axes: int | Sequence[int]) -> Value:
        return _apply("transpose", self, _spread(axes) or tuple(reversed(range(self.ndim))))

    T = property(transpose)

    def _reduce(self, function: str, axis: Axes, keepdims: bool) -> Value:
        axes = np.arange(self.ndim)[slice(None) if axis is None else np.ravel(axis).astype(int)]
        return _apply(function, self, sorted(axes.tolist()), keepdims)

    def sum(self, axis: Axes = None, keepdims: bool = False) -> Value:
        if self.dtype == bool:
            raise TypeError("sum takes numbers; convert with astype()")
        return self._reduce("sum", axis, keepdims)

    def mean(self, axis: Axes = None, keepdims: bool = False) -> Value:
        _require_floats("mean", self)
        return self._reduce("mean", axis, keepdims)

    def max(self, axis: Axes = None, keepdims: bool = False) -> Value:
        return self._reduce("max", axis, keepdims)

    def min(self, axis: Axes = None, keepdims: bool = False) -> Value:
        return self._reduce("min", axis, keepdims)

    def __getitem__(self, key: Index | tuple[Index, ...]) -> Value:
        """Takes numbers, slices, None and the ellipsis."""
        indices = key if isinstance(key, tuple) else (key,)
        x, axis = self, 0
        for index in indices:
            if isinstance(index, EllipsisType):
                axis += self.ndim + 1 - sum(each is not None for each in indices)
            elif index is None:
                x, axis = _apply("unsqueeze", x, [axis]), axis + 1
            elif isinstance(index, slice):
                x, axis = _slice(x, index, axis), axis + 1
            else:
                x = _pick(x, index, axis)
        return x

    def __add__(self, other: Operand) -> Value:
        return _apply("add", *_alike(self, other))

    def __sub__(self, other: Operand) -> Value:
        return _apply("sub", *_alike(self, other))

    def __rsub__(self, other: Operand) -> Value:
        return _apply("sub", *_alike(other, self))

    def __mul__(self, other: Operand) -> Value:
        return _apply("mul", *_alike(self, other))

    def __truediv__(self, other: Operand) -> Value:
        return _divide(self, other)

    def __rtruediv__(self, other: Operand) -> Value:
        return _divide(other, self)

    def __pow__(self, other: Operand) -> Value:
        return _apply("pow", *_alike(self, other))

    def __rpow__(self, other: Operand) -> Value:
        return _apply("pow", *_alike(other, self))

    def __matmul__(self, other: Operand) -> Value:
        return _apply("matmul", *_alike(self, other))

    def __rmatmul__(self, other: Operand) -> Value:
        return _apply("matmul", *_alike(other, self))

    def __eq__(self, other: Operand) -> Value:  # type: ignore[override]
        return _apply("equal", *_alike(self, other))

    def __ne__(self, other: Operand) -> Value:  # type: ignore[override]
        return ~(self == other)

    def __lt__(self, other: Operand) -> Value:
        return _apply("less", *_alike(self, other))

    def __gt__(self, other: Operand) -> Value:
        return _apply("less", *_alike(other, self))

    def __le__(self, other: Operand) -> Value:
        return _apply("less_equal", *_alike(self, other))

    def __ge__(self, other: Operand) -> Value:
        return _apply("less_equal", *_alike(other, self))

    def __and__(self, other: Operand) -> Value:
        return node("And", self, _like(other, self.dtype))

    def __or__(self, other: Operand) -> Value:
        return node("Or", self, _like(other, self.dtype))

    def __invert__(self) -> Value:
        return node("Not", self)

    def __neg__(self) -> Value:
        return node("Neg", self)

    def __abs__(self) -> Value:
        return node("Abs", self)

    def __bool__(self) -> bool:
        raise TypeError("a Value has no elements yet; choose with where()")

    __radd__ = __add__
    __rmul__ = __mul__
    __rand__ = __and__
    __ror__ = __or__
    __iter__ = None


def _divide(a: Operand, b: Operand) -> Value:
    _require_floats("/", a, b)
    return _apply("div", *_alike(a, b))


def _slice(x: Value, part: slice, axis: int) -> Value:
    start, stop, step = part.start, part.stop, 1 if part.step is None else part.step
    if step > 0 or start is None:
        return _apply("slice", x, axis, start, stop, step)
    # Going backwards from before the first element, ONNX would still take that one.
    backwards = _apply("slice", x, axis, None, None, -1)
    return _apply("slice", backwards, axis, -1 - start, None if stop is None else -1 - stop, -step)


def _pick(x: Value, index: Any, axis: int) -> Value:
    position = index if isinstance(index, Value) else np.asarray(index)
    if position.ndim > 0 or position.dtype.kind not in "iu":
        raise TypeError("an index is an integer, a slice, None or ...; for an array, use take()")
    size = x.shape[axis]
    if isinstance(size, int) and not isinstance(index, Value) and not -size <= index < size:
        raise IndexError(f"index {index} is out of range for size {size}")
    return take(x, position, axis)


def constant(array: ArrayLike, dtype: DTypeLike | None = None) -> Value:
    return _apply("constant", np.asarray(array, dtype))


def full(shape: Sequence[Size], number: float, dtype: DTypeLike = "float32") -> Value:
    return _apply("full", np.dtype(dtype).name, shape, number)


def arange(count: Size, dtype: DTypeLike = "int64") -> Value:
    return _apply("arange", count).astype(dtype)


def where(condition: Value, a: Operand, b: Operand) -> Value:
    return _apply("where", condition, *_alike(a, b))


def maximum(a: Operand, b: Operand) -> Value:
    return _apply("maximum", *_alike(a, b))


def minimum(a: Operand, b: Operand) -> Value:
    return _apply("minimum", *_alike(a, b))


def clip(x: Value, low: Operand | None, high: Operand | None) -> Value:
    x = x if low is None else maximum(x, low)
    return x if high is None else minimum(x, high)


def exp(x: Value) -> Value:
    return _apply("exp", x)


def log(x: Value) -> Value:
    return _apply("log", x)


def sqrt(x: Value) -> Value:
    return _apply("sqrt", x)


def tanh(x: Value) -> Value:
    return _apply("tanh", x)


def sin(x: Value) -> Value:
    return _apply("sin", x)


def cos(x: Value) -> Value:
    return _apply("cos", x)


def broadcast_to(x: Value, shape: Sequence[Size]) -> Value:
    return _apply("expand", x, shape)


def concatenate(parts: Sequence[Value], axis: int = 0) -> Value:
    return _apply("concat", parts, axis)


def take(x: Value, indices: Operand, axis: int) -> Value:
    positions = indices if isinstance(indices, Value) else constant(indices)
    return _apply("gather", x, positions.astype(np.int64), axis)


def nodes(op: str, outputs: int, /, *inputs: Value | None, **attributes: Any) -> list[Value]:
    """Any operator of ONNX, as the export's opset defines it. None leaves an input out."""
    if not all(each is None or isinstance(each, Value) for each in inputs):
        raise TypeError(f"each input of {op} must be a Value; see constant()")
    plain = {name: np.asarray(value).tolist() for name, value in attributes.items()}
    results: list[Value] = _query("node", op, inputs, outputs, plain)
    return results


def node(op: str, /, *inputs: Value | None, **attributes: Any) -> Value:
    """As `nodes`, for one output: `node("Softmax", x, axis=1)`."""
    return nodes(op, 1, *inputs, **attributes)[0]
