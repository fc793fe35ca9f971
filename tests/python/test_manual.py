"""Runs the examples in the README and the manual."""

import re
import shlex
import sys

import numpy as np
import pytest

from onnxferry._sklearn.tables import encode_texts
from support.built import command, documented, execute
from support.example import assert_runs_like_mxnet
from support.mxnet_env import ROOT

PAGES = ["../README.md", *sorted(path.name for path in (ROOT / "docs").glob("*.md"))]
# Their code is quoted from the tests, and is no program.
QUOTING = ("operators.md", "testing.md")


@pytest.fixture
def checkout(tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    return tmp_path


@pytest.mark.parametrize("page", PAGES)
def test_commands(checkout, page):
    for line in documented(page, "sh").splitlines():
        program, *arguments = shlex.split(line.partition(" > ")[0], comments=True) or [""]
        if program.endswith("onnxferry"):
            command(*arguments, cwd=checkout)
    if (checkout / "shapes.onnx").exists():
        assert_runs_like_mxnet(checkout / "shapes.onnx")


@pytest.mark.parametrize("page", [p for p in PAGES if p not in QUOTING and documented(p, "python")])
def test_python(checkout, page):
    execute(sys.executable, "-c", documented(page, "python"), cwd=checkout)
    assert list(checkout.glob("*.onnx"))


def test_text_is_padded_as_the_manual_says(tmp_path):
    program = """#include <bits/stdc++.h>\n%s
        int main() { for (int byte : Rows({"é", "", "abc"}, 3)) std::cout << byte << " "; }"""
    source = program % documented("text.md", "cpp")
    execute("c++", "-std=c++20", "-xc++", "-", "-o", tmp_path / "pad", input=source)
    expected = encode_texts(np.array(["é", "", "abc"], object)).ravel().tolist()
    assert list(map(int, execute(tmp_path / "pad").stdout.split())) == expected


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_to_files(page):
    path = ROOT / "docs" / page
    targets = re.findall(r"\]\(([^)#: ]+)[)#]", path.read_text())
    assert [target for target in targets if not (path.parent / target).exists()] == []


def test_the_example_operator_is_quoted_from_the_source():
    page = (ROOT / "docs" / "operators.md").read_text()
    paths = re.findall(r"^In `(\S+)`", page, re.MULTILINE)
    source = "".join((ROOT / path).read_text() for path in paths)
    quoted = documented("operators.md", "cpp") + documented("operators.md", "python")
    assert quoted
    assert [line for line in quoted.splitlines() if line not in source] == []
