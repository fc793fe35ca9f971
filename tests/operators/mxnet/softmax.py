"""Softmax and its relatives."""

import numpy as np

from operators.cases import ALL, FLOATS, Case
from operators.inputs import Indices, Random, Values
from operators.tolerances import SUMS

EVERY_FLOAT = {"dtypes": FLOATS, "within": SUMS, "symbolic": ALL}
PLAIN = ("softmax", "log_softmax", "softmin")
MASKED = ("masked_softmax", "masked_log_softmax")

CASES = [
    *(
        Case(op, attributes, Random(shape), **EVERY_FLOAT)
        for op in PLAIN
        for attributes, shape in [
            ("", (5,)),
            ("axis=1", (2, 3, 4)),
            ("axis=0 temperature=None dtype=None use_length=False", (3, 4)),
            ("axis=-2 temperature=2.5", (2, 3, 4, 5)),
            ("temperature=0.25", (2, 5)),
        ]
    ),
    *(
        Case(op, f"dtype={result}", Random(3, 5), dtypes=given, within=SUMS.at(given))
        for op in PLAIN
        for given, result in [
            ("float16", "float32"),
            ("float32", "float64"),
            ("float32", "float16"),
            ("float64", "float32"),
        ]
    ),
    # Written out with Exp, these would overflow.
    *(Case(op, Values([[20, 0], [1000, 999]]), **EVERY_FLOAT) for op in PLAIN),
    Case("softmax", Values([[-np.inf, 0, 1]]), **EVERY_FLOAT),
    *(
        Case(
            "softmax",
            f"use_length=True {attributes}",
            Random(shape),
            lengths,
            **EVERY_FLOAT,
        )
        for attributes, shape, lengths in [
            ("", (4, 5), Values([0, 1, 3, 5], dtype="int32")),
            ("axis=1 temperature=2", (2, 4, 3), Indices(2, 3, below=5, dtype="int64")),
            ("axis=0", (4, 3), Indices(3, low=1, below=5, dtype="int32")),
            ("", (5,), Values([3], dtype="int32")),
        ]
    ),
    # What lies past the length takes no part.
    Case(
        "softmax",
        "use_length=True",
        Values([[1, 2, np.nan, np.inf]]),
        Values([2], dtype="int32"),
        within=SUMS,
    ),
    Case("softmax", "axis=2", Random(2, 3), invalid="axis"),
    Case(
        "softmax",
        "use_length=True",
        Random(2, 3),
        Values([1, 2, 3], dtype="int32"),
        invalid="lengths",
    ),
    *(
        Case(op, attributes, Random(shape), mask, mxnet=2, **EVERY_FLOAT)
        for op in MASKED
        for attributes, shape, mask in [
            (
                "",
                (3, 4),
                Values([[1, 1, 1, 1], [0, 1, 0, 1], [0, 0, 0, 0]], dtype="bool"),
            ),
            ("axis=1 temperature=2", (2, 5, 3), Random(2, 5, 1, dtype="bool")),
            ("normalize=False", (2, 3, 4), Random(1, 3, 4, dtype="bool")),
        ]
    ),
    *(
        Case("SoftmaxActivation", attributes, Random(shape), within=SUMS, symbolic=ALL)
        for attributes, shape in [
            ("", (2, 5)),
            ("mode=instance", (2, 3, 4)),
            ("mode=channel", (2, 3, 4)),
            ("mode=channel", (1, 2, 3, 3)),
        ]
    ),
    Case("SoftmaxActivation", "mode=channel", Random(2, 3), invalid="rank 3"),
]
