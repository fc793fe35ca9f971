"""Runs the cases of `operators/sklearn`. Choose with `--family` or `--op CLASS`."""

import re

import onnx
import pytest
from sklearn.base import clone

import onnxferry
from operators.coverage import update_row
from operators.estimator_cases import FAMILIES, load_cases
from support.estimators import assert_exports

pytestmark = pytest.mark.filterwarnings("ignore")


def pytest_generate_tests(metafunc):
    families, classes = map(metafunc.config.getoption, ("family", "op"))
    items = [
        (family, name)
        for family in FAMILIES
        if not families or family in families
        for name in sorted({type(case.estimator).__name__ for case in load_cases(family)})
        if not classes or name in classes
    ]
    metafunc.parametrize(("family", "name"), items)


def run_case(case, dtype, path):
    """Returns the opset that was written, or None for a refusal that the case expects."""
    x, y, sample, rows = case.draw(dtype)
    estimator = clone(case.estimator).fit(*([x] if y is None else [x, y]))
    options = {"outputs": case.methods, "opset": case.opset}
    if case.refused:
        with pytest.raises(onnxferry.UnsupportedError, match=re.escape(case.refused)):
            onnxferry.export(estimator, path, sample=sample, **options)
        return None

    result = assert_exports(estimator, path, sample, rows, case.exact, **options)
    if any(opset.domain for opset in onnx.load(path).opset_import):
        try:
            assert_exports(
                estimator, path, sample, rows, case.exact, use_ml_domain=False, **options
            )
        except onnxferry.UnsupportedError as error:
            assert "ai.onnx.ml" in str(error)
        else:
            assert not any(opset.domain for opset in onnx.load(path).opset_import)
    return result.report.opset


def test_estimator(family, name, tmp_path, request):
    cases = [case for case in load_cases(family) if type(case.estimator).__name__ == name]
    passed, failures = [], []
    for case in cases:
        for dtype in case.dtypes:
            try:
                if opset := run_case(case, dtype, tmp_path / "model.onnx"):
                    passed.append((case, dtype, opset))
            except (Exception, pytest.fail.Exception) as error:
                error.add_note(f"{case.estimator!r} on {case.data}, {dtype}")
                failures.append(error)

    if request.config.getoption("update_coverage"):
        columns = [",".join(sorted({str(trial[i]) for trial in passed})) for i in (1, 2)]
        count = len({case for case, _, _ in passed})
        notes = "; ".join(sorted({f"refused: {case.refused}" for case in cases if case.refused}))
        row = "\t".join(["sklearn", name, *columns, str(count), notes])
        update_row(family, name, None if failures else row, "sklearn")
    if failures:
        for other in failures[1:]:
            failures[0].add_note(f"ALSO {other.__notes__[-1]}: {str(other)[:500]}")
        raise failures[0]
