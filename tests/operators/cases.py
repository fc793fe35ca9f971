"""The format of operator cases. A family is a module in `mxnet/` with a list `CASES`.

    from operators.cases import NUMERIC, Case, Node, Variable
    from operators.inputs import Random, Weight
    from operators.tolerances import SUMS

    Case("sum", "axis=(1,) exclude=True", Random(2, 3, 4), dtypes=NUMERIC, within=SUMS)
    Case("FullyConnected", "num_hidden=3", Random(2, 4), Weight(3, 4), Weight(3), within=SUMS)
    Case("relu", Node("SliceChannel", "num_outputs=2", Random(3, 4))[1])

After the operator come its attributes (strings or dicts, as raw as in a symbol file; `{dtype}`
stands for the case's dtype) and its inputs: generators from `inputs.py`, a `Node`, or `node[i]`.
One generator used in several nodes is one variable. Repeated among the case's own inputs, it
gives separate variables with different values.

    dtypes     the case runs once in each; float32 by default. One that MXNet rejects is recorded
               as such and left out, but a case that runs in none fails
    within     a tolerance from `tolerances.py`, or a list with one per output; EXACT by default
    outputs    how many outputs to compare (1 by default), or a list of their indices
    also       other values of the graph to compare, after those
    symbolic   the axes that are symbolic in the second export. BATCH, the default, is the first
               axis of the first fed input, and of others where it has that size. ALL is every
               axis, with one symbol for each size. None is none. Sizes 0 and 1 stay fixed.
               `axes=` on any input replaces this
    refused    a part of the message with which the export is refused, or {dtype: part}. With
               NEEDS_FLOAT32, float64 must also come out right once narrowing is allowed
    invalid    a part of our message for a case that MXNet rejects too
    opset      the lowest opset that can express the case
    numpy      True for NumPy shape semantics
    mxnet      2 for a graph that MXNet 2.0 saves and runs
    derived    an equivalent graph (a node, or a list of outputs) over the same generators, which
               is recorded in place of one that MXNet's CPU build cannot run
    widened    {dtype: wider dtype} to record in, for the same reason; see HALF_AS_SINGLE
    defined    a function from the list of outputs to a list of what MXNet defines of them, such
               as the rows that it writes; applied to both sides
    covers     the operator that the case counts for, if not the last one
    subgraphs  for control flow, a list of outputs for each body, over `Variable("name")`s.
               MXNet numbers a body's inputs in the order of a depth-first walk

`python tests/record.py FAMILY` records what is new in real MXNet, and
`pytest tests/python/test_operators.py --family FAMILY [--op OP]` replays it.
"""

import copy
from dataclasses import KW_ONLY, dataclass

from operators.tolerances import EXACT
from support.mxnet_files import Node, Variable

__all__ = ["Case", "Node", "Variable"]

FLOATS = ("float16", "float32", "float64")
INTEGERS = ("int8", "uint8", "int32", "int64")
NUMERIC = FLOATS + INTEGERS
WITH_BOOL = (*NUMERIC, "bool")

BATCH = "batch"
ALL = "all"

NEEDS_FLOAT32 = {"float64": "--dtype float32"}
HALF_AS_SINGLE = {"float16": "float32"}


@dataclass(eq=False)
class _Options:
    _: KW_ONLY
    dtypes: tuple = ("float32",)
    within: object = EXACT
    outputs: object = 1
    also: tuple = ()
    symbolic: str | None = BATCH
    refused: str | dict | None = None
    invalid: str | None = None
    opset: int = 13
    numpy: bool = False
    mxnet: int = 1
    derived: object = None
    widened: dict | None = None
    defined: object = None
    covers: str | None = None
    subgraphs: tuple = ()


class Case(_Options):
    def __init__(self, op, *arguments, **options):
        super().__init__(**options)
        node = Node(op, *arguments, subgraphs=self.subgraphs)
        node.inputs = [
            copy.copy(value) if isinstance(value, Variable) and value in node.inputs[:i] else value
            for i, value in enumerate(node.inputs)
        ]
        indices = range(self.outputs) if isinstance(self.outputs, int) else self.outputs
        self.heads = [*(node[index] for index in indices), *self.also]
        self.op = self.covers or op
        if isinstance(self.dtypes, str):
            self.dtypes = (self.dtypes,)
        if self.derived is not None and not isinstance(self.derived, list):
            self.derived = [self.derived]
