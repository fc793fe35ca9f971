"""What the operators that read an input say about its samples and its type."""

import numpy as np
import pytest

import onnxferry
from support.control_flow import cond, foreach, while_loop
from support.mxnet_files import Node, Variable, save_model
from support.runtime import load_session, run_session

TABLE = np.arange(28, dtype="float32").reshape(7, 4)
IDS = np.array([3, 6, 0], "int32")


def exported(folder, heads, weights, inputs, **modes):
    model = save_model(folder / "net", heads, weights, **modes)
    return onnxferry.export(model, folder / "net.onnx", inputs=inputs)


def run(result, **feeds):
    return run_session(load_session(result.path), feeds)


def in_a_branch(looked_up, inputs):
    return cond(Node("max", looked_up), [looked_up], [Node("abs", looked_up)], inputs)[0]


def in_foreach(looked_up, inputs):
    rows = {inner: Node("expand_dims", outer, "axis=0") for inner, outer in inputs.items()}
    return foreach([looked_up], [], rows, {})[0]


def in_a_while_loop(looked_up, inputs):
    left = Variable("left")
    states = {left: Node("_ones", "shape=(1,)")}
    counted = Node("_minus_scalar", left, "scalar=1")
    goes_on = Node("_copy", left)
    return while_loop(goes_on, [looked_up], [counted], states, inputs, max_iterations=1)[0]


@pytest.mark.parametrize("enclose", [in_a_branch, in_foreach, in_a_while_loop])
def test_lengths_are_drawn_in_range_for_a_subgraph(folder, enclose):
    """Of 100 lengths drawn without regard to their sequence, some would be out of range."""
    steps, lengths = Variable("inner_steps"), Variable("inner_lengths")
    looked_up = Node("SequenceLast", steps, lengths, "use_sequence_length=True")
    head = enclose(looked_up, {steps: Variable("steps"), lengths: Variable("lengths")})
    result = exported(folder, [head], None, {"steps": (3, 100, 2), "lengths": (100,)})
    assert result.report.check.samples


def embedded(ids):
    return Node("Embedding", ids, Variable("table"), "input_dim=7 output_dim=4")


@pytest.mark.parametrize("other", ["weight", "computed weight", "cast", "input"])
def test_ids_that_meet_integers_stay_integers(folder, other):
    ids, step = Variable("ids"), Variable("step", "__dtype__=4" if other == "input" else "")
    steps = np.array([2**24 + 1, 1, 2], "int32")
    operand = {"computed weight": Node("abs", step), "cast": Node("Cast", step, "dtype=int32")}
    heads = [Node("elemwise_add", ids, operand.get(other, step)), embedded(ids)]
    fed, stored = ({"step": steps}, {}) if other == "input" else ({}, {"step": steps})
    inputs = dict.fromkeys(["ids", *fed], ((3,), "int32"))
    result = exported(folder, heads, {"table": TABLE} | stored, inputs)
    np.testing.assert_array_equal(run(result, ids=IDS, **fed)[0], IDS + steps, strict=True)


def test_ids_that_meet_float64_are_not_rounded(folder):
    ids = Variable("ids")
    heads = [Node("_npi_multiply", ids, Variable("scale")), embedded(ids)]
    weights = {"table": TABLE, "scale": np.ones(3)}
    result = exported(folder, heads, weights, {"ids": ((3,), "int32")}, mxnet=2, numpy=True)
    large = IDS + 2**24
    np.testing.assert_array_equal(run(result, ids=large)[0], large.astype("float64"), strict=True)


def test_two_inputs_that_meet_are_both_cast(folder):
    first, second = Variable("first"), Variable("second")
    mask = Node("expand_dims", Node("broadcast_not_equal", first, second), "axis=1")
    picked = [Node("one_hot", ids, "depth=7") for ids in (first, second)]
    head = Node("broadcast_mul", Node("elemwise_add", *picked), mask)
    result = exported(folder, [head], None, dict.fromkeys(["first", "second"], ((3,), "int32")))
    expected = (np.eye(7)[IDS] + np.eye(7)[IDS[::-1]]) * [[1], [0], [1]]
    np.testing.assert_array_equal(run(result, first=IDS, second=IDS[::-1].copy())[0], expected)
