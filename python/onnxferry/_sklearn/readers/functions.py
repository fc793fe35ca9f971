"""FunctionTransformer, for the functions that are known by name."""

from __future__ import annotations

import functools
import itertools
import sys
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from onnxferry._graph import Agreement
from onnxferry._sklearn.data import Data
from onnxferry._sklearn.readers.snapping import Jumps, snapped
from onnxferry._sklearn.reading import dtype_name
from onnxferry._sklearn.step import Step, reads
from onnxferry._sklearn.tables import STRING, dtype_of, is_frame

_EXACT = "absolute fabs negative".split()
_JUMPS: dict[str, Jumps] = {
    **dict.fromkeys(("ceil", "floor", "trunc"), lambda _, values: np.round(values)),
    "rint": lambda _, values: np.floor(values) + 0.5,
    "sign": lambda *_: [0],
}
_ROUNDED = """arccos arccosh arcsin arcsinh arctan arctanh cbrt cos cosh erf exp exp10 exp2 expit
    expm1 log log10 log1p log2 logit reciprocal sin sinh sqrt square tan tanh""".split()
_AGREEMENTS = (
    dict.fromkeys(_EXACT, Agreement.EXACT)
    | dict.fromkeys(_JUMPS, Agreement.DISCRETE)
    | dict.fromkeys(_ROUNDED, Agreement.ROUNDED)
)
# These change the container, and with `dtype` the type.
_CONVERSIONS = "array asanyarray asarray ascontiguousarray float32 float64 toarray".split()
_HOMES = ("numpy", "scipy.special", "sklearn.preprocessing")


def _public_name(function: Any) -> str | None:
    """The name under which a library that we know offers this very function."""
    name = getattr(function, "__name__", "")
    homes: list[Any] = [sys.modules.get(module) for module in _HOMES]
    homes += [getattr(sys.modules.get("scipy.sparse"), f"csr_{k}", 0) for k in ("array", "matrix")]
    return name if any(getattr(home, name, None) is function for home in homes) else None


def elementwise(
    step: Step, function: Callable[[Any], Any], op: str, agreement: Agreement, /, **attributes: Any
) -> Data:
    """Applies `op`, which stands for a function of each element. Columns keep their own types."""
    data = step.data
    if data.example is None:
        return data
    if data.dtype == STRING:
        return step.refuse("it computes with strings")
    runs = [data]
    if is_frame(data.example) and len(set(dtypes := data.column_dtypes)) > 1:
        by_dtype = itertools.groupby(range(len(dtypes)), dtypes.__getitem__)
        runs = [step.graph.select(data, list(columns)) for _, columns in by_dtype]
    whole = replace(step, path=f"{step.path}/{op}", estimator=function, method="__call__")
    parts = []
    for run in runs:
        dtype = dtype_name(dtype_of(whole.call(run.example)))
        if dtype == "float16":
            return step.refuse(
                "NumPy computes it in float16 for bool and 8-bit columns; give floats"
            )
        parts.append(whole.on(run).apply(op, agreement, dtype=dtype, **attributes))
    return whole.gather(parts)


def numpy_function(step: Step, function: Callable[[Any], Any], name: str = "") -> Data:
    name = name or function.__name__
    step = snapped(step, _JUMPS[name]) if name in _JUMPS else step
    return elementwise(step, function, "function", _AGREEMENTS[name], function=name)


def _nan_to_num(step: Step, function: Callable[[Any], Any]) -> Data:
    if len(set(step.data.column_dtypes)) > 1:  # It makes one array of them first.
        matrix = step.graph.as_matrix(step.data)
        step = step.on(Data(matrix.blocks, np.asarray(matrix.example, matrix.dtype)))
    dtype = step.data.dtype if step.data.dtype.kind == "f" else np.float64
    numbers = function(np.array([np.nan, np.inf, -np.inf], dtype))
    return elementwise(step, function, "nan_to_num", Agreement.EXACT, numbers=numbers)


def _read_function(step: Step, given: Any, keywords: dict[str, Any]) -> Data:
    if isinstance(given, functools.partial) and not given.args:
        return _read_function(step, given.func, given.keywords | keywords)
    name = _public_name(given)
    function = functools.partial(given, **keywords)
    if name in _AGREEMENTS and not keywords:
        return numpy_function(step, given)
    if name in ("round", "around") and keywords in ({}, {"decimals": 0}):
        return numpy_function(step, function, "rint")
    if name in _CONVERSIONS and set(keywords) <= {"dtype", "order", "copy"}:
        return step.data
    if name == "clip" and set(keywords) <= {"a_min", "a_max", "min", "max"}:
        sides = {"low" if "min" in key else "high": bound for key, bound in keywords.items()}
        bounds = {side: np.asarray(bound) for side, bound in sides.items() if bound is not None}
        return elementwise(step, function, "clip", Agreement.EXACT, **bounds)
    if name == "nan_to_num":
        return _nan_to_num(step, function)
    if name == "binarize":
        from sklearn.preprocessing import Binarizer

        return step.member(name, Binarizer(**keywords).set_output(transform="default"), "transform")
    spelled = getattr(given, "__qualname__", None) or repr(given)
    arguments = f" with {', '.join(keywords)}" if name and keywords else ""
    return step.refuse(f"the function {spelled}{arguments} has no translator")


@reads("FunctionTransformer", "FunctionTransformer.inverse_transform")
def function_transformer(step: Step) -> Data:
    model = step.estimator
    forward = step.method == "transform"
    function = model.func if forward else model.inverse_func
    keywords = model.kw_args if forward else model.inv_kw_args
    inner = step.on(step.validated()) if model.validate else step
    result = inner.data if function is None else _read_function(inner, function, keywords or {})
    return step.gather([result])
