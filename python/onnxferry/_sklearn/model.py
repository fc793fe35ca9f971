"""From an estimator and a sample of its input to a model that the exporter takes."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

import onnxferry._sklearn.readers  # noqa: F401
from onnxferry import _native
from onnxferry._errors import BadInputError
from onnxferry._graph import Agreement, Edge, Graph, Input, Operator
from onnxferry._sklearn.data import Block, Data
from onnxferry._sklearn.feeds import Feed, Feeder, as_table
from onnxferry._sklearn.reading import Reading, dtype_name
from onnxferry._sklearn.step import Step
from onnxferry._sklearn.tables import (
    MISSING,
    NONE,
    PADDING,
    STRING,
    columns_of,
    dtype_of,
    is_frame,
    is_mixed,
    take,
)

METHODS = (
    "predict",
    "predict_proba",
    "decision_function",
    "transform",
    "score_samples",
    "kneighbors",
)
MOST_ROWS = 256


@dataclass(frozen=True)
class EstimatorModel:
    source: _native.SourceModel
    graph: Graph
    feeds: Feeder
    samples: list[dict[str, NDArray[Any]]]


def _add_inputs(graph: Reading, table: Any) -> tuple[list[Block], dict[Edge, Feed]]:
    if is_frame(table) or is_mixed(table):
        labels = list(table.columns) if is_frame(table) else [None] * table.shape[1]
        feeds = [Feed(i, labels[i], dtype_of(column)) for i, column in enumerate(columns_of(table))]
        names = [f"x{i}" if label is None else str(label) for i, label in enumerate(labels)]
        if len(set(names)) < len(names):
            raise BadInputError("the sample has two columns of the same name")
    else:
        feeds, names = [Feed(None, None, dtype_of(table))], ["X"]
    row_shape = table.shape[1:] if feeds[0].column is None else ()
    blocks = []
    for name, feed in zip(names, feeds, strict=True):
        edge = graph.add(Input(name, dtype_name(feed.dtype), ["N", *row_shape]))
        blocks.append(Block(edge, feed.dtype, row_shape))
    return blocks, {block.edge: feed for block, feed in zip(blocks, feeds, strict=True)}


def _read_output(step: Step) -> Data:
    """The last node stands for the whole estimator, so that the check compares with that."""
    graph, result = step.graph, step.read()
    if result.example is None:
        return result
    last = graph.nodes[result.edges[0].node]
    if last.name == step.path and isinstance(last, Operator):
        return result
    if not isinstance(result.example, tuple | list):
        result = graph.as_columns(result) if is_mixed(result.example) else graph.as_matrix(result)
    nodes = [graph.nodes[index] for index in graph.needed_by(result.edges)]
    loosest = max(getattr(node, "agreement", Agreement.EXACT) for node in nodes)
    return step.combine("same", min(loosest, Agreement.SUMMED), [result])


def _output_names(method: str, result: Data) -> list[str]:
    if method == "kneighbors" and len(result.blocks) == 2:
        return ["kneighbors_distances", "kneighbors_indices"]
    if len(result.blocks) == 1:
        return [method]
    return [f"{method}_{index}" for index in range(len(result.blocks))]


def _live_feeds(graph: Reading, feeds: dict[Edge, Feed]) -> Feeder:
    """Leaves out the columns that no output needs."""
    live = graph.needed_by(graph.outputs.values())
    for strings, text in graph.texts.items():
        feeds = {**feeds, text: feeds[strings]._replace(as_text=True)}
        if strings.node in live:
            graph.nodes[text.node].name += "_utf8"
    for edge in feeds:
        node = graph.nodes[edge.node]
        if edge.node not in live and isinstance(node, Input):
            node.dtype = "string"  # Its own may be one that ONNX lacks, such as a date.
            node.name += "/unused"
    return Feeder({graph.nodes[e.node].name: feed for e, feed in feeds.items() if e.node in live})


def _metadata(estimator: Any, feeder: Feeder) -> dict[str, str]:
    schema = [
        {"name": name, "column": feed.column, "dtype": dtype_name(feed.dtype)}
        | ({"encoding": "utf-8", "padding": PADDING} if feed.as_text else {})
        for name, feed in feeder.inputs.items()
    ]
    metadata = {"input_schema": json.dumps(schema)}
    if any(feed.dtype == STRING and not feed.as_text for feed in feeder.inputs.values()):
        metadata |= {"missing_string": MISSING, "none_string": NONE}
    if (classes := getattr(estimator, "classes_", None)) is not None:
        metadata["classes"] = json.dumps(classes, default=lambda array: array.tolist())
    return metadata


def read_estimator(
    estimator: Any, sample: Any, methods: Sequence[str], checked: bool
) -> EstimatorModel:
    name = type(estimator).__name__
    if sample is None:
        raise BadInputError(f"{name}: pass sample=, a few rows of what the estimator takes")
    offered = [method for method in METHODS if hasattr(estimator, method)]
    if not offered or not set(methods) <= set(offered):
        raise BadInputError(f"{name}: the methods that can be exported are {offered}")

    graph = Reading()
    table = as_table(sample)
    blocks, feeds = _add_inputs(graph, table)
    table = take(table, slice(MOST_ROWS))
    for method in methods or offered:
        try:
            result = _read_output(Step(graph, name, estimator, method, Data(blocks, table)))
        except ValueError as error:
            raise BadInputError(f"{name} rejects the sample: {error}") from error
        graph.outputs.update(zip(_output_names(method, result), result.edges, strict=True))
    feeder = _live_feeds(graph, feeds)
    source = _native.SourceModel("sklearn", name, graph, graph.notes, _metadata(estimator, feeder))
    return EstimatorModel(source, graph, feeder, [feeder(table)])
