"""Seeded pipelines agree with scikit-learn in ONNX Runtime. `--pipelines N` sets how many."""

import pytest

from support.estimators import assert_exports
from support.random_pipelines import random_pipeline

pytestmark = pytest.mark.filterwarnings("ignore")


def pytest_generate_tests(metafunc):
    metafunc.parametrize("seed", range(metafunc.config.getoption("pipelines")))


def test_random_pipeline(seed, tmp_path):
    model, sample, rows = random_pipeline(seed)
    print(model)
    assert_exports(model, tmp_path / "model.onnx", sample, rows)
