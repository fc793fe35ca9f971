"""Transformers that make new columns out of numbers."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from onnxferry._graph import Agreement
from onnxferry._sklearn.data import Data
from onnxferry._sklearn.readers.snapping import snapped
from onnxferry._sklearn.step import Step, reads


def padded_rows(rows: Sequence[Any], fill: float = np.nan) -> NDArray[Any]:
    table = np.full((len(rows), max(map(len, rows))), fill)
    for padded, row in zip(table, rows, strict=True):
        padded[: len(row)] = row
    return table


@reads("Binarizer")
def binarizer(step: Step) -> Data:
    step = snapped(step, lambda *_: [step.estimator.threshold])
    step.jumps_at(np.arange(step.data.width), step.estimator.threshold)
    return step.apply("binarize", Agreement.DISCRETE, threshold=step.estimator.threshold)


@reads("KBinsDiscretizer")
def bins(step: Step) -> Data:
    model = step.estimator
    edges = padded_rows([edges[1:-1] for edges in model.bin_edges_])
    step = snapped(step, lambda index, _: edges[index])
    columns, places = np.nonzero(~np.isnan(edges))
    step.jumps_at(columns, edges[columns, places])
    one_hot = {}
    if model.encode != "ordinal":
        exists = np.arange(edges.shape[1] + 1) < model.n_bins_[:, np.newaxis]
        one_hot = {"one_hot": True, "kept": np.flatnonzero(exists)}
    return step.apply(
        "discretize", Agreement.DISCRETE, edges=edges, dtype=step.result_dtype, **one_hot
    )


@reads("PolynomialFeatures")
def monomials(step: Step) -> Data:
    powers = step.estimator.powers_
    # scikit-learn multiplies the last feature first.
    columns = [np.repeat(np.arange(len(row)), row)[::-1] for row in powers]
    factors = padded_rows([*columns, [0]], powers.shape[1])[:-1].astype(np.int64)
    return step.apply("monomials", Agreement.ROUNDED, factors=factors.T, dtype=step.result_dtype)


def _pieces(spline: Any, extrapolation: str) -> tuple[Any, Any, Any]:
    """The edges, and each piece's origin and Taylor coefficients, with one more at either end."""
    knots = spline.t[spline.k : len(spline.t) - spline.k]
    origins = np.concatenate([knots[:1], knots])
    if extrapolation in ("continue", "periodic"):
        origins[-1] = origins[-2]
    at = np.clip(origins, knots[0], knots[-1])
    taylor = np.stack([spline(at, nu=n) / math.factorial(n) for n in range(spline.k + 1)])
    kept_powers = {"constant": 1, "linear": 2}.get(extrapolation, len(taylor))
    taylor[kept_powers:, [0, -1]] = 0
    if extrapolation == "error":
        taylor[:, [0, -1]] = np.nan
    return np.append(knots[:-1], np.nextafter(knots[-1], np.inf)), origins, taylor


@reads("SplineTransformer")
def splines(step: Step) -> Data:
    model = step.estimator
    if model.degree < {"constant": 1, "linear": 2}.get(model.extrapolation, 0):
        return step.refuse(f"at degree {model.degree}, only other extrapolations are translated")
    pieces = [_pieces(spline, model.extrapolation) for spline in model.bsplines_]
    edges, origins, taylor = (np.stack(part) for part in zip(*pieces, strict=True))
    arrays = {f"powers{i}": taylor[:, model.degree - i] for i in range(model.degree + 1)}
    if model.extrapolation == "periodic":
        arrays["periods"] = np.nextafter(edges[:, -1], -np.inf) - edges[:, 0]
    if not model.include_bias:
        width = taylor.shape[-1]
        arrays["kept"] = np.flatnonzero(np.arange(1, len(edges) * width + 1) % width)
    return step.apply(
        "splines",
        Agreement.SUMMED,
        edges=edges,
        origins=origins,
        dtype=step.result_dtype,
        **arrays,
    )
