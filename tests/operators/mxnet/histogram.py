"""Counts of values in bins."""

import numpy as np

from operators.cases import ALL, FLOATS, NUMERIC, Case
from operators.inputs import Edges, Random, Values


def histogram(*arguments, **options):
    return Case("_histogram", *arguments, outputs=2, opset=16, **options)


CASES = [
    histogram(
        "bin_cnt=4 range=(0,8)",
        Random(5, 9, low=-2, high=10),
        dtypes=NUMERIC,
        symbolic=ALL,
    ),
    histogram("bin_cnt=3 range=(0.5,7)", Edges(), dtypes=NUMERIC),
    histogram("bin_cnt=10 range=(0,1)", Values(np.linspace(0, 1, 21)), dtypes=FLOATS),
    histogram("bin_cnt=2 range=(1,1)", Edges(), dtypes=FLOATS),
    histogram(
        Random(5, 9, low=-2, high=10),
        Values([0, 1, 1, 4, 9]),
        dtypes=NUMERIC,
        symbolic=ALL,
    ),
    histogram(Edges(), Values([-1, 0.5, 2.5, 8], weight=True), dtypes=FLOATS),
    histogram("bin_cnt=2 range=(3,1)", Random(4), invalid="must not descend"),
]
