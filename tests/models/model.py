"""Describes a whole model: its source, its inputs and the sizes at which it is run."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np


@dataclass(frozen=True)
class Feed:
    """An input of uniform values from `low` up to `high`. Letters in its shape are symbolic."""

    shape: tuple
    low: float = -2
    high: float = 2
    whole: bool = False
    dtype: str = "float32"

    def sized(self, sizes):
        return tuple(sizes.get(size, size) for size in self.shape)

    def draw(self, random, sizes):
        values = random.uniform(self.low, self.high, self.sized(sizes))
        return (np.floor(values) if self.whole else values).astype(self.dtype)


def normal(*shape):
    return Feed(shape)


def pixels(*shape, dtype="float32"):
    return Feed(shape, 0, 256, whole=True, dtype=dtype)


def ids(*shape, below, low=0):
    return Feed(shape, low, below, whole=True)


@dataclass(frozen=True)
class Model:
    name: str
    inputs: dict
    # A module of `sources`, and what it needs beyond the name.
    source: str = "corpus"
    options: dict = field(default_factory=dict)
    # For each sample, the values of the symbolic sizes.
    sizes: tuple = ({"N": 1},)
    # The shapes of labels that MXNet cannot infer.
    labels: dict = field(default_factory=dict)
    # For an operator that MXNet's wheel lacks, one that does the same to its first input.
    stand_ins: dict = field(default_factory=dict)
    # Whether the outputs are ids, scores and more for rows of detections.
    detector: bool = False

    # The major version of the MXNet that builds it.
    mxnet = 1
    # Of each output's largest value. Rounding in float32 stays about ten times below this.
    tolerance = 1e-4
    export_options = ()
    # A model that has to be built first.
    original = None

    def recipe(self):
        """The modules that decide what is built. The first is the program that builds it."""
        return ["builder", "execution", "gluon", "seeding", f"sources/{self.source}"]

    def symbolic_inputs(self):
        return {name: (feed.shape, feed.dtype) for name, feed in self.inputs.items()}

    def fixed_inputs(self):
        """The inputs at the sizes of the first sample."""
        return {name: (feed.sized(self.sizes[0]), feed.dtype) for name, feed in self.inputs.items()}


@dataclass(frozen=True)
class Gluon2Model(Model):
    """A classifier of MXNet 2.0's vision zoo, with NPZ weights."""

    source: str = "gluon2"
    network: str = ""
    # For float16 the whole network is cast.
    weights: str = "float32"
    export_options: tuple = ()
    tolerance: float = Model.tolerance

    mxnet = 2

    def recipe(self):
        return ["gluon2_builder", "seeding"]


@dataclass(frozen=True)
class QuantizedModel(Model):
    """A published int8 graph, or `original` as MXNet's own tools quantise it."""

    original: Model | None = None
    calibration: str = ""

    def recipe(self):
        return ["quantized_builder", *super().recipe()]


@dataclass(frozen=True)
class Files:
    """The folder of a built model."""

    folder: Path

    @property
    def symbol(self):
        return self.folder / "model-symbol.json"

    @property
    def params(self):
        return self.folder / "model-0000.params"

    @property
    def layers(self):
        """Of a quantised model: what nodes give for the first sample, by their ids."""
        return self.folder / "layers.npz"

    def sample(self, index):
        return self.folder / f"sample{index}.npz"

    def expected(self, index):
        return self.folder / f"expected{index}.npz"

    def load(self, index):
        """A sample's inputs by name, and MXNet's outputs in order."""
        with np.load(self.sample(index)) as inputs, np.load(self.expected(index)) as outputs:
            return dict(inputs), list(outputs.values())
