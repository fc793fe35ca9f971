"""Samplers. Each case draws enough values to show a distribution."""

import numpy as np

from operators.cases import FLOATS, NUMERIC, Case, Node
from operators.inputs import Distinct, Random, Values
from operators.tolerances import DISTRIBUTION

WIDE = ("float32", "float64")
CLASSIC = {"uniform": "low=-1 high=3", "normal": "loc=2 scale=0.5", "exponential": "lam=4"}
CLASSIC |= {"gamma": "alpha=2.5 beta=0.5"}
LOCATED = ("normal", "logistic", "gumbel")
ONE_PARAMETER = {"exponential": "scale", "rayleigh": "scale", "weibull": "a", "pareto": "a"}
ONE_PARAMETER |= {"powerd": "a"}
FIRST = Values([0.5, 4])
SECOND = Values([1, 7])
CHANCES = Values([[0.1, 0, 0.6, 0.3], [0.5, 0.25, 0.25, 0]])
WEIGHTS = Values([0.1, 0, 0.6, 0.3])
SKEWED = Values(np.arange(1, 6001) ** 2 / (np.arange(1, 6001) ** 2).sum())


def drawn(op, *arguments, **options):
    return Case(op, *arguments, within=DISTRIBUTION, **options)


def by_row(op, *arguments, **options):
    """Each row has parameters of its own, and so is compared alone."""
    return drawn(op, *arguments, defined=lambda all_: [row for x in all_ for row in x], **options)


def numpy(op, *arguments, **options):
    return drawn(f"_npi_{op}", *arguments, numpy=True, **options)


def by_column(op, *arguments, **options):
    return numpy(op, *arguments, defined=lambda outputs: list(outputs[0].T), **options)


def twins(op):
    """Two equal nodes draw different values."""
    return drawn("elemwise_sub", *(Node(op, "shape=(3000,)") for _ in range(2)), covers=op)


def sorted_rows(outputs):
    return [outputs[0][np.argsort(outputs[0][:, 0])]]


CASES = [
    *(
        case
        for name, attrs in CLASSIC.items()
        for case in (
            drawn(f"_random_{name}", attrs, "shape=(30,100) dtype={dtype}", dtypes=FLOATS),
            drawn(f"_random_{name}_like", attrs, Random(30, 100), dtypes=FLOATS),
            twins(f"_random_{name}"),
        )
    ),
    drawn(
        "elemwise_add",
        Random(30, 100),
        Node("_random_normal", "shape=(0,100) dtype=None"),
        covers="_random_normal",
    ),
    Case("_random_normal", "shape=(2,) scale=-1", invalid="scale"),
    by_row("_sample_uniform", "shape=(3000,)", FIRST, SECOND, dtypes=WIDE),
    by_row("_sample_normal", "shape=(30,100) dtype={dtype}", FIRST, SECOND, dtypes=WIDE),
    by_row("_sample_gamma", "shape=(3000,)", FIRST, SECOND, dtypes=WIDE),
    by_row("_sample_exponential", "shape=(3000,)", FIRST),
    drawn("_sample_normal", Random(30, 100), Random(30, 100, low=0.1)),
    drawn(
        "_random_randint", "low=-3 high=2 shape=(3000,) dtype={dtype}", dtypes=("int32", "int64")
    ),
    drawn("_random_randint", "low=0 high=2000000000 shape=(3000,)"),
    Case("_random_randint", f"low=0 high={2**62} shape=(2,) dtype=int64", refused="2^52 integers"),
    by_row("_sample_multinomial", "shape=(30,100) dtype={dtype}", CHANCES, dtypes=WIDE),
    drawn("_sample_multinomial", "shape=(3000,)", WEIGHTS),
    drawn("_sample_multinomial", Node("softmax", Random(3000, 3, axes="NC"))),
    *(
        drawn(
            op,
            "shape=(3000,) get_prob=True",
            WEIGHTS,
            outputs=2,
            defined=lambda outputs: [outputs[0], outputs[1].round(3)],
            mxnet=mxnet,
        )
        for op, mxnet in (("_sample_multinomial", 1), ("_sample_categorical", 2))
    ),
    Case("_sample_multinomial", Values([3, 4]), CHANCES, mxnet=2, refused="no binomial sampler"),
    Case("_shuffle", Distinct(5, 3), dtypes=NUMERIC, defined=sorted_rows),
    drawn("_shuffle", Values(np.arange(6000)), defined=lambda outputs: [outputs[0][:3000]]),
    numpy("uniform", "low=-1 high=3 size=(3000,) dtype={dtype}", dtypes=FLOATS),
    by_column("uniform", "low=None high=9 size=(3000,2)", FIRST),
    by_column("uniform", "low=None high=None size=(-2,3000)", FIRST, SECOND, mxnet=2),
    by_column("uniform_n", "low=None high=None size=(3000,)", FIRST, SECOND),
    by_column("normal_n", "loc=1 scale=None size=(3000,)", SECOND),
    numpy("normal", "loc=None scale=None", Random(30, 1), Random(100, low=0.1)),
    *(numpy(op, "loc=2 scale=0.5 size=(3000,)") for op in LOCATED),
    *(by_column(op, "loc=None scale=None size=(3000,2)", FIRST, SECOND) for op in LOCATED),
    numpy("gamma", "shape=0.2 scale=3 size=(3000,) dtype={dtype}", dtypes=WIDE),
    numpy("gamma", "shape=900 scale=0.1 size=(3000,) dtype=float32", mxnet=2),
    by_column("gamma", "shape=None scale=None size=(3000,2) dtype=float32", FIRST, SECOND),
    by_column("gamma", "shape=2 scale=None size=(3000,2) dtype=float32", SECOND),
    numpy("laplace", "loc=2 scale=0.5 size=(3000,)", mxnet=2),
    by_column("laplace", "loc=None scale=3 size=(3000,2)", FIRST, mxnet=2),
    *(numpy(op, f"{name}=3 size=(3000,)") for op, name in ONE_PARAMETER.items()),
    *(by_column(op, f"{name}=None size=(3000,2)", FIRST) for op, name in ONE_PARAMETER.items()),
    numpy(
        "bernoulli",
        "prob=0.2 logit=None is_logit=False size=(3000,) dtype={dtype}",
        dtypes=("float32", "int32", "bool"),
    ),
    by_column("bernoulli", "prob=None logit=None is_logit=True size=(3000,2)", FIRST),
    numpy("choice", "a=5 size=(30,100)"),
    numpy("choice", "a=None size=(3000,)", Random(7)),
    numpy("choice", "a=4 size=(3000,) weighted=True", WEIGHTS),
    numpy("choice", "a=6000 size=(2500,) replace=False"),
    numpy("choice", "a=6000 size=(2500,) replace=False weighted=True", SKEWED),
    Case(
        "_npi_choice",
        "a=6 size=(6,) replace=False",
        numpy=True,
        defined=lambda outputs: [np.sort(outputs[0])],
    ),
    by_column("multinomial", "n=10 pvals=(0.2,0.5,0.1) size=(3000,)", opset=16),
    by_column("multinomial", "n=3 pvals=None size=(3000,)", WEIGHTS, opset=16),
]
