"""Grows a chain one step at a time, running our references to learn what each step gives.

Right results must be able to agree. So two copies of each value carry opposite rounding noise, and
a step is drawn again if they come apart, as at a near tie or a pole, or if a result is not finite.
"""

import random
from dataclasses import dataclass

import numpy as np

import onnxferry
from operators.cases import NUMERIC, WITH_BOOL, Variable
from random_graphs.step import CLASSIC, NUMPY
from random_graphs.steps import KINDS
from support.mxnet_files import DTYPE_FLAGS, params_bytes, symbol_json

_MOST_ELEMENTS = 2000
_HIGHEST_RANK = 5
_LARGEST_VALUE = 2000
_NOISE_ULPS = {"float16": 2, "float32": 8, "float64": 8}


class Draw(random.Random):
    """The random choices that steps are made of."""

    def __init__(self, seed):
        super().__init__(seed)
        self.numpy = np.random.RandomState(seed)
        self.earlier = []

    def flag(self, chance=0.5):
        return self.random() < chance

    def size(self):
        return self.choice([1, 2, 2, 3, 3, 4, 5, 6])

    def shape(self, least, most):
        return tuple(self.size() for _ in range(self.randint(least, most)))

    def axis(self, x):
        return self.randrange(-x.ndim, x.ndim)

    def axes(self, x):
        axes = self.sample(range(x.ndim), self.randint(0, min(x.ndim, 3)))
        return tuple(axis - x.ndim * self.flag() for axis in axes)

    def divisor(self, size):
        return self.choice([n for n in range(1, size + 1) if size % n == 0])

    def window(self, x):
        kernel = tuple(self.randint(1, min(size, 3)) for size in x.shape[2:])
        stride = tuple(self.randint(1, 2) for _ in kernel)
        return {"kernel": kernel, "stride": stride, "pad": tuple(map(self.randrange, kernel))}

    def indices(self, shape, low, below, dtype):
        return np.array(self.numpy.randint(low, below, shape), np.int64).astype(dtype)

    def fresh(self, shape, dtype):
        kind = np.dtype(dtype).kind
        if kind == "b":
            return self.indices(shape, 0, 2, dtype)
        if kind == "f":
            return self.numpy.uniform(self.choice([-2, -2, 0]), 2, shape).astype(dtype)
        return self.indices(shape, 0 if kind == "u" else -9, 10, dtype)

    def operand(self, shape, dtype):
        """Often an earlier value of the chain, if one fits."""
        fitting = [x for x in self.earlier if (x.shape, x.dtype) == (tuple(shape), dtype)]
        return self.choice(fitting) if fitting and self.flag() else self.fresh(shape, dtype)


@dataclass
class _Link:
    source: object  # A variable, or an output of a node.
    array: np.ndarray
    noisy: tuple = ()
    epsilon: float = 0  # Of the coarsest type that has rounded it.


