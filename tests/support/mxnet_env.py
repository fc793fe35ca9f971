"""Finds the interpreters that have real MXNet. `scripts/mxnet-env` builds them."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def mxnet_python(major):
    """The interpreter with MXNet 1.9.1 or 2.0. It may not exist."""
    default = ROOT / f".venv-mxnet{major}" / "bin" / "python"
    return Path(os.environ.get(f"ONNXFERRY_MXNET{major}", default))


def mxnet_environment(**settings):
    """Variables for a process that imports MXNet and the modules under `tests`."""
    return os.environ | {"PYTHONPATH": str(ROOT / "tests"), "PYTHONWARNINGS": "ignore"} | settings
