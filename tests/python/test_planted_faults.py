"""The check fails on a wrong file and names the node, and passes a right one that is hard."""

import subprocess
import sys

import numpy as np
import onnx
import pytest
from onnx import numpy_helper

import onnxferry
from support.mxnet_files import Node, Variable, save_model

SHAPES = {
    "stem_weight": (6, 3, 3, 3),
    "norm_gamma": (6,),
    "norm_beta": (6,),
    "norm_mean": (6,),
    "norm_var": (6,),
    "left_weight": (4, 6, 1, 1),
    "right_weight": (4, 6, 3, 3),
    "dense_weight": (5, 8),
    "dense_bias": (5,),
}
ATTRIBUTES = {
    "stem": "kernel=(3,3) pad=(1,1) num_filter=6 no_bias=True",
    "norm": "fix_gamma=True eps=0.001",
    "leaky": "act_type=leaky slope=0.1",
    "pool": "kernel=(3,3) stride=(2,2) pad=(1,1) pool_type=avg count_include_pad=False",
    "left": "kernel=(1,1) num_filter=4 no_bias=True",
    "right": "kernel=(3,3) pad=(1,1) num_filter=4 no_bias=True",
    "joined": "dim=1 num_args=2",
    "peak": "kernel=(1,1) global_pool=True pool_type=max",
    "dense": "num_hidden=5",
    "prob": "axis=1",
}


def save_network(prefix, **changes):
    def layer(op, name, *inputs):
        weights = [Variable(key) for key in SHAPES if key.startswith(f"{name}_")]
        attributes = [ATTRIBUTES.get(name, ""), changes.get(name, "")]
        return Node(op, *inputs, *weights, *attributes, name=name)

    x = layer("Convolution", "stem", Variable("data"))
    x = layer("LeakyReLU", "leaky", layer("BatchNorm", "norm", x))
    x = layer("Pooling", "pool", x)
    left, right = layer("Convolution", "left", x), layer("Convolution", "right", x)
    x = layer("Concat", "joined", layer("elemwise_sub", "gap", left, right), left)
    x = layer("softmax", "prob", layer("FullyConnected", "dense", layer("Pooling", "peak", x)))

    random = np.random.default_rng(0)
    weights = {name: random.normal(0, 0.4, shape) for name, shape in SHAPES.items()}
    weights["norm_var"] = random.uniform(0.5, 2, 6)
    return save_model(prefix, [x], {name: w.astype("float32") for name, w in weights.items()})


def export(symbol):
    path = symbol.with_suffix(".onnx")
    onnxferry.export(symbol, path)
    return path


def run_check(symbol, path):
    command = [sys.executable, "-m", "onnxferry", "check", symbol, path]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return done.returncode, done.stdout + done.stderr


def assert_blames(symbol, path, name):
    status, text = run_check(symbol, path)
    assert status == 1, text
    assert f'first at node "{name}"' in text


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    symbol = save_network(tmp_path_factory.mktemp("planted") / "net")
    return symbol, export(symbol)


def node_of(model, op, index=0):
    return [node for node in model.graph.node if node.op_type == op][index]


def swap_operands(op):
    return lambda model: node_of(model, op).input.reverse()


def replace_operator(op, other):
    return lambda model: setattr(node_of(model, op), "op_type", other)


def change_weight(op, index, amount):
    def plant(model):
        name = node_of(model, op, index).input[1]
        (tensor,) = [t for t in model.graph.initializer if t.name == name]
        weight = numpy_helper.to_array(tensor).copy()
        weight.flat[7] += amount
        tensor.CopyFrom(numpy_helper.from_array(weight, name))

    return plant


def set_pads(op, pads):
    def plant(model):
        (attribute,) = [a for a in node_of(model, op).attribute if a.name == "pads"]
        attribute.ints[:] = pads

    return plant


EDITS = {
    "operands swapped": (swap_operands("Sub"), "gap"),
    "parts joined in the wrong order": (swap_operands("Concat"), "joined"),
    "another operator": (replace_operator("Sub", "Add"), "gap"),
    "one weight changed": (change_weight("Conv", 1, 0.05), "left"),
    "one folded weight changed": (change_weight("Conv", 0, 0.05), "norm"),
    "a pad on the wrong side": (set_pads("Conv", [2, 1, 0, 1]), "norm"),
    "a pad off by one": (set_pads("Conv", [1, 1, 1, 0]), "norm"),
}


