"""Runs what the build made, which is found from the package that it staged."""

import os
import re
import subprocess
import sys
from pathlib import Path

import onnxferry
from support.mxnet_env import ROOT

BUILD = Path(onnxferry.__file__).absolute().parents[2]


def execute(*arguments, status=0, **options):
    """Runs a program, which must exit with `status`."""
    env = os.environ | {"PYTHONPATH": str(BUILD / "python")}
    done = subprocess.run(
        list(map(str, arguments)), capture_output=True, text=True, env=env, **options
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done


def command(*arguments, **options):
    return execute(BUILD / "cli" / "onnxferry", *arguments, **options)


def script(*arguments, **options):
    """The command that comes with the Python package."""
    return execute(sys.executable, "-m", "onnxferry", *arguments, **options)


def documented(page, language):
    """The code in that language on a page of the manual."""
    text = (ROOT / "docs" / page).read_text()
    return "".join(re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE))
