"""Builds the convolutions and dense layers that MXNet's oneDNN backend fuses."""

from operators.cases import Node, Variable

RELU = ("Activation", "act_type=relu")


def _variables(count):
    return [Variable() for _ in range(count)]


def fused_steps(op, attrs, *, norm=None, act=None, add=False, act_after=None, adds_data=False):
    """The attributes and the subgraphs of a fused node. An activation is (operator, attributes)."""
    data, *weights = _variables(2 if "no_bias=True" in attrs else 3)
    y = Node(op, attrs, data, *weights)
    flags = {}
    if norm is not None:
        y = Node("BatchNorm", norm, y, *_variables(4))
        flags["with_bn"] = "true"
    if act:
        y = Node(*act, y)
        flags["with_act" if op == "Convolution" else "with_eltwise"] = "true"
    if add or adds_data:
        y = Node("elemwise_add", y, data if adds_data else Variable())
        flags["with_sum"] = "true"
    if adds_data:
        flags["dedup_sum"] = "true"
    if act_after:
        y = Node(*act_after, y)
        flags["with_postsum_act"] = "true"
    return flags, [[y]]
