"""A source graph as Python builds it, for frameworks whose models are live objects."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path
from typing import Any, NamedTuple


class Agreement(IntEnum):
    """How closely a correct export agrees with an operator, as in runtime_check/reference.h."""

    EXACT = 0
    DISCRETE = 1
    ROUNDED = 2
    SUMMED = 3
    SELECTED = 4
    QUANTIZED = 5
    RANDOM = 6


class Edge(NamedTuple):
    node: int
    output: int = 0


@dataclass
class Input:
    name: str
    dtype: str
    dims: Sequence[int | str]


@dataclass
class Operator:
    name: str
    op: str
    inputs: Sequence[Edge]
    attributes: dict[str, Any]
    reference: Callable[..., Sequence[Any]]
    """From an array for each input to one for each output."""
    agreement: Agreement
    subgraphs: Sequence[Graph] = ()
    branches_exactly: bool = False
    reads_only_quantities: bool = False
    """Both are as in runtime_check/check/traits.h."""


@dataclass
class Graph:
    nodes: list[Input | Operator] = field(default_factory=list)
    outputs: dict[str, Edge] = field(default_factory=dict)
    translators: dict[str, Callable[..., Any]] = field(default_factory=dict)
    """Of the operators that the user supplies."""

    def add(self, node: Input | Operator) -> Edge:
        self.nodes.append(node)
        return Edge(len(self.nodes) - 1)

    def needed_by(self, edges: Iterable[Edge]) -> set[int]:
        """The nodes that these values depend on, their own included."""
        needed = {edge.node for edge in edges}
        for index in range(max(needed, default=-1), -1, -1):
            node = self.nodes[index]
            if index in needed and isinstance(node, Operator):
                needed.update(edge.node for edge in node.inputs)
        return needed


@dataclass(frozen=True)
class LiveModel:
    """What the native module takes in place of a saved model."""

    framework: str
    name: str
    graph: Graph
    feeds: Callable[[Any], dict[str, Any]]
    notes: Sequence[str]
    metadata: dict[str, str] = field(default_factory=dict)
    samples: Sequence[dict[str, Any]] = ()
    rejected: dict[str, dict[str, Any]] = field(default_factory=dict)
    """Inputs that the model does not take, by what is wrong with them."""
    files: Sequence[Path] = ()


def attribute(value: Any) -> Any:
    """A NumPy array or number stays one. Anything else is spelled as a Python literal."""
    if isinstance(value, type):
        return value.__name__
    if isinstance(value, tuple | list):
        return f"({', '.join(_spelled(item) for item in value)})"
    return value if hasattr(value, "flat") and not isinstance(value, str) else str(value)


def _spelled(item: Any) -> str:
    return str(attribute(item))
