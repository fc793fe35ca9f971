"""Builds a quantised model in MXNet's interpreter, and records what each of its layers gives."""

import json
import pickle
import sys

import mxnet as mx
import numpy as np
from mxnet.contrib.quantization import quantize_model_mkldnn

from models.builder import build
from models.execution import bind, load_symbol, load_weights, save_weights
from models.model import Files

_CALIBRATION_SAMPLES = 4


def _quantize(model, files):
    original = Files(files.folder.with_name(model.original.name))
    symbol, weights = load_symbol(original.symbol, {}), load_weights(original.params)
    states = {name: weights.pop(name) for name in symbol.list_auxiliary_states()}
    random, sizes = np.random.default_rng(2), model.sizes[0] | {"N": _CALIBRATION_SAMPLES}
    samples = {name: feed.draw(random, sizes) for name, feed in model.inputs.items()}
    symbol, weights, states = quantize_model_mkldnn(
        symbol,
        weights,
        states,
        data_names=sorted(samples),
        label_names=None,
        calib_mode=model.calibration,
        calib_data=mx.io.NDArrayIter(samples, batch_size=_CALIBRATION_SAMPLES),
        quantized_dtype="auto",
    )
    symbol.save(str(files.symbol))
    save_weights(files.params, symbol, weights | states)


def _is_quantized(node):
    return "quantize" in node["op"] or "quantized" in node.get("attrs", {})


def _ids_after(nodes, inputs):
    """The operators that depend on these inputs, and so are no part of a weight."""
    reached = set()
    for index, node in enumerate(nodes):
        if node["name"] in inputs or any(entry[0] in reached for entry in node["inputs"]):
            reached.add(index)
    return {index for index in reached if nodes[index]["op"] != "null"}


def _record_layers(model, files):
    """Records each quantised node, and each operator whose first output one of those reads."""
    graph = json.loads(files.symbol.read_text())
    nodes = graph["nodes"]
    ids = {index for index, node in enumerate(nodes) if _is_quantized(node)}
    ids |= {entry[0] for index in ids for entry in nodes[index]["inputs"] if entry[1] == 0}
    ids = sorted(ids & _ids_after(nodes, model.inputs))
    graph["heads"] = [[index, 0, 0] for index in ids]
    symbol = mx.sym.load_json(json.dumps(graph))
    executor = bind(symbol, load_weights(files.params), files.load(0)[0], {})
    outputs = [output.asnumpy() for output in executor.forward(is_train=False)]
    np.savez(files.layers, **dict(zip(map(str, ids), outputs, strict=True)))


def build_quantized(model, files):
    if model.original:
        _quantize(model, files)
    build(model, files)
    _record_layers(model, files)


if __name__ == "__main__":
    build_quantized(*pickle.load(sys.stdin.buffer))
