"""What the build made, found from the package that it staged."""

import os
import subprocess
from pathlib import Path

import onnxferry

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
