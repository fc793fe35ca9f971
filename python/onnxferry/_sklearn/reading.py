"""The graph of one estimator, and what readers tell about it on the way."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from onnxferry._graph import Agreement, Edge, Graph, Input, Operator, attribute
from onnxferry._operators import Operator as UserOperator
from onnxferry._sklearn.data import Block, Data
from onnxferry._sklearn.tables import decode_texts, encode_texts, table_like, take, tensor_of

Values = dict[Edge, NDArray[Any]]


class Thresholds(NamedTuple):
    """A result jumps where column `columns[i]` of the data passes `values[i]`."""

    data: Data
    columns: NDArray[Any]
    values: NDArray[Any]


class Application(NamedTuple):
    """One method of one estimator, applied to data in the graph."""

    path: str
    estimator: Any
    method: str
    data: Data


class Ties(NamedTuple):
    """`find` tells the rows of the step's data for which scikit-learn has no one answer."""

    step: Application
    find: Callable[[Any], NDArray[np.bool_]]


@dataclass
class Reading(Graph):
    operators: Sequence[UserOperator] = ()
    notes: list[str] = field(default_factory=list)
    thresholds: list[Thresholds] = field(default_factory=list)
    ties: list[Ties] = field(default_factory=list)
    applications: dict[int, Application] = field(default_factory=dict)
    """By node, of the steps that are functions of one matrix."""
    branching: set[str] = field(default_factory=set)
    """The paths of the steps that have thresholds."""
    couples_rows: bool = False
    """Whether a row's result depends on the others in its batch."""
    texts: dict[Edge, Edge] = field(default_factory=dict)
    """For an input of strings, the one that takes them as UTF-8."""
    results: dict[Hashable, tuple[Any, Data]] = field(default_factory=dict)
    """Of the steps read so far, each with its estimator."""
    roundings: dict[Edge, NDArray[np.float64]] = field(default_factory=dict)
    """For each column, the epsilon to which the file agrees with scikit-learn, or else 0."""
    refusals: dict[Hashable, Edge] = field(default_factory=dict)
    _arranged: dict[Hashable, Edge] = field(default_factory=dict)

    def _arrange(
        self, op: str, inputs: Sequence[Edge], reference: Callable[..., Any], **attributes: Any
    ) -> Edge:
        key = (op, *inputs, *attributes.values())
        if key not in self._arranged:
            name = f"{self.nodes[inputs[0].node].name}/{op}"
            spelled = {name: attribute(value) for name, value in attributes.items()}
            self._arranged[key] = self.add(
                Operator(name, op, inputs, spelled, lambda *x: [reference(*x)], Agreement.EXACT)
            )
        return self._arranged[key]

    def arranges(self, node: int) -> bool:
        """Whether it only selects, joins or converts columns."""
        return Edge(node) in self._arranged.values()

    def as_matrix(self, data: Data, dtype: np.dtype[Any] | None = None) -> Data:
        """One block, by default of the type that NumPy gives the whole table."""
        common = data.dtype if dtype is None else dtype
        first, *others = data.blocks
        if not others and first.dtype == common and len(first.row_shape) >= data.example.ndim - 1:
            return data
        edge = self._arrange(
            "matrix",
            data.edges,
            lambda *blocks: np.column_stack([block.astype(common) for block in blocks]),
            dtype=dtype_name(common),
        )
        if common.kind == "f":
            self.roundings[edge] = self.rounding_of(data.blocks)
        return Data([Block(edge, common, (data.width,))], data.example)

    def _cut(self, block: Block, index: int | tuple[int, ...], dtype: np.dtype[Any]) -> Block:
        """One column of a block as a vector, or several as a matrix."""
        whole = tuple(range(block.width)) if block.row_shape else 0
        if index == whole and dtype == block.dtype:
            return block
        single = isinstance(index, int)
        edge = self._arrange(
            "column" if single else "columns",
            [block.edge],
            lambda x: x.reshape(len(x), -1)[:, index].astype(dtype),
            index=index,
            dtype=dtype_name(dtype),
        )
        if dtype.kind == "f":
            self.roundings[edge] = self.rounding_of([block])[np.ravel(index)]
        return Block(edge, dtype, np.shape(index))

    def as_objects(self, data: Data) -> Data:
        """In an array of objects, NumPy makes each number one of Python's own."""
        wide = {"f": np.dtype(np.float64), "i": np.dtype(np.int64), "u": np.dtype(np.int64)}
        blocks = []
        for block in data.blocks:
            whole = tuple(range(block.width)) if block.row_shape else 0
            blocks.append(self._cut(block, whole, wide.get(block.dtype.kind, block.dtype)))
        return Data(blocks, data.example)

    def _places(self, data: Data) -> list[tuple[Block, np.dtype[Any], int]]:
        cells = [(block, index) for block in data.blocks for index in range(block.width)]
        return [
            (block, dtype, i) for (block, i), dtype in zip(cells, data.column_dtypes, strict=True)
        ]

    def as_columns(self, data: Data) -> Data:
        """One vector for each column, of that column's own type."""
        return Data([self._cut(b, i, dtype) for b, dtype, i in self._places(data)], data.example)

    def split(self, data: Data) -> Data:
        """As `as_columns`, but the columns of a matrix stay matrices."""
        blocks = [self._cut(b, (i,) if b.row_shape else 0, t) for b, t, i in self._places(data)]
        return Data(blocks, data.example)

    def select(self, data: Data, columns: int | Sequence[int]) -> Data:
        """As `table[:, columns]`."""
        places = self._places(data)
        if isinstance(columns, int):
            block, dtype, index = places[columns]
            return Data([self._cut(block, index, dtype)], take(data.example, columns=columns))
        blocks = []
        chosen = (places[column] for column in columns)
        for (block, dtype), run in itertools.groupby(chosen, lambda place: place[:2]):
            indices = tuple(index for _, _, index in run)
            single = indices == (0,) and not block.row_shape
            blocks.append(self._cut(block, 0 if single else indices, dtype))
        return Data(blocks, take(data.example, columns=list(columns)))

    def is_blocked(self, edges: Iterable[Edge]) -> bool:
        nodes = (self.nodes[index] for index in self.needed_by(edges))
        return any(isinstance(node, Operator) and "refused" in node.attributes for node in nodes)

    def loosest(self, edges: Iterable[Edge]) -> Agreement:
        """Of the nodes that these values depend on."""
        nodes = (self.nodes[index] for index in self.needed_by(edges))
        agreements = (node.agreement for node in nodes if isinstance(node, Operator))
        return max(agreements, default=Agreement.EXACT)

    def rounding_of(self, blocks: Sequence[Block]) -> NDArray[np.float64]:
        return np.hstack([[], *(self.roundings.get(b.edge, np.zeros(b.width)) for b in blocks)])

    def pass_on_rounding(self, operands: Sequence[Block], result: Data, rounds: bool) -> None:
        """A step that does not round, and keeps the width, works column by column."""
        given = self.rounding_of(operands)
        for block in result.blocks:
            if block.dtype.kind != "f":
                continue
            if rounds or len(given) != block.width:
                own = float(np.finfo(block.dtype).eps) if rounds else 0
                self.roundings[block.edge] = np.full(block.width, given.max(initial=own))
            else:
                self.roundings[block.edge] = given

    def blocker(self, step: Application, reason: str, inputs: Sequence[Edge]) -> Edge:
        """A node that cannot be exported."""
        op, attributes = type(step.estimator).__name__, {"refused": reason}
        return self.add(Operator(step.path, op, inputs, attributes, lambda *_: [], Agreement.EXACT))

    def block_outputs(self, step: Application, reason: str) -> None:
        """Refuses a step that has been read, once for all its methods."""
        if step.path not in self.refusals:
            edge = self.refusals[step.path] = self.blocker(step, reason, [*self.outputs.values()])
            self.outputs = dict.fromkeys(self.outputs, edge)

    def is_rounded(self, edges: Iterable[Edge]) -> bool:
        """Whether the file's values may differ from scikit-learn's in their last digits."""
        return self.loosest(edges) > Agreement.DISCRETE

    def evaluate(self, inputs: Values, edges: Iterable[Edge]) -> Values:
        """What scikit-learn has at these places, and on the way to them."""
        values = inputs | {text: encode_texts(inputs[edge]) for edge, text in self.texts.items()}
        for index in sorted(self.needed_by(edges)):
            if isinstance(node := self.nodes[index], Operator):
                results = node.reference(*(values[edge] for edge in node.inputs))
                values |= {Edge(index, output): array for output, array in enumerate(results)}
        return values

    def _uncut(self, edge: Edge) -> Edge:
        """The block that a column was cut from, or else the edge itself."""
        node = self.nodes[edge.node]
        return node.inputs[0] if isinstance(node, Operator) and node.op == "column" else edge

    def as_text(self, column: Edge) -> Edge | None:
        """Only an input of the model that has this one column can be taken as bytes."""
        strings = self._uncut(column)
        node = self.nodes[strings.node]
        if not isinstance(node, Input) or node.dtype != "string" or set(node.dims[1:]) - {1}:
            return None
        if strings not in self.texts:
            self.texts[strings] = self.add(Input(node.name, "uint8", ["N", f"{node.name}_bytes"]))
        return self.texts[strings]

    def witnesses(
        self, data: Data, results: Sequence[Edge]
    ) -> tuple[list[Edge], Callable[[Sequence[Any]], Any]]:
        """The blocks of `data` that `results` depend on, and how their arrays make the table.

        The other blocks repeat the example's first row.
        """
        needed = self.needed_by(results)
        found: dict[int, Edge] = {}
        for position, edge in enumerate(data.edges):
            for form in (self.texts.get(self._uncut(edge)), edge):
                if form is not None and form.node in needed:
                    found[position] = form
        found = found or {0: data.edges[0]}
        first_row = take(data.example, slice(1))
        starts = np.cumsum([0, *(block.width for block in data.blocks)])

        def table_of(arrays: Sequence[Any]) -> Any:
            given = dict(zip(found, arrays, strict=True))
            tensors = []
            for position, block in enumerate(data.blocks):
                if position not in given:
                    row = take(first_row, columns=slice(*starts[position : position + 2]))
                    tensors.append(tensor_of(row, block.dtype).repeat(len(arrays[0]), axis=0))
                elif found[position] == block.edge:
                    tensors.append(given[position])
                else:
                    tensors.append(decode_texts(given[position]))
            return table_like(data.example, tensors)

        return list(found.values()), table_of


def dtype_name(dtype: np.dtype[Any]) -> str:
    return "string" if dtype.kind in "OSUT" else dtype.name