class Chain:
    def __init__(self, seed, folder):
        self.seed = seed
        self.numpy = seed % 3 == 2
        self.mxnet = 2 if self.numpy else 1
        self.steps = []
        self.feeds, self.weights = {}, {}
        self._draw = draw = Draw(seed)
        self._file = folder / "step-symbol.json"
        self._links = {}
        dtype = draw.choice([*NUMERIC, *["float32"] * 8])
        self._last = self._link_of(draw.fresh(draw.shape(1, draw.choice([4, 4, 5])), dtype))
        self._declare(self._last, fed=True)
        length = draw.randint(3, 8)
        while len(self.steps) < length and self._last.array is not None:
            if step := draw.choice(KINDS[NUMPY if self.numpy else CLASSIC])(draw, self._last.array):
                self._try(step)
        self.symbol = self._symbol_of(self._last.source)
        self.opset = max(draw.choice([13, 17, 17, 21, 28]), *(step.opset for step in self.steps))
        self.symbolic = draw.flag(0.3)

    def __str__(self):
        def describe(step):
            attrs = " ".join(f"{key}={value}" for key, value in step.attrs.items())
            types = ", ".join(f"{x.dtype}{list(x.shape)}" for x in step.operands)
            return f"\n    {step.op} {attrs} on {types}"

        sizes = "symbolic" if self.symbolic else "fixed"
        title = f"seed {self.seed}, MXNet {self.mxnet}, opset {self.opset}, {sizes}"
        return title + "".join(map(describe, self.steps))

    @property
    def shapes(self):
        """Of the inputs, as they are exported."""
        return {
            name: tuple(f"D{size}" if self.symbolic and size > 1 else size for size in array.shape)
            for name, array in self.feeds.items()
        }

    def difference(self, actual, expected):
        """Describes how one result of the chain departs from another, or returns None."""
        return _difference(actual, expected, np.sqrt(self._last.epsilon))

    def _symbol_of(self, head):
        return symbol_json([head], mxnet=self.mxnet, numpy=self.numpy)

    def _link_of(self, array):
        return self._links.get(id(array)) or _Link(Variable(), array)

    def _declare(self, link, fed):
        if isinstance(link.source, Variable) and not link.source.name:
            link.source.name = f"in{len(self.feeds) + len(self.weights)}"
            link.source.attrs["__dtype__"] = str(DTYPE_FLAGS.index(link.array.dtype.name))
            (self.feeds if fed else self.weights)[link.source.name] = link.array
        self._links[id(link.array)] = link

    def _try(self, step):
        inputs = [self._link_of(x) for x in step.operands]
        try:
            result = self._result(step, inputs)
        except onnxferry.BadInputError:
            result = _Link(None, None)  # The chain ends here, and MXNet has to reject it too.
        if result is None:
            return
        for link in inputs:
            self._declare(link, fed=bool(self.weights) and self._draw.flag())
        result.source = step.on([link.source for link in inputs])
        self._declare(result, fed=False)
        if result.array is not None:
            self._draw.earlier.append(result.array)
        self.steps.append(step)
        self._last = result

    def _result(self, step, inputs):
        head = step.on([Variable(f"x{i}") for i in range(len(inputs))])
        self._file.write_text(self._symbol_of(head))

        params = self._file.with_name("step-0000.params")

        def run(arrays):
            params.write_bytes(
                params_bytes({f"arg:x{i}": x for i, x in enumerate(arrays)}, numpy=self.numpy)
            )
            (result,) = onnxferry.run(self._file, {}, params=params).values()
            return result

        array = run(step.operands)
        if not 0 < array.size <= _MOST_ELEMENTS or array.ndim > _HIGHEST_RANK:
            return None
        if array.dtype.name not in WITH_BOOL or not _largest(array) <= _LARGEST_VALUE:
            return None
        epsilon = max(link.epsilon for link in inputs)
        noisy = [array, array]
        if epsilon:
            noisy = [run([(x.noisy or [x.array] * 2)[side] for x in inputs]) for side in (0, 1)]
        if array.dtype.kind == "f" and (step.rounds or epsilon):
            lane = min(array.dtype, np.dtype(step.lane or array.dtype))
            epsilon = max(epsilon, float(np.finfo(lane).eps))
            if step.rounds:
                noise = self._noise(array, inputs, lane)
                noisy = [np.array(x, array.dtype) for x in (noisy[0] + noise, noisy[1] - noise)]
        if any(_difference(copy, array, np.sqrt(epsilon) / 2) for copy in noisy):
            return None
        return _Link(None, array, tuple(noisy), epsilon)

    def _noise(self, array, inputs, lane):
        """A result that cancels keeps the rounding errors of its larger terms."""
        scale = max(_largest(array), *(_largest(link.array) for link in inputs))
        ulps = _NOISE_ULPS[lane.name] * self._draw.numpy.uniform(0.5, 1, array.shape)
        signs = self._draw.numpy.choice([-1, 1], array.shape)
        return signs * ulps * float(np.finfo(lane).eps) * scale


def _largest(array):
    return np.abs(array.astype(np.float64)).max()


def _difference(actual, expected, share):
    if (actual.dtype, actual.shape) != (expected.dtype, expected.shape):
        return f"got {actual.dtype}{actual.shape}, expected {expected.dtype}{expected.shape}"
    bound = share * _largest(expected) if expected.dtype.kind == "f" else 0
    wrong = ~(np.abs(actual.astype(np.float64) - expected) <= bound)
    if not wrong.any():
        return None
    examples = f"got {actual[wrong][:4]}, expected {expected[wrong][:4]}"
    return f"{wrong.sum()} of {wrong.size} differ: {examples}"
