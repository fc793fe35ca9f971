"""Probability densities."""

from operators.cases import ALL, FLOATS, Case
from operators.inputs import Random
from operators.tolerances import SUMS

POSITIVE = (0.3, 3)
# The range of the samples, and that of each parameter.
RANGES = {
    "uniform": [(-5, 5), (-2, 0), (1, 2)],
    "normal": [(-2, 2), (-1, 1), POSITIVE],
    "exponential": [(-1, 3), POSITIVE],
    "poisson": [(0, 6), POSITIVE],
    "gamma": [POSITIVE, POSITIVE, POSITIVE],
    "negative_binomial": [(0, 4), POSITIVE, (0.1, 0.9)],
    "generalized_negative_binomial": [(0, 4), POSITIVE, POSITIVE],
}


def density(name, is_log, *inputs, **options):
    op = f"_random_pdf_{name}"
    return Case(op, f"is_log={is_log}", *inputs, within=SUMS, symbolic=ALL, **options)


def of_scalars(name, is_log, samples, parameters, **options):
    inputs = [
        Random(parameters if index else samples, low=low, high=high)
        for index, (low, high) in enumerate(RANGES[name])
    ]
    return density(name, is_log, *inputs, **options)


def dirichlet(is_log, samples, alpha, **options):
    inputs = Random(samples, low=0.1, high=0.9), Random(alpha, low=0.3, high=3)
    return density("dirichlet", is_log, *inputs, **options)


CASES = [
    *(of_scalars(name, False, (2, 3, 4), (2,), dtypes=FLOATS) for name in RANGES),
    *(of_scalars(name, True, (2, 3), (2, 3)) for name in RANGES),
    dirichlet(False, (2, 4, 3), (2, 3), dtypes=FLOATS),
    dirichlet(True, (2, 4, 3), (3,)),
    dirichlet(True, (3,), (3,)),
    Case("_random_pdf_poisson", Random(2, 3), Random(3), invalid="shape of a parameter"),
]
