"""A small int8 residual network."""

import numpy as np

from operators.fused_layers import RELU, fused_steps
from operators.quantized_cases import calibrated
from support.mxnet_files import Node, Variable

CHANNELS = 24
REACH = 2.3


def convolution(name, x, reach, addend=None, **steps):
    attrs = f"kernel=(3,3) pad=(1,1) num_filter={CHANNELS}"
    flags, subgraphs = fused_steps("Convolution", attrs, add=bool(addend), **steps)
    inputs = [x, Variable(f"{name}_weight"), Variable(f"{name}_bias")]
    inputs += [addend, x[1], x[2], addend[1], addend[2]] if addend else [x[1], x[2]]
    attrs = f"quantized=true {calibrated(0, reach)}"
    return Node("_sg_mkldnn_conv", attrs, flags, *inputs, name=name, subgraphs=subgraphs)


def int8_network(random, blocks=1):
    """Its output, and its weights."""
    x = Node("_contrib_quantize_v2", calibrated(-REACH, REACH), Variable("data"), name="entry")
    block = convolution("stem", x, 3.7, act=RELU)
    layers = ["stem"]
    for suffix in ["", *range(1, blocks)]:
        inner = convolution(f"inner{suffix}", block, 2.9, act=RELU)
        block = convolution(f"block{suffix}", inner, 4.3, addend=block, act_after=RELU)
        layers += [inner.name, block.name]
    weights = {
        f"{layer}_{kind}": random.normal(0, 0.065, shape).astype(np.float32)
        for layer in layers
        for kind, shape in {"weight": (CHANNELS, CHANNELS, 3, 3), "bias": CHANNELS}.items()
    }
    return Node("_contrib_dequantize", block[0], block[1], block[2], name="exit"), weights
