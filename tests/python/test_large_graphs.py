"""Long chains and wide nodes export, with the check, on a small stack and under the cap.

At these sizes a recursion overflows the stack, and quadratic work overruns the time.
"""

import json
import resource

import numpy as np
import pytest

from support.capped import capped_command
from support.mxnet_files import params_bytes

STACK_BYTES = 512 << 10
DATA, WEIGHT = [0, 0], [1, 0]


class Graph:
    """Unlike `symbol_json`, it needs no recursion."""

    def __init__(self):
        self.nodes = [
            {"op": "null", "name": "data", "attrs": {"__shape__": "(2,4)"}},
            {"op": "null", "name": "weight"},
        ]

    def __call__(self, op, *inputs, **attrs):
        attrs = {key: str(value) for key, value in attrs.items()}
        self.nodes.append({"op": op, "name": "same", "attrs": attrs, "inputs": inputs})
        return [len(self.nodes) - 1, 0]


def chain(add, count):
    x = DATA
    for _ in range(count):
        x = add("sin", x)
    return [x]


def chain_of_constants(add, count):
    x = WEIGHT
    for _ in range(count):
        x = add("sin", x)
    return [add("broadcast_add", DATA, add("sum", x))]


def chain_of_sizes(add, count):
    x = DATA
    for _ in range(count // 2):
        x = add("slice", add("Concat", x, x, dim=0), begin=(1,), end=(None,), step=(2,))
    return [add("zeros_like", x)]


def wide_constant(add, count):
    (split, _) = add("SliceChannel", WEIGHT, num_outputs=count, axis=0)
    return [add("broadcast_add", DATA, add("add_n", *([split, i] for i in range(count))))]


def wide_node_and_many_outputs(add, count):
    terms = [add("_plus_scalar", DATA, scalar=i) for i in range(count)]
    return [add("Concat", *terms, dim=1), *terms]


@pytest.mark.parametrize(
    ("build", "count"),
    [
        (chain, 50_000),
        (chain_of_constants, 20_000),
        (chain_of_sizes, 10_000),
        (wide_constant, 20_000),
        (wide_node_and_many_outputs, 10_000),
    ],
)
def test_exports(folder, build, count):
    graph = Graph()
    heads = build(graph, count)
    (folder / "net-symbol.json").write_text(json.dumps({"nodes": graph.nodes, "heads": heads}))
    weight = np.linspace(0, 1, count if build is wide_constant else 300, dtype=np.float32)
    (folder / "net-0000.params").write_bytes(params_bytes({"weight": weight}))
    done = capped_command("export", "net", cwd=folder, limits={resource.RLIMIT_STACK: STACK_BYTES})
    assert "passed" in done.stdout
