"""Encoders of categories. Their tables are what they answer when asked about each category."""

from __future__ import annotations

import copy
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from onnxferry._graph import Agreement
from onnxferry._sklearn.data import Data
from onnxferry._sklearn.readers.snapping import snapped
from onnxferry._sklearn.step import Step, reads
from onnxferry._sklearn.tables import STRING, dense, tensor_of

_UNKNOWN = "\0unknown"


def _answers(encoder: Any, **settings: Any) -> tuple[Any, list[list[int]]]:
    """The encoding of a table of all categories, and the rows of it that each column keeps."""
    from sklearn import config_context

    counts = [len(categories) for categories in encoder.categories_]
    unknown = [] if getattr(encoder, "handle_unknown", None) == "error" else [max(counts)]
    table = np.full((max(counts) + len(unknown), len(counts)), _UNKNOWN, object)
    for column, categories in zip(table.T, encoder.categories_, strict=True):
        column[: max(counts)] = np.resize(categories, max(counts))

    plain = copy.copy(encoder)
    vars(plain).update(settings, _sklearn_output_config={})
    with warnings.catch_warnings(action="ignore"), config_context(transform_output="default"):
        return plain.transform(table), [[*range(count), *unknown] for count in counts]


def _numbers_among(categories: NDArray[Any]) -> NDArray[Any]:
    keys = tensor_of(categories)
    return np.empty(0) if keys.dtype == STRING else keys


def _encode(
    step: Step, op: str, categories: Sequence[Any], codes: Sequence[NDArray[Any]], **others: Any
) -> Data:
    for i, (keys, table) in enumerate(zip(map(tensor_of, categories), codes, strict=True)):
        if keys.dtype == STRING and not all(isinstance(key, str) for key in keys):
            return step.refuse(f"the categories of column {i} are not all strings or all numbers")
        if len(np.unique(keys)) < len(keys):
            return step.refuse(f"a tensor cannot tell all the categories of column {i} apart")
        others |= {f"categories{i}": keys, f"codes{i}": table}
    step = snapped(step, lambda index, _: _numbers_among(categories[index]))
    return step.apply_to_columns(op, Agreement.DISCRETE, **others)


@reads("OneHotEncoder")
def one_hot(step: Step) -> Data:
    model = step.estimator
    answers, rows = _answers(model, sparse_output=True, dtype=np.float64)
    widths, answers = model._n_features_outs, answers.tocsc()
    codes = [
        (answers[:, end - width : end] @ np.arange(1, width + 1) - 1)[own].astype(np.int64)
        for own, width, end in zip(rows, widths, np.cumsum(widths), strict=True)
    ]
    dtype = np.dtype(model.dtype).name
    return _encode(step, "one_hot", model.categories_, codes, widths=widths, dtype=dtype)


@reads("OrdinalEncoder", "TargetEncoder")
def numbered(step: Step) -> Data:
    answers, rows = _answers(step.estimator)
    codes = [part[own] for part, own in zip(np.hsplit(answers, len(rows)), rows, strict=True)]
    return _encode(step, "encode", step.estimator.categories_, codes)


@reads("LabelEncoder", "LabelBinarizer")
def labels(step: Step) -> Data:
    model = step.estimator
    if getattr(model, "y_type_", "").startswith("multilabel"):
        return step.refuse("it was fitted on a matrix of indicators, which needs no encoding")
    codes = dense(model.transform(model.classes_))
    # With two classes, an unknown label changes the shape of the whole result.
    if codes.ndim == 2 and len(codes) > 2:
        codes = np.vstack([codes, np.full_like(codes[0], model.neg_label)])
    elif codes.ndim == 2:
        step.ties_where(lambda table: ~np.isin(np.ravel(table), model.classes_))
    return _encode(step, "encode", [model.classes_], [codes])


@reads("DictVectorizer", "FeatureHasher", "MultiLabelBinarizer")
def collections(step: Step) -> Data:
    return step.refuse(
        "it takes dictionaries or sets, which are not tensors; export what follows it"
    )
