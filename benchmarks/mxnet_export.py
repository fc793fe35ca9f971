"""MXNet's own exporter as a command: SYMBOL PARAMS OUT INPUTS, the last as JSON."""

import json
import sys

import mxnet as mx
import onnx.checker
import onnx.defs

symbol, params, out, described = sys.argv[1:]
inputs = json.loads(described)
with open(symbol) as stream:
    nodes = json.load(stream)["nodes"]
in_graph_order = [inputs[n["name"]] for n in nodes if n["op"] == "null" and n["name"] in inputs]

# The exporter writes opset 13, but labels and checks the file as ONNX's newest.
onnx.defs.onnx_opset_version = lambda: 13
onnx.checker.DEFAULT_CONTEXT.opset_imports = {"": 13}
mx.onnx.export_model(
    symbol,
    params,
    in_shapes=[tuple(shape) for shape, _ in in_graph_order],
    in_types=[dtype for _, dtype in in_graph_order],
    onnx_file_path=out,
)