def edited(path, folder, plant=None, *, foreign=False):
    model = onnx.load(path)
    if plant:
        plant(model)
    if foreign:
        del model.metadata_props[:]
    onnx.save(model, folder / "edited.onnx")
    return folder / "edited.onnx"


@pytest.mark.parametrize("foreign", [False, True])
def test_a_right_file_passes(network, tmp_path, foreign):
    symbol, path = network
    status, text = run_check(symbol, edited(path, tmp_path, foreign=foreign))
    assert status == 0, text
    assert "--sample" not in text


@pytest.mark.parametrize("fault", EDITS)
def test_an_edited_file_is_blamed_where_the_fault_starts(network, tmp_path, fault):
    symbol, path = network
    plant, name = EDITS[fault]
    assert_blames(symbol, edited(path, tmp_path, plant), name)


@pytest.mark.parametrize("fault", EDITS)
def test_an_edited_file_fails_without_anchors_too(network, tmp_path, fault):
    symbol, path = network
    status, text = run_check(symbol, edited(path, tmp_path, EDITS[fault][0], foreign=True))
    assert status == 1, text


def test_the_least_change_to_a_weight_is_found(network, tmp_path):
    symbol, path = network
    assert_blames(symbol, edited(path, tmp_path, change_weight("Conv", 1, 2e-7)), "left")


@pytest.mark.parametrize(
    ("name", "misread"),
    [
        ("norm", "fix_gamma=False"),
        ("norm", "eps=0.00001"),
        ("leaky", "slope=0.1001"),
        ("pool", "count_include_pad=True"),
        ("pool", "pooling_convention=full"),
        ("peak", "pool_type=avg"),
        ("prob", "axis=0"),
    ],
)
def test_a_misread_attribute_is_blamed_on_its_node(network, tmp_path, name, misread):
    wrong = export(save_network(tmp_path / "wrong", **{name: misread}))
    assert_blames(network[0], wrong, name)


def save_detector(prefix, factor):
    """No sample gets past the threshold, so none reaches the last node."""
    data = Variable("data", "__shape__=(2,8)")
    excess = Node("_minus_scalar", data, "scalar=1000", name="excess")
    found = Node("Activation", excess, "act_type=relu", name="found")
    return save_model(prefix, [Node("_mul_scalar", found, {"scalar": factor}, name="scaled")])


def test_a_fault_that_no_sample_reaches_is_found(tmp_path):
    wrong = export(save_detector(tmp_path / "wrong", 3))
    assert_blames(save_detector(tmp_path / "net", 2), wrong, "scaled")


def test_a_fault_that_needs_many_rows_is_found(tmp_path):
    def first_rows(count):
        head = Node("slice", f"begin=(0,) end=({count},)", Variable("x"), name="rows")
        return save_model(tmp_path / f"first{count}", [head])

    path = onnxferry.export(first_rows(10), tmp_path / "net.onnx", inputs={"x": ("N", 2)}).path
    with pytest.raises(onnxferry.CheckFailedError):
        onnxferry.check(first_rows(11), path, inputs={"x": ("N", 2)})


def test_a_vacuous_pass_says_so(tmp_path):
    symbol = save_detector(tmp_path / "net", 2)
    status, text = run_check(symbol, edited(export(symbol), tmp_path, foreign=True))
    assert status == 0, text
    assert "scaled" in text
    assert "--sample" in text


@pytest.mark.parametrize("foreign", [False, True])
def test_near_ties_raise_no_alarm(tmp_path, foreign):
    """All channels are equal but for rounding, which folding the BatchNorm changes."""
    random = np.random.default_rng(0)
    gain = random.uniform(1, 2, 6)
    weights = {
        "weight": random.normal(size=(1, 3, 3, 3)) * gain.reshape(6, 1, 1, 1),
        "gamma": 1 / gain,
        "beta": np.zeros(6),
        "mean": np.zeros(6),
        "var": np.ones(6),
    }
    weight, *statistics = map(Variable, weights)
    x = Node("Convolution", Variable("data"), weight, ATTRIBUTES["stem"])
    x = Node("argmax", Node("BatchNorm", x, *statistics, "fix_gamma=False"), "axis=1")
    symbol = save_model(tmp_path / "net", [x], {k: w.astype("float32") for k, w in weights.items()})
    status, text = run_check(symbol, edited(export(symbol), tmp_path, foreign=foreign))
    assert status == 0, text
    assert "tipped a close decision" in text
