"""Long chains and wide nodes export, with the check, on a small stack and under the cap.

At these sizes a recursion overflows the stack, and quadratic work overruns the time.
"""

import resource

import numpy as np
import pytest

from support.capped import capped_command
from support.mxnet_files import Node, Variable, save_model

STACK_BYTES = 512 << 10
DATA, WEIGHT = Variable("data", "__shape__=(2,4)"), Variable("weight")


def chain(count):
    x = DATA
    for _ in range(count):
        x = Node("sin", x)
    return [x]


def chain_of_constants(count):
    x = WEIGHT
    for _ in range(count):
        x = Node("sin", x)
    return [Node("broadcast_add", DATA, Node("sum", x))]


def chain_of_sizes(count):
    x = DATA
    for _ in range(count // 2):
        x = Node("slice", Node("Concat", x, x, "dim=0"), "begin=(1,) end=(None,) step=(2,)")
    return [Node("zeros_like", x)]


def wide_constant(count):
    split = Node("SliceChannel", WEIGHT, f"num_outputs={count} axis=0")
    return [Node("broadcast_add", DATA, Node("add_n", *(split[i] for i in range(count))))]


def wide_node_and_many_outputs(count):
    terms = [Node("_plus_scalar", DATA, {"scalar": i}) for i in range(count)]
    return [Node("Concat", *terms, "dim=1"), *terms]


@pytest.mark.parametrize(
    ("build", "count"),
    [
        (chain, 50_000),
        (chain_of_constants, 20_000),
        (chain_of_sizes, 10_000),
        (wide_constant, 16_000),
        (wide_node_and_many_outputs, 10_000),
    ],
)
def test_exports(folder, build, count):
    weight = np.linspace(0, 1, count if build is wide_constant else 300, dtype=np.float32)
    save_model(folder / "net", build(count), {"weight": weight})
    done = capped_command("export", "net", cwd=folder, limits={resource.RLIMIT_STACK: STACK_BYTES})
    assert "passed" in done.stdout
