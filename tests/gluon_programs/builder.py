"""Saves each program with Gluon's `export`, beside what it computes. Runs in MXNet 2.0."""

import sys
from pathlib import Path

import mxnet as mx
import numpy as np
from mxnet.gluon import nn, rnn

from gluon_programs.catalogue import PROGRAMS
from models.model import Files
from models.seeding import draw_weight

_MODULES = {"np": mx.np, "npx": mx.npx, "nn": nn, "rnn": rnn}


def _flattened(outputs):
    if isinstance(outputs, mx.np.ndarray):
        return [outputs]
    return [array for part in outputs for array in _flattened(part)]


class _Block(nn.HybridBlock):
    def __init__(self, program):
        super().__init__()
        self.program = program
        self.layer = eval(program.layer, _MODULES)

    def forward(self, *arrays):
        names = dict(zip(self.program.inputs, arrays, strict=True), layer=self.layer)
        return _flattened(eval(self.program.expression, _MODULES | names))


def build(program, files):
    random = np.random.default_rng(0)
    sample = [np.asarray(feed.draw(random, {})) for feed in program.inputs.values()]
    arrays = [mx.np.array(array, dtype=array.dtype) for array in sample]
    block = _Block(program)
    block.initialize("zeros")
    block(*arrays)
    for name, parameter in block.collect_params().items():
        parameter.set_data(mx.np.array(draw_weight(random, name, parameter.shape)))
    block.hybridize()
    outputs = [output.asnumpy() for output in block(*arrays)]

    files.folder.mkdir()
    block.export(str(files.symbol).removesuffix("-symbol.json"))
    names = ["data"] if len(sample) == 1 else [f"data{index}" for index in range(len(sample))]
    np.savez(files.sample(0), **dict(zip(names, sample, strict=True)))
    np.savez(files.expected(0), *outputs)


if __name__ == "__main__":
    mx.npx.set_np()
    for index, program in enumerate(PROGRAMS):
        build(program, Files(Path(sys.argv[1], str(index))))
