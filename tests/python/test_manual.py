"""Runs the examples in the pages on the command line and on Python."""

import re
import shlex
import sys

import pytest

from support.built import command, documented, execute
from support.example import assert_runs_like_mxnet
from support.mxnet_env import ROOT


@pytest.fixture
def checkout(tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    return tmp_path


def test_command_line(checkout):
    for line in documented("command-line.md", "sh").splitlines():
        command(*shlex.split(line)[1:], cwd=checkout)
    assert_runs_like_mxnet(checkout / "shapes.onnx")


def test_python(checkout):
    execute(sys.executable, "-c", documented("python.md", "python"), cwd=checkout)
    assert_runs_like_mxnet(checkout / "shapes.onnx")


def test_the_example_operator_is_quoted_from_the_source():
    page = (ROOT / "docs" / "operators.md").read_text()
    paths = re.findall(r"^In `(\S+)`", page, re.MULTILINE)
    source = "".join((ROOT / path).read_text() for path in paths)
    quoted = documented("operators.md", "cpp") + documented("operators.md", "python")
    assert quoted
    assert [line for line in quoted.splitlines() if line not in source] == []


def test_scikit_learn(tmp_path):
    execute(sys.executable, "-c", documented("scikit-learn.md", "python"), cwd=tmp_path)
