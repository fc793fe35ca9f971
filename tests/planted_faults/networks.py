"""Networks whose files are the work of the graph passes, int8 ones, and a whole classifier."""

from functools import partial

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from operators.estimator_cases import ROWS, Case
from support.int8_network import CHANNELS, int8_network
from support.mxnet_files import Node, Variable, symbol_json

_X = Variable("data")


class Network:
    def __init__(self, build, rng, shape=("N", 4, "H", "W"), sizes=(2, 4, 8, 10)):
        self.rng = rng
        self.weights = {}
        self.symbol = symbol_json([build(self)])
        self.shapes = {_X.name: shape}
        self.feeds = {_X.name: rng.uniform(-2, 2, sizes).astype(np.float32)}

    def weight(self, *shape, low=-0.4, high=0.4):
        name = f"w{len(self.weights)}"
        self.weights[name] = self.rng.uniform(low, high, shape).astype(np.float32)
        return Variable(name)

    def conv(self, x, channels, filters, attrs=""):
        attrs = f"kernel=(3,3) num_filter={filters} {attrs}"
        return Node(
            "Convolution", attrs, x, self.weight(filters, channels, 3, 3), self.weight(filters)
        )

    def dense(self, x, width, units):
        return Node(
            "FullyConnected",
            {"num_hidden": units},
            x,
            self.weight(units, width),
            self.weight(units),
        )

    def norm(self, x, channels):
        statistics = [
            self.weight(channels, low=low, high=low + 1) for low in (0.5, -0.5, -0.5, 0.5)
        ]
        return Node("BatchNorm", "fix_gamma=False", x, *statistics)


def _with_scalar(op, x, number):
    return Node(f"_{op}_scalar", {"scalar": number}, x)


def _mean_of_image(x):
    return Node("Flatten", Node("Pooling", "kernel=(1,1) global_pool=True pool_type=avg", x))


def _folded_weights(net):
    x = _with_scalar("plus", _with_scalar("mul", net.norm(net.conv(_X, 4, 6), 6), 1.5), 0.25)
    attrs = "kernel=(2,2) stride=(2,2) num_filter=6 num_group=2"
    x = net.norm(Node("Deconvolution", attrs, x, net.weight(6, 3, 2, 2)), 6)
    return net.norm(net.dense(_mean_of_image(x), 6, 5), 5)


def _merged_movements(net):
    x = net.conv(Node("Pad", "mode=constant pad_width=(0,0,0,0,1,2,2,1)", _X), 4, 4)
    x = Node(
        "slice_axis", "axis=3 begin=0 end=-1", Node("slice_axis", "axis=2 begin=1 end=None", x)
    )
    x = Node("repeat", "axis=3 repeats=2", Node("repeat", "axis=2 repeats=2", x))
    x = Node("Concat", "dim=1 num_args=2", Node("Concat", "dim=1 num_args=2", x, Node("abs", x)), x)
    x = Node("transpose", "axes=(0,2,1,3)", Node("transpose", "axes=(0,2,3,1)", x))
    return Node("expand_dims", "axis=1", Node("sum", "axis=1", x))


def _fused_activations(net):
    def hard_sigmoid(x):
        return _with_scalar("div", Node("clip", "a_min=0 a_max=6", _with_scalar("plus", x, 3)), 6)

    x = net.conv(_X, 4, 6)
    return hard_sigmoid(net.conv(Node("elemwise_mul", x, hard_sigmoid(x)), 6, 4))


def _classifier(net):
    """Large enough for the check to spend no more samples on it than on a real model."""
    x = Node("Activation", "act_type=relu", net.norm(net.conv(_X, 4, 16, "pad=(1,1)"), 16))
    x = Node("Pooling", "kernel=(3,3) stride=(2,2) pad=(1,1) pool_type=max", x)
    inner = Node("clip", "a_min=0 a_max=6", net.norm(net.conv(x, 16, 16, "pad=(1,1)"), 16))
    x = Node("LeakyReLU", "act_type=leaky slope=0.1", Node("elemwise_add", x, inner))
    return Node("softmax", net.dense(_with_scalar("mul", _mean_of_image(x), 0.25), 16, 10))


def _int8(blocks, rng):
    def build(net):
        head, net.weights = int8_network(rng, blocks)
        return head

    return Network(build, rng, ("N", CHANNELS, 16, 16), (1, CHANNELS, 16, 16))


NETWORKS = {
    "folded weights": lambda rng: Network(_folded_weights, rng),
    "merged movements": lambda rng: Network(_merged_movements, rng),
    "fused activations": lambda rng: Network(_fused_activations, rng),
    "classifier": lambda rng: Network(_classifier, rng, ("N", 4, 96, 96), (1, 4, 96, 96)),
    "int8": partial(_int8, 1),
    "deep int8": partial(_int8, 8),
}


def _categories(rng):
    columns = {"few": rng.integers(4, size=ROWS).astype(str), "many": rng.integers(50, size=ROWS)}
    return pd.DataFrame(columns | {"amount": rng.normal(size=ROWS)}), np.arange(ROWS) % 3


ONE_HOT_PRODUCTS = [
    Case(
        make_pipeline(
            make_column_transformer(
                (OneHotEncoder(handle_unknown="ignore"), ["few", "many"]),
                (StandardScaler(), ["amount"]),
            ),
            model,
        ),
        _categories,
    )
    for model in (LogisticRegression(), Ridge())
]
