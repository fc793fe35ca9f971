"""From an estimator and a sample of its input to a model that the exporter takes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

import onnxferry._sklearn.readers  # noqa: F401
from onnxferry import _native
from onnxferry._errors import BadInputError
from onnxferry._graph import Graph, Input
from onnxferry._sklearn.data import Data, dense, is_frame
from onnxferry._sklearn.step import Step

METHODS = (
    "predict",
    "predict_proba",
    "decision_function",
    "transform",
    "score_samples",
    "kneighbors",
)


@dataclass(frozen=True)
class Feeder:
    """Turns what the estimator takes into the file's inputs."""

    dtypes: dict[str, np.dtype[Any]]
    by_column: bool

    def __call__(self, table: Any) -> dict[str, NDArray[Any]]:
        if self.by_column:
            columns = {str(name): table[name] for name in table.columns}
            return {name: np.asarray(columns[name], dtype) for name, dtype in self.dtypes.items()}
        return {name: np.asarray(dense(table), dtype) for name, dtype in self.dtypes.items()}


@dataclass(frozen=True)
class EstimatorModel:
    source: _native.SourceModel
    graph: Graph
    feeds: Feeder
    sample: dict[str, NDArray[Any]]


def _feeder_for(sample: Any) -> Feeder:
    if is_frame(sample):
        return Feeder({str(name): np.asarray(sample[name]).dtype for name in sample.columns}, True)
    return Feeder({"X": dense(sample).dtype}, False)


def read_estimator(estimator: Any, sample: Any, methods: Sequence[str]) -> EstimatorModel:
    name = type(estimator).__name__
    if sample is None:
        raise BadInputError(f"{name}: pass sample=, a few rows of what the estimator takes")
    offered = [method for method in METHODS if hasattr(estimator, method)]
    if not offered or not set(methods) <= set(offered):
        raise BadInputError(f"{name}: the methods that can be exported are {offered}")

    feeds = _feeder_for(sample)
    arrays = feeds(sample)
    graph = Graph()
    inputs = [
        graph.add(Input(key, array.dtype.name, ["N", *array.shape[1:]]))
        for key, array in arrays.items()
    ]
    for method in methods or offered:
        try:
            result = Step(graph, name, estimator, method, Data(inputs, sample)).read()
        except ValueError as error:
            raise BadInputError(f"{name} rejects the sample: {error}") from error
        graph.outputs[method] = result.blocks[0]
    return EstimatorModel(_native.SourceModel("sklearn", name, graph, [], {}), graph, feeds, arrays)
