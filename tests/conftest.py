"""Options and fixtures of the Python tests. Being here also puts `tests` on the import path."""

import tempfile
from pathlib import Path

import pytest

from operators import estimator_cases, trial
from support.corpus import CORPUS


def pytest_addoption(parser):
    group = parser.getgroup("operator cases")
    families = sorted({*trial.FAMILIES, *estimator_cases.FAMILIES})
    group.addoption("--family", action="append", choices=families, help="only this family")
    group.addoption("--op", action="append", help="only this operator, with every failure shown")
    group.addoption("--update-coverage", action="store_true", help="rewrite api/coverage")
    group.addoption("--pipelines", type=int, default=30, help="how many random pipelines")


def pytest_configure(config):
    config.addinivalue_line("markers", "corpus: needs the model corpus or real MXNet")


@pytest.fixture
def folder():
    """In memory, since every export syncs its file, and on a disk that takes most of the time."""
    with tempfile.TemporaryDirectory(dir="/dev/shm") as name:
        yield Path(name)


@pytest.fixture(scope="session")
def corpus():
    """The folder of published models."""
    if not CORPUS.is_dir():
        pytest.skip(f"the corpus is not at {CORPUS}")
    return CORPUS
