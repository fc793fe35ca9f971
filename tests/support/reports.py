"""Models whose reports are worth looking at."""

import numpy as np
import pytest

import onnxferry
from support.example import change_weight
from support.mxnet_files import Node, Variable, save_model

# Each name, and how the formats for people show it.
AWKWARD_NAMES = {
    "</script><script>document.title='run'</script>": None,
    "<img src=x onerror=alert(1)><!--&amp;": None,
    "a|b\\|`c` *d* _e_ ~~f~~ [g](h) $i$ 'j\"": None,
    "größe_層": None,
    "\x1b[2J\x07\x7f\r\n\tcheck passed": r"\x1b[2J\x07\x7f\x0d\x0a\x09check passed",
    "\x9b2J\u202edesrever": r"\u009b2J\u202edesrever",
}
AS_SHOWN = [shown or name for name, shown in AWKWARD_NAMES.items()]


def save_awkward(prefix, op="tanh"):
    """A chain of layers with those names."""
    x = Variable("x")
    for name in AWKWARD_NAMES:
        x = Node(op, x, name=name)
    return save_model(prefix, [x])


def save_towers(prefix, towers, blocks):
    """Dense layers, sums and activations: three nodes a block, and one that joins the towers."""
    random = np.random.default_rng(0)
    data, tops, weights = Variable("data"), [], {}
    for tower in range(towers):
        x = data
        for block in range(blocks):
            name = f"tower{tower}_block{block}"
            weights[f"{name}_weight"] = random.normal(0, 0.3, (8, 8)).astype("float32")
            operands = x, Variable(f"{name}_weight"), "num_hidden=8 no_bias=True"
            dense = Node("FullyConnected", *operands, name=f"{name}_dense")
            x = Node("elemwise_add", x, Node("tanh", dense, name=f"{name}_tanh"), name=name)
        tops.append(x)
    joined = Node("Concat", *tops, f"num_args={towers}", name="joined")
    return save_model(prefix, [joined], weights)


def failed_report(model, file):
    """Of a check after the file's last dense layer was spoilt."""
    change_weight(file, "Gemm")
    with pytest.raises(onnxferry.CheckFailedError) as raised:
        onnxferry.check(model, file)
    return raised.value.report
