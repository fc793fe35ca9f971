"""Matrix products, diagonals, triangles and determinants."""

from itertools import product

import numpy as np

from operators.cases import ALL, FLOATS, HALF_AS_SINGLE, Case, Node
from operators.inputs import Edges, Random, Values, Weight
from operators.tolerances import EXACT, SUMS, ULPS

WIDE = ("float32", "float64")
FLAGS = list(product((False, True), repeat=2))
TRIANGLES = ("", "lower=False", "offset=1", "offset=-2 lower=False")
NANS = Values(np.full((2, 4), np.nan))
SINGULAR = Values([[[1, 2], [2, 4]], [[0, 0], [0, 3]], [[0, 1], [1, 0]]])
# Its determinant overflows float32.
HUGE = Values(lambda random: 1e6 * (np.eye(8) + random.uniform(-0.3, 0.3, (8, 8))))


def summed(op, *arguments, **options):
    return Case(op, *arguments, **{"within": SUMS, "symbolic": ALL} | options)


def transposing(op, attrs, batch, **options):
    for a, b in FLAGS:
        yield summed(
            op,
            f"transpose_a={a} transpose_b={b} {attrs}",
            Random(*batch, *((4, 3) if a else (3, 4))),
            Random(*batch, *((5, 4) if b else (4, 5))),
            **options,
        )


def tvm_product(op):
    """No wheel is built with TVM."""
    a, b = Random(2, 3), Random(3, 4)
    return summed(op, a, b, derived=Node("dot", a, b))


CASES = [
    *transposing("dot", "", ()),
    summed("dot", Random(2, 3), Weight(3, 4), dtypes=FLOATS, widened=HALF_AS_SINGLE),
    summed("dot", Random(5), Random(5)),
    summed("dot", Random(5), Random(5, 3)),
    summed("dot", Random(3, 5), Random(5)),
    summed("dot", "transpose_a=True", Random(5), Random(5, 3, 2)),
    summed("dot", "transpose_b=True forward_stype=default", Random(2, 3, 5), Random(5)),
    summed("dot", Random(2, 3, 4), Random(4, 5, 6)),
    summed("dot", "transpose_a=True transpose_b=True", Random(4, 2, 3), Random(5, 6, 4)),
    Case("dot", Random(2, 3), Random(4, 2), invalid="inner size"),
    *map(tvm_product, ("_contrib_tvm_dot", "_contrib_tvm_dot_fallback")),
    *transposing("batch_dot", "", (2,)),
    summed(
        "batch_dot", Random(2, 3, 4, 5), Random(2, 3, 5, 1), dtypes=FLOATS, widened=HALF_AS_SINGLE
    ),
    summed("batch_dot", Random(2, 3, 0), Random(2, 0, 4), numpy=True),
    Case("batch_dot", Random(2, 3, 4), Random(1, 4, 2), invalid="batch axes"),
    *transposing("_linalg_gemm2", "alpha=0.3", (2,)),
    summed("_linalg_gemm2", Random(2, 3), Weight(3, 4), dtypes=WIDE),
    summed("_linalg_gemm2", "axis=0 transpose_a=True", Random(3, 2, 6, 4), Random(3, 2, 6, 5)),
    summed("_linalg_gemm", Random(2, 3), Random(3, 4), Random(2, 4), dtypes=WIDE),
    summed("_linalg_gemm", "beta=0", Random(2, 3), Random(3, 4), NANS),
    summed(
        "_linalg_gemm",
        "axis=-3 alpha=2 beta=-0.7 transpose_b=True",
        *(Random(3, 2, 4), Random(5, 2, 4), Random(3, 2, 5)),
    ),
    summed("_linalg_syrk", Random(3, 4), dtypes=WIDE),
    summed("_linalg_syrk", "transpose=True alpha=1.5", Random(2, 3, 4)),
    summed("_linalg_trmm", Values([[1, np.nan], [2, 3]]), Random(2, 3), dtypes=WIDE),
    *(
        summed(
            "_linalg_trmm",
            f"rightside={right} transpose={transpose} lower={lower} alpha=-2",
            Random(2, 3, 3),
            Random(2, 4, 3) if right else Random(2, 3, 4),
        )
        for (right, transpose), lower in product(FLAGS, (False, True))
    ),
    Case("khatri_rao", "num_args=1", Random(2, 3)),
    Case("khatri_rao", "num_args=2", Random(2, 3), Random(4, 3), dtypes=WIDE, symbolic=ALL),
    Case("khatri_rao", "num_args=3", Random(2, 3), Random(4, 3), Random(2, 3), within=ULPS),
    *(
        Case("_linalg_extractdiag", f"offset={offset}", Random(2, 4, 4), symbolic=ALL)
        for offset in (1, -2)
    ),
    Case("_linalg_extractdiag", Random(3, 3), dtypes=WIDE),
    *(Case("_linalg_makediag", f"offset={k}", Random(2, 3), symbolic=ALL) for k in (1, -2)),
    Case("_linalg_makediag", Edges(), dtypes=WIDE),
    *(Case("_linalg_extracttrian", attrs, Random(2, 4, 4), symbolic=ALL) for attrs in TRIANGLES),
    Case("_linalg_extracttrian", Random(3, 3), dtypes=WIDE, symbolic=None),
    *(Case("_linalg_maketrian", attrs, Random(2, 6)) for attrs in TRIANGLES),
    Case("_linalg_maketrian", Random(10), dtypes=WIDE, symbolic=None),
    Case("_linalg_maketrian", Random(2, 5), invalid="do not fill a triangle"),
    summed("_linalg_sumlogdiag", Random(3, 3, low=0.1), dtypes=WIDE),
    summed("_linalg_sumlogdiag", Random(4, 2, 3, 3, low=-0.5)),
    summed("_linalg_det", Random(2, 3, 4, 4), dtypes=WIDE),
    *(summed("_linalg_det", Random(3, 3), numpy=numpy, dtypes=WIDE) for numpy in (False, True)),
    summed("_linalg_det", SINGULAR, dtypes=WIDE),
    *(
        summed("_linalg_slogdet", x, outputs=2, within=[EXACT, SUMS], dtypes=WIDE, numpy=numpy)
        for x, numpy in [
            (Random(2, 3, 4, 4), False),
            (SINGULAR, False),
            (HUGE, False),
            (HUGE, True),
        ]
    ),
]
