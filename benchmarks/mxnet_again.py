"""A second opinion of real MXNet on a built detector: FOLDER SAMPLE OUT_FOLDER.

It saves the outputs for the sample, and for the sample with each float moved to the next.
"""

import json
import sys
from pathlib import Path

import mxnet as mx
import numpy as np

from models.execution import bind, load_weights
from models.model import Files


def zero_skipped_regions(graph):
    """The CPU's ROIAlign leaves a region of image -1 unwritten, where the GPU's writes zeros."""
    nodes = graph["nodes"]

    def add(op, *inputs, **attrs):
        spelled = {name: str(value) for name, value in attrs.items()}
        nodes.append({"op": op, "name": f"added{len(nodes)}", "attrs": spelled, "inputs": inputs})
        return [len(nodes) - 1, 0, 0]

    for node in [node for node in nodes if node["op"] == "_contrib_ROIAlign"]:
        features, regions = node["inputs"]
        image = add("slice_axis", regions, axis=1, begin=0, end=1)
        corners = add("slice_axis", regions, axis=1, begin=1, end=5)
        inside = add("Concat", add("relu", image), corners, dim=1, num_args=2)
        pooled = add(node["op"], features, inside, **node["attrs"])
        wanted = add("Reshape", add("_greater_equal_scalar", image, scalar=0), shape=(-1,))
        node.update(op="where", attrs={}, inputs=[wanted, pooled, add("zeros_like", pooled)])
    graph.pop("node_row_ptr", None)
    return graph


folder, index, out = sys.argv[1:]
files = Files(Path(folder))
symbol = mx.sym.load_json(json.dumps(zero_skipped_regions(json.loads(files.symbol.read_text()))))
sample, _ = files.load(int(index))
nudged = {name: np.nextafter(array, np.float32(np.inf)) for name, array in sample.items()}
for name, inputs in {"plain": sample, "nudged": nudged}.items():
    outputs = bind(symbol, load_weights(files.params), inputs, {}).forward(is_train=False)
    np.savez(Path(out, name), *(output.asnumpy() for output in outputs))
