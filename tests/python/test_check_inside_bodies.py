"""The check names a fault inside a loop or a branch, whether or not the samples reach it."""

import onnx
import pytest

import onnxferry
from support.control_flow import cond, foreach, while_loop
from support.mxnet_files import Node, Variable, save_model

x, y, s, u, v = map(Variable, "xysuv")
SHAPES = {"first": ("T", 3), "second": ("T", 3)}
first, second = map(Variable, SHAPES)


def never(value):
    return Node("_greater_scalar", "scalar=1e30", Node("sum", value))


def faulty(a, b):
    return Node("tanh", Node("elemwise_sub", Node("sin", a), b, name="gap"))


def untaken_branch(a, b):
    then = [faulty(u, v), Node("cos", u)]
    return cond(never(u), then, [Node("exp", u), Node("abs", v)], {u: a, v: b})


def in_foreach():
    return foreach([faulty(x, y)], [], {x: first, y: second}, {})


def in_untaken_branch():
    return untaken_branch(first, second)


def in_untaken_branch_of_foreach():
    return foreach([untaken_branch(x, y)], [], {x: first, y: second}, {})


def in_loop_that_never_runs():
    return while_loop(never(s), [], [faulty(s, y)], {s: first}, {y: second}, max_iterations=3)


def nodes_of(graph):
    for node in graph.node:
        yield node
        for attribute in node.attribute:
            yield from nodes_of(attribute.g)


def check_with_fault(folder, head, op, plant):
    symbol, path = save_model(folder / "net", [head]), folder / "net.onnx"
    onnxferry.export(symbol, path, inputs=SHAPES)
    model = onnx.load(path)
    (node,) = (node for node in nodes_of(model.graph) if node.op_type == op)
    plant(node)
    onnx.save(model, path)
    with pytest.raises(onnxferry.CheckFailedError) as failure:
        onnxferry.check(symbol, path)
    return str(failure.value)


@pytest.mark.parametrize(
    "build", [in_foreach, in_untaken_branch, in_untaken_branch_of_foreach, in_loop_that_never_runs]
)
def test_the_inner_node_is_named(tmp_path, build):
    head = build()
    head.name = "outer"
    message = check_with_fault(tmp_path, head, "Sub", lambda node: node.input.reverse())
    assert 'first at node "gap" (elemwise_sub)' in message
    assert f'inside node "outer" ({head.op})' in message


def test_an_untaken_branch_must_read_the_right_values(tmp_path):
    def read_the_other_input(node):
        node.input[0] = "second"

    assert "(sin)" in check_with_fault(tmp_path, in_untaken_branch(), "Sin", read_the_other_input)


def test_an_untaken_branch_must_hand_back_the_right_values(tmp_path):
    def swap_results(node):
        onnx.helper.get_node_attr_value(node, "then_branch").output.reverse()

    assert "inside node" in check_with_fault(tmp_path, in_untaken_branch(), "If", swap_results)


def test_every_blocker_in_a_body_is_named_with_its_owner(tmp_path):
    body = Node("Mystery", Node("Riddle", x, name="one"), name="two")
    head = foreach([body], [], {x: first}, {})
    head.name = "outer"
    with pytest.raises(onnxferry.UnsupportedError, match="cannot export 1 of 1 node") as refusal:
        onnxferry.export(save_model(tmp_path / "net", [head]), tmp_path / "net.onnx")
    assert 'node "one" (Riddle), inside node "outer"' in str(refusal.value)
    assert 'node "two" (Mystery), inside node "outer"' in str(refusal.value)
