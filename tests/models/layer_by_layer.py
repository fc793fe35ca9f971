"""Runs a quantised export in ONNX Runtime with every layer fed MXNet's own inputs.

End to end, one integer that rounds the other way at a tie tips more in each later layer.
"""

from dataclasses import dataclass

import numpy as np
import onnx
from onnx import helper, numpy_helper

from support.runtime import load_session, run_session

# Of one layer's integers. A scale of 127 in place of 127.5 moves a hundred times as many.
_SHARE_AT_TIES = 1e-3


@dataclass(frozen=True)
class Layer:
    name: str
    actual: np.ndarray
    expected: np.ndarray

    @property
    def is_integer(self):
        return self.expected.dtype.kind != "f"

    @property
    def errors(self):
        """In steps, or for floats as a share of the largest value."""
        errors = np.abs(self.actual.astype(np.float64) - self.expected)
        return errors if self.is_integer else errors / np.abs(self.expected).max()

    def fault(self, tolerance):
        worst, count = self.errors.max(), np.count_nonzero(self.errors)
        if self.expected.min() == self.expected.max():
            return f"{self.name}: MXNet's result is constant"
        if not worst <= (1 if self.is_integer else tolerance):
            return f"{self.name}: off by up to {worst:.2g}"
        if self.is_integer and count > max(1, _SHARE_AT_TIES * self.expected.size):
            return f"{self.name}: {count} of {self.expected.size} integers differ"
        return None


def _anchored_values(model):
    """The name of the value that stands for each source node's first output, by the node's id."""
    (text,) = (entry.value for entry in model.metadata_props if entry.key == "onnxferry.anchors")
    rows = (line.split(" ", 2) for line in text.splitlines()[1:])
    return {node: value for node, output, value in rows if output == "0"}


def _cut(graph, name, array):
    """Makes the value an input, and appends what the graph computes for it to the outputs."""
    computed, dtype = f"{name}/computed", helper.np_dtype_to_tensor_dtype(array.dtype)
    (producer,) = (node for node in graph.node if name in node.output)
    producer.output[list(producer.output).index(name)] = computed
    graph.input.append(helper.make_tensor_value_info(name, dtype, array.shape))
    if array.dtype == np.int8:
        # ONNX Runtime runs a layer that gives int8 on integers only if a DequantizeLinear follows.
        unit = {f"{name}/one": np.float32(1), f"{name}/zero": np.int8(0)}
        graph.initializer.extend(numpy_helper.from_array(np.array(v), k) for k, v in unit.items())
        graph.node.append(helper.make_node("DequantizeLinear", [computed, *unit], [f"{name}/read"]))
        computed = f"{name}/read"
    graph.output.add(name=computed)


def run_layer_by_layer(files, written):
    """The layers, and the model's outputs as they follow from MXNet's last layers."""
    model = onnx.load(written)
    values = _anchored_values(model)
    with np.load(files.layers) as recorded:
        # A float may be optimised away, and is then compared as part of the next layer.
        kept = {n: a for n, a in recorded.items() if n in values or a.dtype.kind != "f"}
    expected = {values[node]: array for node, array in kept.items()}
    count = len(model.graph.output)
    for output in model.graph.output:
        expected.pop(output.name, None)
    for name, array in expected.items():
        _cut(model.graph, name, array)
    results = run_session(load_session(model.SerializeToString()), files.load(0)[0] | expected)
    pairs = zip(expected.items(), results[count:], strict=True)
    return [Layer(name, actual, wanted) for (name, wanted), actual in pairs], results[:count]
