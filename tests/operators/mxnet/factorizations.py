"""What MXNet leaves to LAPACK: solvers, inverses and factorisations."""

from itertools import product

import numpy as np

from operators.cases import ALL, Case, Node
from operators.inputs import Random, Values
from operators.numpy_cases import numpy_case
from operators.tolerances import SUMS

WIDE = ("float32", "float64")
EPSILONS = "finfoEps32=1.1920929e-07 finfoEps64=2.220446049250313e-16"
RANK_TWO = Values([[1, 2, 3], [2, 4, 6], [1, 0, 1], [0, 2, 2]])


def orthogonal(random, *shape):
    return np.linalg.qr(random.normal(size=shape))[0]


def on_a_grid(matrices):
    """The last bits depend on the processor's BLAS kernels, and a recording is named by them."""
    return np.round(matrices * 2**20) / 2**20


def spread(*shape, reshaped=None, **options):
    """Singular values 1, 2, 3 and so on, so that MXNet's own rounding stays small."""

    def draw(random):
        *batch, rows, columns = shape
        count = min(rows, columns)
        left = orthogonal(random, *batch, rows, count) * np.arange(1, count + 1)
        matrices = left @ orthogonal(random, *batch, columns, count).swapaxes(-1, -2)
        return on_a_grid(matrices).reshape(reshaped or shape)

    return Values(draw, **options)


def symmetric(values, *batch, lower=True):
    """Has these eigenvalues, and noise in the triangle that is not to be read."""

    def draw(random):
        shape = (*batch, len(values), len(values))
        vectors = orthogonal(random, *shape)
        matrices = np.tril(on_a_grid(vectors * values @ vectors.swapaxes(-1, -2)))
        matrices += np.triu(random.normal(size=shape), 1)
        return matrices if lower else matrices.swapaxes(-1, -2)

    return Values(draw)


def classic(op, *arguments, **options):
    return Case(f"_linalg_{op}", *arguments, **{"within": SUMS, "symbolic": ALL} | options)


def numpy(op, *arguments, **options):
    return numpy_case(f"_npi_{op}", *arguments, **{"within": SUMS, "symbolic": ALL} | options)


def least_squares(attrs, a, b, **options):
    return numpy("lstsq", EPSILONS, attrs, a, b, outputs=4, mxnet=2, **options)


HEAVY_DIAGONAL = Values(lambda random: random.uniform(-1, 1, (2, 3, 3)) + 3 * np.eye(3))
# Nothing lies below the first diagonal element, so LAPACK does not reflect that column.
PARTLY_CLEAR = Values([[2, 1, 3], [0, -1, 2], [0, 2, 5]])

