"""From an estimator and a sample of its input to a model that the exporter takes."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

import onnxferry._sklearn.readers  # noqa: F401
from onnxferry._errors import BadInputError
from onnxferry._graph import Agreement, Edge, Input, LiveModel, Operator
from onnxferry._operators import Operators
from onnxferry._options import Options, StrPath, listed, seed_of
from onnxferry._sklearn.conditioning import refuse_ill_conditioned
from onnxferry._sklearn.data import Block, Data
from onnxferry._sklearn.feeds import Feed, Feeder, as_table
from onnxferry._sklearn.files import load_estimator, read_sample
from onnxferry._sklearn.foreign import OnnxFile, as_one_node, without_ties
from onnxferry._sklearn.reading import Reading, dtype_name
from onnxferry._sklearn.rows import RowMaker, Rows, accepted, takes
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
FEWEST_ROWS = 16
MOST_CELLS = 4_000_000
SMALL_BATCHES = (2, 3, 5, 8, 13, 21)


def _add_inputs(graph: Reading, table: Any) -> tuple[list[Block], dict[Edge, Feed]]:
    if is_frame(table) or is_mixed(table):
        labels = list(table.columns) if is_frame(table) else [None] * table.shape[1]
        feeds = [Feed(i, labels[i], dtype_of(column)) for i, column in enumerate(columns_of(table))]
        row_shape = (1,)  # Vectors would each need a node before they could be put side by side.
        names = [f"x{i}" if label is None else str(label) for i, label in enumerate(labels)]
        if len(set(names)) < len(names):
            raise BadInputError("the sample has two columns of the same name")
    else:
        feeds = [Feed(None, None, dtype_of(table), as_vector=table.ndim == 1)]
        names, row_shape = ["X"], table.shape[1:]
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
    last = graph.nodes[result.node]
    if last.name == step.path and isinstance(last, Operator):
        return result
    if not isinstance(result.example, tuple | list):
        result = graph.as_columns(result) if is_mixed(result.example) else graph.as_matrix(result)
    return step.combine("same", min(graph.loosest(result.edges), Agreement.SUMMED), [result])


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


def _metadata(estimator: Any, feeder: Feeder, renames: Mapping[str, str]) -> dict[str, str]:
    schema = [
        {"name": renames.get(name, name), "column": feed.column, "dtype": dtype_name(feed.dtype)}
        | ({"encoding": "utf-8", "padding": PADDING} if feed.as_text else {})
        for name, feed in feeder.inputs.items()
    ]
    metadata = {"input_schema": json.dumps(schema)}
    if any(feed.dtype == STRING and not feed.as_text for feed in feeder.inputs.values()):
        metadata |= {"missing_string": MISSING, "none_string": NONE}
    if (classes := getattr(estimator, "classes_", None)) is not None:
        metadata["classes"] = json.dumps(classes, default=lambda array: array.tolist())
    return metadata


def _table_of(sample: Any) -> Any:
    try:
        table = as_table(sample)
    except (TypeError, ValueError) as error:
        raise BadInputError(f"the sample is not a table: {error}") from error
    if not table.shape:
        kind = type(sample).__name__
        raise BadInputError(f"the sample is a {kind}; give an array, a list or a data frame")
    if table.shape[0] == 0:
        raise BadInputError("the sample has no rows")
    return table


def _converted(table: Any, dtype: DTypeLike) -> Any:
    if np.dtype(dtype) not in (np.float32, np.float64):
        raise BadInputError(f"an estimator computes in float32 or float64, not {np.dtype(dtype)}")
    if is_frame(table):
        return table.astype(dict.fromkeys(table.select_dtypes("floating"), dtype))
    return table if dtype_of(table) == STRING else table.astype(dtype)


def _spread(table: Any) -> Any:
    """As many rows as the check can afford, from all over the table."""
    count = table.shape[0]
    affordable = np.clip(MOST_CELLS // max(math.prod(table.shape[1:]), 1), FEWEST_ROWS, MOST_ROWS)
    return take(table, np.linspace(0, count - 1, min(count, affordable)).astype(int))


class Read(NamedTuple):
    graph: Reading
    source: Data
    feeds: dict[Edge, Feed]


def _read(
    estimator: Any, methods: Sequence[str], table: Any, rows: Any, operators: Operators
) -> Read:
    """The whole table gives the types of the inputs, and `rows` are the example."""
    graph = Reading(operators=operators)
    blocks, feeds = _add_inputs(graph, table)
    source = Data(blocks, rows)
    for method in methods:
        result = _read_output(Step(graph, type(estimator).__name__, estimator, method, source))
        graph.outputs.update(zip(_output_names(method, result), result.edges, strict=True))
    for node in graph.nodes:
        if isinstance(node, Operator):
            node.branches_exactly = node.name in graph.branching
    return Read(graph, source, feeds)


def _read_on_accepted_rows(
    estimator: Any, methods: Sequence[str], table: Any, operators: Operators
) -> Read:
    rows = _spread(table)
    try:
        return _read(estimator, methods, table, rows, operators)
    except (ValueError, TypeError) as error:
        count = rows.shape[0]
        good = accepted(count, lambda span: takes(estimator, methods, take(rows, list(span))))
        if len(good) == count:
            raise
        # One stray word makes a whole column of numbers strings, whichever rows are left.
        if not good or "could not convert" in str(error):
            raise BadInputError(f"{type(estimator).__name__} rejects the sample: {error}") from None
        read = _read(estimator, methods, table, take(rows, good), operators)
        read.graph.notes.append(
            f"The model rejects part of the sample, so the check uses {len(good)} of {count} "
            f"rows: {str(error).splitlines()[0]}"
        )
        return read


def _with_rows_to_check(model: LiveModel, maker: RowMaker, feeder: Feeder) -> LiveModel:
    graph = maker.graph
    if not graph.is_blocked(graph.outputs.values()):
        refuse_ill_conditioned(graph, maker.inputs(maker.ordinary), maker.seed)
    if graph.is_blocked(graph.outputs.values()):
        return model

    def feeds_of(rows: Rows) -> dict[str, Any]:
        tensors = graph.evaluate(maker.inputs(rows), [])
        named = {graph.nodes[edge.node].name: tensor for edge, tensor in tensors.items()}
        return {name: named[name] for name in feeder.inputs}

    rows, trials = maker.make()
    rejected = {f"{trial.fault} in {trial.column}": feeds_of(trial.rows) for trial in trials}
    batches = [rows]
    if graph.couples_rows:
        sizes = [size for size in SMALL_BATCHES if 2 * size <= len(rows[0])]
        batches += [[tensor[size : 2 * size] for tensor in rows] for size in sizes]
    return replace(model, samples=[*map(feeds_of, batches)], rejected=rejected)


def _methods_in(file: OnnxFile) -> list[str]:
    """Of a file of ours."""
    by_length = sorted(METHODS, key=len, reverse=True)
    found = {
        next((m for m in by_length if name.startswith(m)), name): 0 for name, *_ in file.outputs
    }
    return list(found)


def _read_estimator(
    estimator: Any, table: Any, options: Options, file: OnnxFile | None
) -> LiveModel:
    chosen: list[str] = listed(options.pop("outputs", None))
    operators = listed(options.pop("operators", None))
    name = type(estimator).__name__
    offered = [method for method in METHODS if hasattr(estimator, method)]
    if file and file.is_ours:
        chosen = chosen or _methods_in(file)
    if not offered:
        raise BadInputError(f"{name} has none of the methods that work on new data: {METHODS}")
    if not set(chosen) <= set(offered):
        raise BadInputError(f"{name}: the methods that can be exported are {offered}")
    methods = chosen or offered
    graph, source, feeds = _read_on_accepted_rows(estimator, methods, table, operators)
    sample = [feed(source.example) for feed in feeds.values()]
    ours, seed = file is None or file.is_ours, seed_of(options)
    maker = RowMaker(estimator, methods, graph, source, sample, seed, with_missing_strings=ours)

    if file and not ours:
        rows = without_ties(estimator, maker.table(maker.make()[0]))
        feeder = file.feeder(rows)
        whole = as_one_node(estimator, graph, file, rows, offered, chosen)
        return LiveModel("sklearn", name, whole, feeder, graph.notes, samples=[feeder(rows)])

    feeder = _live_feeds(graph, feeds)
    metadata = _metadata(estimator, feeder, options.get("rename") or {})
    model = LiveModel("sklearn", name, graph, feeder, graph.notes, metadata)
    return _with_rows_to_check(model, maker, feeder) if options.get("check", True) else model


def read_model(estimator: Any, options: Options, existing: StrPath | None) -> LiveModel:
    """The estimator and the sample may be paths. `existing` is a file that is to be checked."""
    sample: Any = options.pop("sample", None)
    if sample is None:
        raise BadInputError("pass sample=, a few rows of what the estimator takes")
    files = [Path(path) for path in (estimator, sample) if isinstance(path, str | PathLike)]
    notes: list[str] = []
    if pickled := isinstance(estimator, str | PathLike):
        estimator, notes = load_estimator(Path(estimator))
    if isinstance(sample, str | PathLike):
        sample = read_sample(Path(sample), estimator)
    table = _table_of(sample)
    if (dtype := options.pop("dtype", None)) is not None:
        table = _converted(table, dtype)
    file = None if existing is None else OnnxFile.read(existing)
    table = file.converted(table) if file else table
    with np.errstate(all="ignore"):  # Rows that are made to hurt may overflow.
        model = _read_estimator(estimator, table, options, file)
    return replace(model, notes=[*notes, *model.notes], files=files if pickled else [])
