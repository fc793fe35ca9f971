"""Builds one model in MXNet's interpreter: its files, its samples and what MXNet makes of them."""

import importlib
import pickle
import sys

import numpy as np

from models.execution import bind, infer_shapes, load_symbol, load_weights, save_weights
from models.seeding import seed_weights


def _label_shapes(model, sizes):
    return {name: feed.sized(sizes) for name, feed in model.labels.items()}


def _seed(model, files, symbol, given, sample):
    labels = _label_shapes(model, model.sizes[0])
    known = {name: array.shape for name, array in (given | sample).items()} | labels
    shapes = {
        name: shape
        for name, shape in infer_shapes(symbol, known).items()
        if name not in sample and not name.endswith("label")
    }
    weights = seed_weights(np.random.default_rng(0), symbol, shapes, given, sample, labels)
    save_weights(files.params, symbol, weights)


def build(model, files):
    given = importlib.import_module(f"models.sources.{model.source}").write(model, files)
    symbol = load_symbol(files.symbol, model.stand_ins)
    random = np.random.default_rng(1)
    samples = [
        {name: feed.draw(random, sizes) for name, feed in model.inputs.items()}
        for sizes in model.sizes
    ]
    if not files.params.exists():
        _seed(model, files, symbol, given, samples[0])
    weights = load_weights(files.params)
    for index, (sample, sizes) in enumerate(zip(samples, model.sizes, strict=True)):
        outputs = bind(symbol, weights, sample, _label_shapes(model, sizes)).forward(is_train=False)
        np.savez(files.sample(index), **sample)
        np.savez(files.expected(index), *(output.asnumpy() for output in outputs))


if __name__ == "__main__":
    build(*pickle.load(sys.stdin.buffer))
