"""What a step of a chain is, and the decorator that adds a kind of step."""

from dataclasses import dataclass
from functools import partial

from operators.cases import NUMERIC, Node

WIDE = ("float32", "float64")
SINGLE = ("float32",)

CLASSIC, NUMPY = "classic", "numpy"
BOTH = (CLASSIC, NUMPY)

KINDS = {CLASSIC: [], NUMPY: []}


@dataclass
class Step:
    op: str
    attrs: dict
    operands: list
    rounds: bool = False
    output: int = 0
    lane: str | None = None  # The type that MXNet computes in, if that may be narrower.
    opset: int = 13  # The lowest that can express it.

    def on(self, sources):
        """The step's result, as an output of a node over these variables or outputs."""
        return Node(self.op, self.attrs, *sources)[self.output]


def step(*, rank=(1, 5), dtypes=NUMERIC, weight=1, modes=(CLASSIC,)):
    def register(function):
        def guarded(draw, x):
            fits = rank[0] <= x.ndim <= rank[1] and x.dtype.name in dtypes
            return function(draw, x) if fits else None

        for mode in modes:
            KINDS[mode] += [guarded] * weight
        return function

    return register


numpy_step = partial(step, rank=(0, 5), modes=(NUMPY,))
