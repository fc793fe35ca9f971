"""Seeded inputs of operator cases.

Every kind takes these keywords:
    dtype   a fixed dtype, where the input does not follow the case's
    weight  True to store it in the params file, where it would otherwise be fed
    axes    which axes are symbolic, a letter or a dot for each: "N.HW"
    name    the variable's name, where it matters
"""

import numpy as np

from support.mxnet_files import Variable

COLUMN = (-1, 1)
ROW = (1, -1)


class Input(Variable):
    def __init__(self, *, dtype=None, weight=False, axes=None, name=None):
        super().__init__(name)
        self.dtype = dtype
        self.weight = weight
        self.axes = axes

    def generate(self, random, dtype):
        raise NotImplementedError


def _as_shape(sizes):
    return tuple(sizes[0]) if len(sizes) == 1 and not np.isscalar(sizes[0]) else sizes


class Random(Input):
    """Uniform from `low` to `high`, both included: by default ±2, or ±9 for integers."""

    def __init__(self, *shape, low=None, high=None, **options):
        super().__init__(**options)
        self.shape, self.low, self.high = _as_shape(shape), low, high

    def generate(self, random, dtype):
        if dtype.kind == "b":
            return random.randint(0, 2, self.shape)
        reach = 2 if dtype.kind == "f" else 9
        low = -reach if self.low is None else self.low
        high = reach if self.high is None else self.high
        if dtype.kind == "f":
            return random.uniform(low, high, self.shape)
        low = max(int(np.ceil(low)), np.iinfo(dtype).min)
        high = min(int(np.floor(high)), np.iinfo(dtype).max)
        return random.randint(low, max(low, high) + 1, self.shape, dtype=dtype)


class Weight(Random):
    """`Random`, stored in the params file."""

    def __init__(self, *shape, **options):
        super().__init__(*shape, weight=True, **options)


class Indices(Input):
    """Whole numbers from `low` up to but not including `below`, in any dtype."""

    def __init__(self, *shape, below, low=0, **options):
        super().__init__(**options)
        self.shape, self.low, self.below = _as_shape(shape), low, below

    def generate(self, random, dtype):
        low = max(self.low, 0) if dtype.kind in "ub" else self.low
        return random.randint(low, self.below, self.shape)


class Distinct(Input):
    """Shuffled consecutive whole numbers, around 0 where the dtype has a sign: no ties."""

    def __init__(self, *shape, **options):
        super().__init__(**options)
        self.shape = _as_shape(shape)

    def generate(self, random, dtype):
        count = int(np.prod(self.shape))
        first = 0 if dtype.kind in "ub" else -(count // 2)
        return (random.permutation(count) + first).reshape(self.shape)


class Edges(Input):
    """Zeros, ones, halves, extremes, infinities and NaN. A `COLUMN` by a `ROW` tries every pair.

    `keep` filters them: `keep=np.isfinite`.
    """

    def __init__(self, shape=(-1,), keep=None, **options):
        super().__init__(**options)
        self.shape, self.keep = shape, keep

    def generate(self, random, dtype):
        if dtype.kind == "b":
            values = [False, True]
        elif dtype.kind == "f":
            limits = np.finfo(dtype)
            magnitudes = [0.0, limits.tiny, 0.5, 1.0, 2.5, 7.0, limits.max, np.inf]
            values = [*magnitudes, *(-value for value in magnitudes), np.nan]
        else:
            limits = np.iinfo(dtype)
            values = [0, 1, 2, 7, limits.max - 1, limits.max]
            if dtype.kind == "i":
                values += [-1, -2, -7, limits.min + 1, limits.min]
        values = np.array(values, dtype)
        return (values[self.keep(values)] if self.keep else values).reshape(self.shape)


class Values(Input):
    """A literal array, or a function of a `RandomState` that returns one; cast to the dtype."""

    def __init__(self, values, **options):
        super().__init__(**options)
        self.values = values

    def generate(self, random, dtype):
        return self.values(random) if callable(self.values) else self.values
