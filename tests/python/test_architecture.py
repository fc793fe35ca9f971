"""Holds the sources to docs/architecture.md."""

import re

import pytest

from support.mxnet_env import ROOT

ROWS = re.findall(
    r"^\| `(\w+)/` \|.*\|(.*)\|$", (ROOT / "docs" / "architecture.md").read_text(), re.MULTILINE
)
USES = {folder: re.findall(r"\w+", uses) for folder, uses in ROWS}
# The words that give each framework away, by the name of its folders.
FRAMEWORKS = {"mxnet": "mxnet|gluon|nnvm", "sklearn": "sklearn|scikit"}
# The command's help speaks of frameworks, and one module hands Python's objects to theirs.
MAY_NAME_ANY = ("cli/arguments.cc", "python/onnxferry/_frameworks.py")


def sources(folder):
    for path in (ROOT / folder).rglob("*"):
        if path.suffix in (".h", ".cc", ".py", ".pyi", ".js"):
            yield path.relative_to(ROOT).as_posix(), path.read_text()


def within_reach(folder):
    return {folder}.union(*map(within_reach, USES[folder]))


def test_the_table_has_every_folder_of_the_product():
    built = {path.parent.name for path in ROOT.glob("*/CMakeLists.txt")}
    assert USES.keys() == built - {"tests", "benchmarks"}


@pytest.mark.parametrize("folder", USES)
def test_a_folder_includes_only_what_it_may_use(folder):
    allowed = within_reach(folder) | {"absl", "onnx"}
    strays = [
        (name, other)
        for name, text in sources(folder)
        for other in re.findall(r'^#include "([^/"]+)/', text, re.MULTILINE)
        if other not in allowed
    ]
    assert strays == []


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_a_framework_stays_in_its_own_folders(framework):
    strays = [
        name
        for folder in USES
        for name, text in sources(folder)
        if not re.search(rf"/_?{framework}[/.]", name) and name not in MAY_NAME_ANY
        if re.search(FRAMEWORKS[framework], text, re.IGNORECASE)
    ]
    assert strays == []
