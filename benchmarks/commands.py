"""The commands that the benchmarks compare, and how one is measured."""

import argparse
import fnmatch
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from benchmarks.zoo_models import ZOO
from models.catalogue import QUANTIZED, WITH_REAL_WEIGHTS, WITH_SEEDED_WEIGHTS
from models.model import Files, Model
from support.mxnet_env import mxnet_python

Command = list[str | Path]
Inputs = dict[str, tuple[tuple[int | str, ...], str]]

THREADS = len(os.sched_getaffinity(0))
_HERE = Path(__file__).parent
# Without cached bytecode, a Python command would spend its time compiling.
_ENVIRONMENT = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}


@dataclass(frozen=True)
class Measurement:
    status: int
    seconds: float
    peak_bytes: int
    messages: str


def measure(command: Command) -> Measurement:
    launcher: Command = [sys.executable, "-I", "-S", _HERE / "stopwatch.py"]
    process = subprocess.run(
        launcher + command, capture_output=True, text=True, env=_ENVIRONMENT, check=False
    )
    if process.returncode != 0:
        raise SystemExit(f"cannot run {command[0]}: {process.stderr.splitlines()[-1]}")
    status, seconds, peak_bytes = process.stdout.split()
    return Measurement(int(status), float(seconds), int(peak_bytes), process.stderr)


def source_arguments(files: Files, inputs: Inputs) -> Command:
    """Names the model and its inputs to an onnxferry command."""
    arguments: Command = [files.symbol, "--params", files.params]
    for name, (shape, dtype) in inputs.items():
        arguments += ["--input", f"{name}={','.join(map(str, shape))}:{dtype}"]
    return arguments


def mxnet_export(model: Model, files: Files, out: Path) -> Command:
    script = _HERE / "mxnet_export.py"
    inputs = json.dumps(model.fixed_inputs())
    return [mxnet_python(1), "-W", "ignore", script, files.symbol, files.params, out, inputs]


def make_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("models", nargs="*", help="zoo or corpus models, by name or wildcard")
    parser.add_argument(
        "--onnxferry",
        type=Path,
        default=Path(sys.executable).with_name("onnxferry"),
        help="the command to run; by default the one installed beside this Python",
    )
    return parser


def select(patterns: list[str]) -> list[Model]:
    known = {
        model.name: model for model in ZOO + WITH_REAL_WEIGHTS + WITH_SEEDED_WEIGHTS + QUANTIZED
    }
    chosen = {}
    for pattern in patterns:
        names = fnmatch.filter(known, pattern)
        if not names:
            raise SystemExit(f"no model matches {pattern}; there are {', '.join(known)}")
        chosen |= {name: known[name] for name in names}
    return list(chosen.values())


def print_table(rows: list[list[str]]) -> None:
    """Prints Markdown, with the first row as the heading."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in [rows[0], ["-" * width for width in widths], *rows[1:]]:
        cells = (cell.ljust(width) for cell, width in zip(row, widths, strict=True))
        print(f"| {' | '.join(cells)} |")
    print(flush=True)
