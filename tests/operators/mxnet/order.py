"""Searching and sorting."""

import numpy as np

from operators.cases import ALL, FLOATS, HALF_AS_SINGLE, NUMERIC, Case
from operators.inputs import Distinct, Edges, Indices, Values
from operators.mxnet.reduce import LONG_ROWS, SPECIAL_COLUMNS, SPECIAL_ROWS

SEARCHES = [{}, "keepdims=True", "axis=0", "axis=-1 keepdims=True"]
SORTS = ["axis=0", "axis=None", "axis=-2 is_ascend=False"]
TOPS = [{}, "k=2 axis=1 is_ascend=True", "k=5 axis=None", "k=0 axis=0", "k=-1"]
RESULTS = {"value": 1, "indices": 1, "mask": 1, "both": 2}


def is_number(values):
    return ~np.isnan(values)


def searches(op):
    yield Case(op, "axis=1", Indices(3, 6, 4, below=3), dtypes=NUMERIC)
    yield from (Case(op, attrs, Distinct(2, 3, 4), symbolic=ALL) for attrs in SEARCHES)
    yield Case(op, "axis=0", Edges(keep=is_number), dtypes=NUMERIC)
    yield Case(op, "axis=1", Values(SPECIAL_ROWS), dtypes=FLOATS)
    yield Case(op, "axis=0", Values(SPECIAL_COLUMNS), dtypes=FLOATS)
    yield Case(op, "axis=1", Values(LONG_ROWS))
    # A position that the dtype cannot hold.
    far = np.where(np.arange(2500) == 2303, 1, 0) * (1 if op == "argmax" else -1) + 1
    yield Case(op, Values(far), dtypes=("float16", "int8", "uint8"))
    yield Case(op, "axis=2", Distinct(2, 3), invalid="out of range")


def sorts(op):
    indices = {"dtype": "int32"} if op == "argsort" else {}
    yield Case(op, indices, Distinct(3, 20), dtypes=NUMERIC, widened=HALF_AS_SINGLE)
    yield from (Case(op, attrs, Distinct(2, 3, 4), symbolic=ALL) for attrs in SORTS)


def tops(result, outputs):
    kind = f"ret_typ={result}"
    yield Case("topk", kind, "k=3", Distinct(3, 40), dtypes=NUMERIC, outputs=outputs)
    for attrs in TOPS:
        yield Case("topk", kind, attrs, Distinct(2, 3, 4), outputs=outputs, symbolic=ALL)


CASES = [
    *searches("argmax"),
    *searches("argmin"),
    Case("argmax_channel", Indices(4, 6, below=3), dtypes=NUMERIC),
    Case("argmax_channel", Distinct(2, 3, 4), symbolic=ALL),
    Case("argmax_channel", Values(SPECIAL_ROWS)),
    *sorts("sort"),
    *sorts("argsort"),
    Case("sort", Edges(keep=is_number), dtypes=NUMERIC, widened=HALF_AS_SINGLE),
    Case("sort", "is_ascend=False", Indices(2, 40, below=5)),
    *(case for result, outputs in RESULTS.items() for case in tops(result, outputs)),
    *(
        Case(op, f"dtype={dtype}", Distinct(2, 5))
        for op in ("argsort", "topk")
        for dtype in ("uint8", "int32", "int64", "float16", "float64")
    ),
    Case("topk", "k=300 dtype=uint8", Distinct(300)),
    Case("topk", "k=4 ret_typ=value", Edges(keep=is_number), dtypes=NUMERIC),
    Case("topk", "k=4", Distinct(2, 3), invalid="at least 4"),
]
