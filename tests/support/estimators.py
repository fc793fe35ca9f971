"""Compares an exported estimator in ONNX Runtime with the live one."""

import copy

import numpy as np
import onnx
import pandas as pd

import onnxferry
from support.runtime import load_session

TOLERANCES = {np.dtype("float32"): 1e-4, np.dtype("float64"): 1e-9}
METHODS = (
    "predict_proba",
    "predict",
    "decision_function",
    "transform",
    "score_samples",
    "kneighbors",
)


def _array(table):
    if isinstance(table, pd.DataFrame) and all(dtype.kind in "biuf" for dtype in table.dtypes):
        return table.to_numpy(np.result_type(*table.dtypes))
    return np.asarray(table.toarray() if hasattr(table, "toarray") else table)


def _expected(estimator, method, rows, count):
    result = getattr(estimator, method)(copy.deepcopy(rows))
    if isinstance(result, tuple | list):
        return [_array(part) for part in result]
    return [_array(result)] if count == 1 else list(_array(result).T)


def _spelled(item):
    return "__none__" if item is None else "__nan__" if pd.isna(item) else item


def assert_agrees(actual, expected, tolerance, what):
    if actual.dtype == object:
        expected = np.frompyfunc(_spelled, 1, 1)(expected)
    elif expected.dtype == object:
        expected = expected.astype(actual.dtype)
    if expected.dtype.kind != "f" or tolerance == 0:
        np.testing.assert_array_equal(actual, expected, what, strict=True)
        return
    tolerance = max(tolerance, TOLERANCES[expected.dtype])
    sizes = np.abs(expected[np.isfinite(expected) & (expected != 0)])
    floor = tolerance * np.quantile(sizes, 0.9) if sizes.size else 0
    np.testing.assert_allclose(actual, expected, tolerance, floor, err_msg=what, strict=True)


def assert_exports(estimator, path, sample, rows, exact=False, **options):
    """Exports with the check on, and compares every output on `rows`. Returns the result."""
    result = onnxferry.export(estimator, path, sample=sample, **options)
    onnx.checker.check_model(result.path, full_check=True)
    session = load_session(str(result.path))
    feeds = result.feeds(rows)
    outputs = {}
    for output, array in zip(session.get_outputs(), session.run(None, feeds), strict=True):
        method = next(method for method in METHODS if output.name.startswith(method))
        outputs.setdefault(method, []).append(array)
    wanted = options.get("outputs") or [name for name in METHODS if hasattr(estimator, name)]
    assert set(outputs) == set(wanted)

    narrow = any(array.dtype == np.float32 for array in feeds.values())
    tolerance = 0 if exact else TOLERANCES[np.dtype("float32" if narrow else "float64")]
    for method, arrays in outputs.items():
        expected = _expected(estimator, method, rows, len(arrays))
        for actual, wanted in zip(arrays, expected, strict=True):
            assert_agrees(actual, wanted, tolerance, method)
    return result
