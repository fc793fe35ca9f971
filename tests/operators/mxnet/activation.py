"""Activations and dropout."""

import numpy as np

from operators.cases import ALL, FLOATS, Case, Node
from operators.inputs import Edges, Random, Values, Weight
from operators.tolerances import DISTRIBUTION, ULPS, UNIT_ULPS

SPREAD = np.concatenate([np.linspace(-6, 6, 25), [-80, -20.5, -11, 1e-4, 11, 19.5, 20.5, 80]])
WIDE = ("float32", "float64")


def activation(op, attributes, **options):
    options = {"dtypes": FLOATS, "within": UNIT_ULPS, "symbolic": ALL} | options
    return Case(op, attributes, Values(SPREAD.reshape(3, 11)), **options)


def gelu_by_tanh():
    """No released wheel has it."""
    x = Values(SPREAD)
    cubic = Node("_mul_scalar", "scalar=0.044715", Node("_power_scalar", "scalar=3", x))
    inner = Node("_mul_scalar", f"scalar={np.sqrt(2 / np.pi)}", Node("elemwise_add", x, cubic))
    gate = Node("_plus_scalar", "scalar=1", Node("tanh", inner))
    derived = Node("elemwise_mul", Node("_mul_scalar", "scalar=0.5", x), gate)
    return Case(
        "LeakyReLU",
        "act_type=gelu_tanh",
        x,
        dtypes=WIDE,
        within=UNIT_ULPS,
        derived=derived,
    )


def gelu_by_erf():
    x = Values(SPREAD)
    derived = Node("LeakyReLU", "act_type=gelu", x)
    return Case("LeakyReLU", "act_type=gelu_erf", x, within=UNIT_ULPS, derived=derived)


CASES = [
    # In float32, oneDNN turns a NaN into 0, where MXNet's own kernel passes it on.
    Case("Activation", "act_type=relu", Edges(), dtypes=("float16", "float64")),
    Case("Activation", "act_type=relu", Edges(keep=lambda x: ~np.isnan(x))),
    *(activation("Activation", f"act_type={name}") for name in ("sigmoid", "tanh", "softsign")),
    *(
        Case("Activation", f"act_type={name}", Edges(), dtypes=FLOATS, within=UNIT_ULPS)
        for name in ("sigmoid", "tanh", "softrelu")
    ),
    activation("Activation", "act_type=softrelu"),
    *(activation("Activation", f"act_type={name}", mxnet=2) for name in ("log_sigmoid", "mish")),
    Case("Activation", "act_type=relu", Random(3), dtypes="int32", invalid="floats"),
    Case("Activation", "act_type=swish", Random(3), invalid="expected one of"),
    *(
        Case("LeakyReLU", attributes, Edges(), dtypes=FLOATS, within=ULPS)
        for attributes in (
            "",
            "slope=0.1",
            "slope=-0.5",
            "act_type=rrelu",
            "act_type=rrelu lower_bound=0.3 upper_bound=0.9",
        )
    ),
    *(
        activation("LeakyReLU", attributes)
        for attributes in (
            "slope=3",
            "act_type=elu",
            "act_type=elu slope=1.5",
            "act_type=selu",
        )
    ),
    activation("LeakyReLU", "act_type=gelu", within=UNIT_ULPS.at("float32")),
    gelu_by_erf(),
    gelu_by_tanh(),
    *(
        Case(
            "LeakyReLU",
            "act_type=prelu",
            Random(x),
            Weight(gamma),
            dtypes=FLOATS,
            within=ULPS,
        )
        for x, gamma in [
            ((1, 3, 4, 4), (3,)),
            ((2, 4, 4, 4), (4,)),
            ((2, 3), (3,)),
            ((3, 3, 5), (3,)),
            ((2, 3, 4, 5), (1,)),
            ((2, 3, 4), (1, 3)),
        ]
    ),
    *(
        Case(
            "LeakyReLU",
            "act_type=prelu",
            Random(x),
            Weight(gamma),
            dtypes="float64",
            within=ULPS,
            symbolic=None,
        )
        for x, gamma in [
            ((5,), (5,)),
            ((2, 3), (2, 3)),
            ((2, 3, 4), (2, 1)),
            ((2, 3, 4), (2,)),
        ]
    ),
    Case(
        "LeakyReLU",
        "act_type=prelu",
        Random(2, 3, 4),
        Weight(4),
        dtypes="float64",
        invalid="gamma",
    ),
    Case("Dropout", Edges(), dtypes=FLOATS),
    Case("Dropout", "p=0.9 axes=(1,) mode=training cudnn_off=True", Random(2, 3)),
    Case("Dropout", "p=0 mode=always", Random(2, 3)),
    Case(
        "Dropout",
        "p=0.75 mode=always",
        Values(np.ones((50, 80))),
        dtypes=FLOATS,
        within=DISTRIBUTION,
    ),
    Case(
        "Dropout",
        "p=0.5 mode=always axes=(1,)",
        Values(np.ones((4000, 2))),
        within=DISTRIBUTION,
    ),
]