CASES = [
    classic("inverse", spread(2, 3, 5, 5), dtypes=WIDE),
    classic("inverse", Values([[0, 2], [4, 0]])),
    classic("inverse", Random(2, 3), invalid="square matrix"),
    numpy("solve", spread(2, 4, 4), Random(2, 4, 3), dtypes=WIDE),
    numpy("solve", spread(2, 3, 3), Random(2, 3), mxnet=2),
    numpy("solve", PARTLY_CLEAR, Random(3, dtype="float32"), dtypes="int32"),
    numpy("solve", spread(2, 3, 3), Random(4, 3, 1), invalid="batch axes"),
    numpy("tensorinv", spread(6, 6, reshaped=(2, 3, 6)), dtypes=WIDE, symbolic=None),
    numpy("tensorinv", "ind=1", spread(6, 6, reshaped=(6, 3, 2)), symbolic=None),
    numpy("tensorsolve", spread(6, 6, reshaped=(6, 2, 3)), Random(6), dtypes=WIDE, symbolic=None),
    numpy(
        "tensorsolve",
        "a_axes=(-2,0)",
        spread(6, 6, reshaped=(2, 3, 6)),
        Random(6),
        symbolic=None,
    ),
    numpy("tensorsolve", Values([[4]]), Values([[3]])),
    numpy("tensorsolve", Values(4), Values(3)),
    *(
        classic(
            "trsm",
            f"rightside={right} transpose={transpose} lower={lower} alpha=-0.5",
            HEAVY_DIAGONAL,
            Random(2, 4, 3) if right else Random(2, 3, 4),
        )
        for right, transpose, lower in product((False, True), repeat=3)
    ),
    classic("trsm", HEAVY_DIAGONAL, Random(2, 3, 4), dtypes=WIDE),
    classic("trsm", "alpha=0", HEAVY_DIAGONAL, Random(2, 3, 4)),
    classic("potrf", symmetric([1, 2, 3, 4], 2), dtypes=WIDE),
    classic("potrf", "lower=False", symmetric([1, 2, 3], lower=False)),
    numpy("cholesky", symmetric([1, 2, 3], 2), dtypes=WIDE),
    numpy("cholesky", "lower=False", symmetric([1, 2, 3], lower=False), mxnet=2),
    classic("potri", HEAVY_DIAGONAL, dtypes=WIDE),
    classic("potri", "lower=False", HEAVY_DIAGONAL),
    numpy("qr", spread(2, 5, 3), outputs=2, dtypes=WIDE, mxnet=2),
    numpy("qr", spread(2, 4), outputs=2, mxnet=2),
    numpy("qr", PARTLY_CLEAR, outputs=2, mxnet=2),
    classic("gelqf", spread(2, 3, 5), outputs=2, dtypes=WIDE),
    classic("gelqf", spread(3, 3), outputs=2),
    classic("gelqf", Random(3, 2), outputs=2, invalid="number of columns"),
    classic("syevd", symmetric([-3, -1, 1, 3], 2), outputs=2, dtypes=WIDE),
    classic("syevd", symmetric(np.arange(9) - 2.5), outputs=2),
    classic("syevd", Values([[-2]]), outputs=2),
    numpy("eigvalsh", symmetric([-2, 0, 1, 1, 4], 2), dtypes=WIDE),
    numpy("eigvalsh", "UPLO=U", symmetric([1, 2, 3], lower=False), mxnet=2),
    numpy("eigvalsh", Values([[[2, 1], [1, 2]], [[0, 0], [0, 0]]])),
    # Most of these eigenvalues are 0, which the check must not tell from rounding noise.
    numpy(
        "eigvalsh", Node("_linalg_syrk", Values([[1, 2], [3, -1], [2, 2], [0, 5], *[[1, 1]] * 3]))
    ),
    numpy("svd", spread(2, 3, 5), outputs=3, dtypes=WIDE),
    numpy("svd", spread(4, 4), outputs=3, mxnet=2),
    numpy("svd", Values([[3e25, 1e25], [0, -2e25]]), outputs=3),
    numpy("pinv_scalar_rcond", spread(2, 5, 3), dtypes=WIDE),
    numpy("pinv_scalar_rcond", "rcond=1e-4 hermitian=True", RANK_TWO, mxnet=2),
    numpy("pinv", spread(2, 3, 4), Values([0.1, 0.5]), dtypes=WIDE),
    numpy("pinv", spread(3, 3), Values(0.5), mxnet=2),
    numpy("matrix_rank", spread(2, 3, 4), Values([0.5, 2.5]), dtypes=WIDE, mxnet=2),
    numpy("matrix_rank", Values([1, 2]), Values(5), mxnet=2),
    numpy("matrix_rank_none_tol", EPSILONS, RANK_TWO, dtypes=WIDE, mxnet=2),
    numpy("matrix_rank_none_tol", EPSILONS, spread(2, 3, 4), mxnet=2),
    numpy("matrix_rank_none_tol", EPSILONS, Values([1, 0]), mxnet=2),
    numpy("matrix_rank_none_tol", "hermitian=True", Random(2, 2), mxnet=2, invalid="hermitian"),
    least_squares("rcond=-1", spread(5, 3), Random(5, 2), dtypes=WIDE),
    least_squares("rcond=0.5", spread(5, 3), Random(5, 2)),
    least_squares("rcond=-1", spread(2, 4), Random(2)),
    least_squares("rcond=-1", spread(4, 2), Random(4)),
    least_squares("rcond=1 new_default=True", RANK_TWO, Random(4)),
]
