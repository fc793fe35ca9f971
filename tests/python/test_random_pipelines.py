"""Seeded pipelines agree with scikit-learn in ONNX Runtime, or are refused. See `--pipelines`."""

import re

import pytest

import onnxferry
from support.estimators import assert_exports
from support.random_pipelines import random_pipeline

pytestmark = pytest.mark.filterwarnings("ignore")


def pytest_generate_tests(metafunc):
    metafunc.parametrize("seed", range(metafunc.config.getoption("pipelines")))


def test_random_pipeline(seed, tmp_path):
    model, sample, rows = random_pipeline(seed)
    print(model)
    try:
        assert_exports(model, tmp_path / "model.onnx", sample, rows)
    except onnxferry.UnsupportedError as error:
        # Every step is supported, so only these reasons are due.
        due = "how the steps before it round|rounding alone changes scikit-learn's own"
        assert all(re.search(due, blocker.reason) for blocker in error.report.blockers)
        pytest.xfail(str(error))
