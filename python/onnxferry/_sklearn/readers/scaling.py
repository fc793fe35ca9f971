"""Transformers that rescale numbers."""

from __future__ import annotations

from statistics import NormalDist
from typing import Any

import numpy as np

from onnxferry._graph import Agreement
from onnxferry._sklearn.data import Data
from onnxferry._sklearn.readers.snapping import snapped
from onnxferry._sklearn.step import Step, reads, release
from onnxferry._sklearn.tables import dense, is_sparse


def _directed(step: Step, arrays: dict[str, Any]) -> dict[str, Any]:
    """For inverse_transform, each array goes with the opposite operation."""
    if step.method == "transform":
        return arrays
    opposites = {"subtract": "add", "divide": "multiply", "multiply": "divide", "add": "subtract"}
    return {opposites[name]: array for name, array in arrays.items() if name in opposites}


def _op(step: Step, name: str) -> str:
    return name if step.method == "transform" else f"inverse_{name}"


def _scale(step: Step, subtract: Any = None, divide: Any = None, **others: Any) -> Data:
    if is_sparse(step.data.example) and divide is not None:
        divide, others["multiply"] = None, 1 / divide
    arrays = _directed(step, {"subtract": subtract, "divide": divide, **others})
    given = {name: array for name, array in arrays.items() if array is not None}
    return step.apply("scale", Agreement.EXACT, **given)


def _standardizing(scaler: Any, step: Step) -> dict[str, Any]:
    """Unlike the other scalers, this rounds its arrays to the type of a dense input first."""
    arrays = {"subtract": scaler.mean_} if scaler.with_mean else {}
    arrays |= {"divide": scaler.scale_} if scaler.with_std else {}
    dtype = dense(step.data.example).dtype
    if is_sparse(step.data.example) or dtype.kind != "f" or release() < (1, 8):
        return arrays
    return {name: array.astype(dtype) for name, array in arrays.items()}


@reads("StandardScaler", "StandardScaler.inverse_transform")
def standard(step: Step) -> Data:
    return _scale(step, **_standardizing(step.estimator, step))


@reads("MinMaxScaler", "MinMaxScaler.inverse_transform")
def min_max(step: Step) -> Data:
    model = step.estimator
    clip = model.feature_range if model.clip else None
    return _scale(step, multiply=model.scale_, add=model.min_, clip=clip)


@reads("MaxAbsScaler", "MaxAbsScaler.inverse_transform")
def max_abs(step: Step) -> Data:
    clip = (-1, 1) if getattr(step.estimator, "clip", False) else None
    return _scale(step, divide=step.estimator.scale_, clip=clip)


@reads("RobustScaler", "RobustScaler.inverse_transform")
def robust(step: Step) -> Data:
    return _scale(step, step.estimator.center_, step.estimator.scale_)


@reads("Normalizer")
def normalizer(step: Step) -> Data:
    return step.apply(
        "normalize", Agreement.SUMMED, norm=step.estimator.norm, sparse=is_sparse(step.data.example)
    )


@reads("TfidfTransformer")
def term_weights(step: Step) -> Data:
    model = step.estimator
    idf = {"idf": model.idf_} if model.use_idf else {}
    return step.apply(
        "weigh_terms",
        Agreement.SUMMED,
        sublinear=model.sublinear_tf,
        norm=model.norm,
        sparse=True,
        **idf,
    )


@reads("PowerTransformer", "PowerTransformer.inverse_transform")
def power(step: Step) -> Data:
    model = step.estimator
    return step.apply(
        _op(step, "power_transform"),
        Agreement.SUMMED,
        box_cox=model.method == "box-cox",
        lambdas=model.lambdas_,
        **_directed(step, _standardizing(model._scaler, step) if model.standardize else {}),
    )


@reads("QuantileTransformer", "QuantileTransformer.inverse_transform")
def quantiles(step: Step) -> Data:
    model = step.estimator
    if is_sparse(step.data.example):
        return step.refuse(
            "on sparse input it treats stored zeros apart, which a dense tensor cannot"
        )
    if step.method == "transform":
        # It jumps where a quantile repeats, and is steepest at the two ends.
        jumps = [np.r_[q[0], q[1:][np.diff(q) == 0], q[-1]] for q in model.quantiles_.T]
        step = snapped(step, lambda index, _: jumps[index])
    normal = model.output_distribution == "normal"
    return step.apply(
        _op(step, "quantile_transform"),
        Agreement.SUMMED,
        quantiles=model.quantiles_.T,
        levels=model.references_,
        normal_bound=-NormalDist().inv_cdf(1e-7 - float(np.spacing(1))) if normal else None,
    )


@reads("IsotonicRegression")
def isotonic(step: Step) -> Data:
    model = step.estimator
    return step.apply(
        "interpolate",
        Agreement.SUMMED,
        knots=model.X_thresholds_,
        levels=model.y_thresholds_,
        # A single knot gives its level everywhere.
        clip=model.out_of_bounds == "clip" or len(model.X_thresholds_) == 1,
    )
