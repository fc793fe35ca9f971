"""Seeded weights under which signals neither die nor blow up.

One forward pass in MXNet rescales each layer's weights as its output appears, and gives each
BatchNorm statistics near those of its input.
"""

import ctypes
import json
import math
import re

import mxnet as mx
import numpy as np

from models.execution import bind

_LINEAR = {"Convolution", "Deconvolution", "FullyConnected", "_sg_mkldnn_conv"}
# How many standard deviations of a quantised layer's output fit in its calibrated range.
_DEVIATIONS_IN_RANGE = 6
_FLOAT_OPERATORS = {
    "_contrib_quantize_v2": "_copy",
    "_contrib_dequantize": "_copy",
    "_contrib_quantized_pooling": "Pooling",
}
_QUANTISING_ATTRS = ("quantized", "min_calib_range", "max_calib_range", "out_type")


def draw_weight(random, name, shape):
    if re.search(r"(gamma|var|scale)$", name):
        return random.uniform(0.7, 1.3, shape).astype(np.float32)
    reach = math.sqrt(3 / math.prod(shape[1:])) if len(shape) > 1 else 0.15
    values = random.random(shape, np.float32)
    values -= 0.5
    values *= 2 * reach
    return values


def _as_float(node, nodes):
    """Turns a quantised node into the float one that it stands for."""
    attrs = node.get("attrs", {})
    if node["op"] in _FLOAT_OPERATORS or "quantized" in attrs:
        node["op"] = _FLOAT_OPERATORS.get(node["op"], node["op"])
        node["attrs"] = {key: attrs[key] for key in attrs.keys() - _QUANTISING_ATTRS}
        node["inputs"] = [e for e in node["inputs"] if e[1] == 0 or nodes[e[0]]["op"] == "null"]


def _magnitude(array):
    return float(np.sqrt(np.mean(np.square(array.asnumpy(), dtype=np.float64))))


class _Calibration:
    def __init__(self, symbol, weights, pending):
        self.weights = weights
        self.pending = set(pending)
        graph = json.loads(symbol.tojson())
        self.nodes = graph["nodes"]
        self.targets = {}
        for index, node in enumerate(self.nodes):
            if limit := node.get("attrs", {}).get("max_calib_range"):
                self.targets[index] = float(limit) / _DEVIATIONS_IN_RANGE
            if node["op"] != "null":
                # Names repeat in saved graphs, and MXNet's monitor reports nothing else.
                node["name"] = f"#{index}"
                _as_float(node, self.nodes)
        self.symbol = mx.sym.load_json(json.dumps(graph))

    def observe(self, name, handle):
        array = mx.nd.NDArray(ctypes.cast(handle, mx.base.NDArrayHandle))
        if found := re.fullmatch(r"#(\d+)_(data|output)", name.decode()):
            index, role = int(found[1]), found[2]
            node = self.nodes[index]
            names = [self.nodes[entry[0]]["name"] for entry in node["inputs"]]
            if role == "data" and node["op"] == "BatchNorm":
                self._fit_statistics(array, *self._take(names[3:]))
            elif role == "data" and node["op"] == "FullyConnected" and not _magnitude(array):
                # On a zero state only the bias shows. Scaling that up makes a recurrence chaotic.
                self._take(names[1:])
            elif role == "output" and node["op"] in _LINEAR and names[1] in self.pending:
                ends_in_norm = node["attrs"].get("with_bn") == "true"
                factors = self._take(names[-4:-2] if ends_in_norm else names[1:])
                self._rescale(array, factors, self.targets.get(index, 1))

    def _take(self, names):
        """The weights among these that nothing has adjusted yet."""
        taken = [self.weights[name] for name in names if name in self.pending]
        self.pending.difference_update(names)
        return taken

    @staticmethod
    def _fit_statistics(data, mean=None, variance=None):
        # Centring each channel would make a deep random network amplify rounding errors.
        if variance is not None and (magnitude := _magnitude(data)):
            mean *= magnitude
            variance *= magnitude**2

    @staticmethod
    def _rescale(output, factors, target):
        if magnitude := _magnitude(output):
            for array in (output, *factors):
                array *= target / magnitude


def seed_weights(random, symbol, shapes, given, sample, label_shapes):
    """MXNet arrays of these shapes, by name. Those in `given` keep their values."""
    weights = {
        name: mx.nd.array(given[name] if name in given else draw_weight(random, name, shape))
        for name, shape in shapes.items()
    }
    calibration = _Calibration(symbol, weights, shapes.keys() - given.keys())
    executor = bind(calibration.symbol, weights, sample, label_shapes)
    executor.set_monitor_callback(calibration.observe, monitor_all=True)
    executor.forward(is_train=False)
    mx.nd.waitall()
    return weights
