"""MXNet's control-flow nodes. Each dict maps a subgraph's variables to the values that feed them.

`prefix="_npx"` gives the forms of MXNet 2.0.
"""

from support.mxnet_files import Node, Variable, name_nodes


def _variables(outputs):
    return [node for node in name_nodes(outputs) if isinstance(node, Variable)]


def _positions(variables, among):
    return [list(among).index(variable) for variable in variables]


def _node(op, subgraphs, inputs, attrs):
    arguments = len(inputs) + (0 if op.startswith("_npx") else len(subgraphs))
    counts = {"num_args": arguments, "num_outputs": len(subgraphs[-1])}
    return Node(op, counts, attrs, *inputs.values(), subgraphs=subgraphs)


def foreach(rows, new_states, sequences, states, others=None, *, prefix=""):
    body, others = rows + new_states, others or {}
    attrs = {
        "num_out_data": len(rows),
        "in_data_locs": _positions(sequences, _variables(body)),
        "in_state_locs": _positions(states, _variables(body)),
        "remain_locs": _positions(others, _variables(body)),
    }
    if prefix:
        attrs["in_state_index"] = list(range(len(states)))
    return _node(f"{prefix}_foreach", [body], sequences | states | others, attrs)


def while_loop(condition, rows, new_states, states, others=None, *, max_iterations, prefix=""):
    body, inputs = rows + new_states, states | (others or {})
    attrs = {
        "num_out_data": len(rows),
        "max_iterations": max_iterations,
        "cond_input_locs": _positions(_variables([condition]), inputs),
        "func_input_locs": _positions(_variables(body), inputs),
        "func_var_locs": _positions(states, _variables(body)),
    }
    return _node(f"{prefix}_while_loop", [[condition], body], inputs, attrs)


def cond(condition, then, otherwise, inputs, *, prefix=""):
    subgraphs = {"cond": [condition], "then": then, "else": otherwise}
    attrs = {
        f"{name}_input_locs": _positions(_variables(outputs), inputs)
        for name, outputs in subgraphs.items()
    }
    return _node(f"{prefix}_cond", list(subgraphs.values()), inputs, attrs)
