"""A case in one dtype, with its inputs drawn."""

import hashlib
import importlib
import zlib
from functools import cached_property
from pathlib import Path

import numpy as np

from operators.cases import ALL, BATCH
from operators.tolerances import describe
from support.mxnet_files import Node, Variable, name_nodes, symbol_json

FAMILIES = sorted(path.stem for path in (Path(__file__).parent / "mxnet").glob("[!_]*.py"))
REPORTED_FAULTS = "reported_faults"  # Recorded like the others, but it has a test of its own.


def load_cases(family):
    return importlib.import_module(f"operators.mxnet.{family}").CASES


def _variables(heads):
    return {node: name for node, name in name_nodes(heads).items() if isinstance(node, Variable)}


def _recast(array, source, target):
    with np.errstate(all="ignore"):
        return array.astype(target) if array.dtype == source else array


class Trial:
    def __init__(self, case, dtype):
        self.case = case
        self.dtype = dtype
        self.names = _variables(case.heads)
        self.recorded_dtype = (case.widened or {}).get(dtype, dtype)
        self.recorded_heads = case.derived or case.heads
        refused = case.refused
        self.refused = refused.get(dtype) if isinstance(refused, dict) else refused

        self.arrays = {}
        random = np.random.RandomState(zlib.crc32(case.op.encode()))
        for variable in self.names | _variables(self.recorded_heads):
            own = np.dtype(variable.dtype or dtype)
            with np.errstate(all="ignore"):
                self.arrays[variable] = np.asarray(variable.generate(random, own)).astype(own, "C")

    def __str__(self):
        parts = [
            " ".join([node.op, *(f"{key}={value}" for key, value in node.attrs.items())])
            if isinstance(node, Node)
            else describe(self.arrays[node])
            for node in name_nodes(self.case.heads)
        ]
        return f"[{self.dtype}] {', '.join(parts)}"

    @property
    def is_derived(self):
        return self.case.derived is not None or self.recorded_dtype != self.dtype

    @property
    def feeds(self):
        return {name: self.arrays[v] for v, name in self.names.items() if not v.weight}

    @property
    def weights(self):
        return {name: self.arrays[v] for v, name in self.names.items() if v.weight}

    @property
    def symbol(self):
        return self._symbol(self.case.heads, self.dtype)

    def _symbol(self, heads, dtype):
        text = symbol_json(heads, mxnet=self.case.mxnet, numpy=self.case.numpy)
        return text.replace("{dtype}", dtype)

    @cached_property
    def job(self):
        """What real MXNet runs: a symbol, its arrays by name, and whether in NumPy mode."""
        arrays = {
            name: _recast(self.arrays[variable], self.dtype, self.recorded_dtype)
            for variable, name in _variables(self.recorded_heads).items()
        }
        return (self._symbol(self.recorded_heads, self.recorded_dtype), arrays, self.case.numpy)

    @cached_property
    def key(self):
        """Names the recording by all that decides it, so that a stale one is never found."""
        symbol, arrays, _ = self.job
        digest = hashlib.blake2b(symbol.encode(), digest_size=8)
        for array in arrays.values():
            digest.update(describe(array).encode() + array.tobytes())
        return digest.hexdigest()

    def expected(self, recorded):
        return [_recast(array, self.recorded_dtype, self.dtype) for array in recorded]

    def fixed_shapes(self):
        return {name: array.shape for name, array in self.feeds.items()}

    def symbolic_shapes(self):
        shapes = self.fixed_shapes()
        marked = {name: v.axes for v, name in self.names.items() if v.axes and not v.weight}
        if marked:
            return shapes | {
                name: tuple(
                    size if letter == "." else letter
                    for letter, size in zip(axes, shapes[name], strict=True)
                )
                for name, axes in marked.items()
            }
        batch = next(iter(shapes.values()), ())[:1]

        def mark(axis, size):
            if size > 1 and self.case.symbolic == ALL:
                return f"D{size}"
            if size > 1 and self.case.symbolic == BATCH and axis == 0 and (size,) == batch:
                return "N"
            return size

        return {
            name: tuple(mark(axis, size) for axis, size in enumerate(shape))
            for name, shape in shapes.items()
        }
