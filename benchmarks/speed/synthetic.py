"""Models of any depth or weight, written without MXNet."""

from pathlib import Path

import numpy as np

from models.model import Files
from support.mxnet_files import Node, Variable, params_parts, symbol_json

OPERATORS_PER_BLOCK = 4


def residual_network(folder: Path, blocks: int, width: int) -> Files:
    """Blocks of x + tanh(dense(x)) / blocks, each with weights of its own. Takes N x `width`.

    NumPy gives the expected output.
    """
    # The weights overlap in one pool, so they all differ and yet take little memory here.
    size = width * width
    random = np.random.default_rng(0)
    pool = random.standard_normal(size + blocks, np.float32) / width**0.5
    sample = result = random.standard_normal((1, width), np.float32)
    weights = {}
    x: Node | Variable = Variable("data")
    for block in range(blocks):
        matrix = weights[f"arg:weight{block}"] = pool[block : block + size].reshape(width, width)
        result = result + np.tanh(result @ matrix.T) / blocks
        attrs = {"num_hidden": width, "no_bias": True}
        y = Node("FullyConnected", x, Variable(f"weight{block}"), attrs, name=f"dense{block}")
        y = Node("Activation", y, "act_type=tanh", name=f"tanh{block}")
        y = Node("_div_scalar", y, {"scalar": blocks}, name=f"scaled{block}")
        x = Node("elemwise_add", x, y, name=f"sum{block}")

    folder.mkdir()
    files = Files(folder)
    files.symbol.write_text(symbol_json([x]))
    with files.params.open("wb") as stream:
        stream.writelines(params_parts(weights))
    np.savez(files.sample(0), data=sample)
    np.savez(files.expected(0), result)
    return files
