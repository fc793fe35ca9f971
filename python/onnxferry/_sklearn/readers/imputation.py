"""Finding missing values, and filling them in."""

from __future__ import annotations

from typing import Any

import numpy as np

from onnxferry._graph import Agreement
from onnxferry._sklearn.data import Data, parts_of
from onnxferry._sklearn.step import Step, reads
from onnxferry._sklearn.tables import MISSING, STRING, dtype_of, is_mixed, tensor_of


def _markers(step: Step, compared_in: np.dtype[Any]) -> dict[str, Any]:
    """What stands for a missing value among strings and among numbers."""
    given = step.estimator.missing_values
    spelled = tensor_of(np.array([given], object), STRING)
    numbers = np.float64 if compared_in == STRING else compared_in
    if not isinstance(spelled[0], str):
        step.jumps_at(np.arange(step.data.width), given)
        return {"number": np.array([given], np.result_type(numbers, given))}
    if spelled[0] == MISSING:
        return {"string": spelled, "number": np.array([np.nan], np.result_type(numbers, 0.0))}
    return {"string": spelled}


@reads("MissingIndicator")
def indicator(step: Step) -> Data:
    flagged = step.estimator.features_.tolist()
    return step.apply(
        "flag_missing", Agreement.DISCRETE, flagged=flagged, **_markers(step, step.data.dtype)
    )


@reads("SimpleImputer")
def imputer(step: Step) -> Data:
    model, result = step.estimator, step.result
    statistics = model.statistics_
    # Columns in which it saw no value are dropped, and their statistic is NaN.
    flagged = model.indicator_.features_.tolist() if model.add_indicator else []
    dropped = len(statistics) + len(flagged) > result.shape[1]
    kept = [i for i, value in enumerate(statistics) if not dropped or value == value]
    fills = statistics[kept].astype(getattr(model, "_fill_dtype", statistics.dtype))

    dtypes = step.data.column_dtypes
    for column, fill in zip(kept, fills, strict=True):
        if isinstance(fill, str) != (dtypes[column] == STRING):
            return step.refuse(f"filling column {column} with {fill!r} mixes strings and numbers")
    attributes = {"kept": kept, "flagged": flagged}
    if not is_mixed(result):
        dtype = dtype_of(result)
        attributes |= _markers(step, dtype) | {"fills0": fills.astype(dtype)}
        return step.apply("impute", Agreement.DISCRETE, **attributes)
    for i, column in enumerate(parts_of(result)[: len(kept)]):
        attributes[f"fills{i}"] = fills[i : i + 1].astype(dtype_of(column))
    attributes |= _markers(step, STRING)
    return step.apply_to_columns("impute_columns", Agreement.DISCRETE, **attributes)
