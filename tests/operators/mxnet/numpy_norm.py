"""NumPy's norms of vectors and matrices."""

import numpy as np

from operators.cases import ALL, FLOATS, Case
from operators.inputs import Random, Values
from operators.tolerances import SUMS


def norm(attrs, x, **options):
    return Case("_npi_norm", attrs, x, numpy=True, within=SUMS, symbolic=ALL, **options)


CASES = [
    norm("flag=-2", Random(2, 3, 4), dtypes=FLOATS),
    norm("flag=-2 keepdims=True", Random(2, 3)),
    norm("flag=1", Random(2, 3, 4)),
    norm("flag=1 axis=(2,0) keepdims=True", Random(2, 3, 4)),
    norm("ord=3", Random(5), dtypes=FLOATS),
    *(norm(f"ord={order} axis=(-2,)", Random(2, 3, 4)) for order in (2, 1, 0, -1, 0.5)),
    *(
        norm(
            f"ord={order} axis=(1,)",
            Values([[0, 0], [0, 2], [np.inf, 1], [1, np.nan], [1e30, 1e30]]),
        )
        for order in (2, 3, -2)
    ),
    *(norm(f"ord={order} axis=(2,0)", Random(2, 3, 4)) for order in (1, -1, 1.5)),
    norm("ord=2 axis=(0,1) flag=0", Random(3, 3), dtypes=("float32", "float64")),
    norm("ord=-2 axis=(2,0) flag=0 keepdims=True", Random(4, 3, 2)),
    norm("ord=2 axis=(1,2) flag=2", Random(2, 3, 4)),
    norm("flag=-2", Random(3), dtypes="int32", refused="integer norm"),
]
