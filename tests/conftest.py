"""Options and fixtures of the Python tests. Being here also puts `tests` on the import path."""

import tempfile
from pathlib import Path

import pytest

from operators import estimator_cases, trial
from support.corpus import CORPUS
from support.mxnet_env import mxnet_python


def pytest_addoption(parser):
    group = parser.getgroup("operator cases")
    families = sorted({*trial.FAMILIES, *estimator_cases.FAMILIES})
    group.addoption("--family", action="append", choices=families, help="only this family")
    group.addoption("--op", action="append", help="only this operator, with every failure shown")
    group.addoption("--update-coverage", action="store_true", help="rewrite api/coverage")
    group.addoption("--pipelines", type=int, default=30, help="how many random pipelines")
    group.addoption("--kills", type=int, default=10, help="how many kills at random moments")


def pytest_configure(config):
    config.addinivalue_line("markers", "corpus: needs the model corpus or real MXNet")


@pytest.fixture
def folder():
    """In memory, since every export syncs its file, and on a disk that takes most of the time."""
    with tempfile.TemporaryDirectory(dir="/dev/shm") as name:
        yield Path(name)


@pytest.fixture(scope="session")
def mxnet1():
    """The interpreter that has MXNet 1.9.1."""
    if not mxnet_python(1).exists():
        pytest.skip("real MXNet is not set up; run scripts/mxnet-env")
    return mxnet_python(1)


@pytest.fixture(scope="session")
def corpus():
    """The folder of published models."""
    if not CORPUS.is_dir():
        pytest.skip(f"the corpus is not at {CORPUS}")
    return CORPUS
