"""Models of any depth or weight, written without MXNet."""

import json
from pathlib import Path

import numpy as np

from models.model import Files
from support.mxnet_files import params_parts

OPERATORS_PER_BLOCK = 4


def residual_network(folder: Path, blocks: int, width: int) -> Files:
    """Blocks of x + tanh(dense(x)) / blocks, each with weights of its own. Takes N x `width`.

    NumPy gives the expected output.
    """
    nodes: list[dict[str, object]] = []

    def add(op: str, name: str, *inputs: int, **attrs: object) -> int:
        edges = [[node, 0, 0] for node in inputs]
        strings = {key: str(value) for key, value in attrs.items()}
        nodes.append({"op": op, "name": name, "attrs": strings, "inputs": edges})
        return len(nodes) - 1

    # The weights overlap in one pool, so they all differ and yet take little memory here.
    size = width * width
    random = np.random.default_rng(0)
    pool = random.standard_normal(size + blocks, np.float32) / width**0.5
    sample = result = random.standard_normal((1, width), np.float32)
    weights = {}
    x = add("null", "data")
    for block in range(blocks):
        matrix = weights[f"arg:weight{block}"] = pool[block : block + size].reshape(width, width)
        result = result + np.tanh(result @ matrix.T) / blocks
        weight = add("null", f"weight{block}")
        y = add("FullyConnected", f"dense{block}", x, weight, num_hidden=width, no_bias=True)
        y = add("Activation", f"tanh{block}", y, act_type="tanh")
        y = add("_div_scalar", f"scaled{block}", y, scalar=blocks)
        x = add("elemwise_add", f"sum{block}", x, y)

    folder.mkdir()
    files = Files(folder)
    variables = [index for index, node in enumerate(nodes) if node["op"] == "null"]
    graph = {"nodes": nodes, "arg_nodes": variables, "heads": [[x, 0, 0]]}
    files.symbol.write_text(json.dumps(graph | {"attrs": {"mxnet_version": ["int", 10901]}}))
    with files.params.open("wb") as stream:
        stream.writelines(params_parts(weights))
    np.savez(files.sample(0), data=sample)
    np.savez(files.expected(0), result)
    return files
