"""The operators of compact bilinear pooling. They need a GPU, so each case is a `dot` in MXNet."""

import numpy as np

from operators.cases import Case, Node
from operators.inputs import Indices, Random, Values
from operators.tolerances import SUMS


def count_sketch(*shape):
    x, signs = Random(shape), Values([[1, -1, -1, 1, 1, -1]], weight=True)
    buckets = Indices(1, 6, below=4)
    matrix = Node("one_hot", "depth=4", Node("Reshape", "shape=(-1,)", buckets))
    derived = Node("dot", Node("broadcast_mul", x, signs), matrix)
    return Case(
        "_contrib_count_sketch",
        "out_dim=4",
        x,
        buckets,
        signs,
        derived=derived,
        within=SUMS,
        opset=16,
    )


def linear_map(op, shape, matrix):
    x = Random(shape)
    derived = Node("dot", x, Values(matrix.round(12) + 0.0))
    return Case(op, "compute_size=64", x, derived=derived, within=SUMS)


def fft(*shape):
    return linear_map("_contrib_fft", shape, np.fft.fft(np.eye(shape[-1])).view(np.float64))


def ifft(*shape):
    spectra = np.eye(shape[-1]).view(np.complex128)
    return linear_map("_contrib_ifft", shape, np.fft.ifft(spectra).real * spectra.shape[1])


CASES = [
    count_sketch(3, 6),
    count_sketch(2, 3, 2, 6),
    *(fft(2, length) for length in (1, 7, 16)),
    fft(2, 3, 2, 12),
    *(ifft(2, length) for length in (2, 14, 32)),
    ifft(2, 3, 2, 24),
]
