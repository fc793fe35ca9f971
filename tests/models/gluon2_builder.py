"""Builds a classifier of MXNet 2.0's vision zoo, as Gluon saves it. Runs in that MXNet."""

import pickle
import sys

import mxnet as mx
import numpy as np
from mxnet.gluon import nn
from mxnet.gluon.model_zoo import vision

from models.seeding import draw_weight


def _to_mxnet(array, dtype="float32"):
    return mx.np.array(array, dtype=dtype)


def _magnitude(array):
    return float(np.sqrt(np.mean(np.square(array.asnumpy(), dtype=np.float64))))


def _fit_statistics(layer, inputs):
    magnitude = _magnitude(inputs[0])
    layer.running_mean.set_data(layer.running_mean.data() * magnitude)
    layer.running_var.set_data(layer.running_var.data() * magnitude**2)


def _rescale(layer, _inputs, output):
    magnitude = _magnitude(output)
    output[:] = output / magnitude
    for parameter in layer.params.values():
        parameter.set_data(parameter.data() / magnitude)


def _seed(network, data):
    """As `seeding` does for a symbol: one pass scales each layer to what reaches it."""
    network.initialize("zeros")
    network(data)
    random = np.random.default_rng(0)
    for name, parameter in network.collect_params().items():
        parameter.set_data(_to_mxnet(draw_weight(random, name, parameter.shape)))
    hooks = []

    def attach(layer):
        if isinstance(layer, nn.BatchNorm):
            hooks.append(layer.register_forward_pre_hook(_fit_statistics))
        elif isinstance(layer, nn.Conv2D | nn.Dense):
            hooks.append(layer.register_forward_hook(_rescale))

    network.apply(attach)
    network(data)
    for hook in hooks:
        hook.detach()


def _save_in_half(network, data, prefix):
    """MXNet has no float16 convolution on the CPU, so the rounded weights then run in float32."""
    network.cast("float16")
    network.hybridize()
    network._build_cache(data.astype("float16"))
    network.export(prefix)
    network.cast("float32")


def build(model, files):
    mx.npx.set_np()
    random = np.random.default_rng(1)
    samples = [model.inputs["data"].draw(random, sizes) for sizes in model.sizes]
    data = _to_mxnet(samples[0])
    network = vision.get_model(model.network)
    _seed(network, data)
    prefix = str(files.symbol).removesuffix("-symbol.json")
    if model.weights == "float16":
        _save_in_half(network, data, prefix)
    else:
        network.hybridize()
        network(data)
        network.export(prefix)
    for index, sample in enumerate(samples):
        np.savez(files.sample(index), data=sample)
        np.savez(files.expected(index), network(_to_mxnet(sample)).asnumpy().astype(sample.dtype))


if __name__ == "__main__":
    build(*pickle.load(sys.stdin.buffer))
