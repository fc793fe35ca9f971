"""How a checked export grows with the number of nodes, and with the size of the weights."""

from collections.abc import Iterator

import numpy as np

from benchmarks.commands import THREADS, Command, source_arguments
from benchmarks.speed.synthetic import OPERATORS_PER_BLOCK, residual_network
from benchmarks.speed.tables import Target, each_at_most, print_figures
from benchmarks.speed.timing import Setup, copy_and_sync, scratch_folder, time_commands
from models.model import Files, Model
from support.runtime import load_session, run_session

GROWTH = 10


def _require_right(files: Files, written: str) -> None:
    sample, (expected,) = files.load(0)
    (actual,) = run_session(load_session(written, THREADS), sample)
    if not np.abs(actual - expected).max() <= Model.tolerance * np.abs(expected).max():
        raise SystemExit(f"in ONNX Runtime, {written} disagrees with NumPy")


def _growth(setup: Setup, what: str, blocks: int, width: int, verify: bool) -> Iterator[Target]:
    """Compares a network of that many blocks with one of a tenth as many."""
    with scratch_folder() as sources, scratch_folder() as outputs:
        models = {
            name: residual_network(sources / name, count, width)
            for name, count in {"small": blocks // GROWTH, "large": blocks}.items()
        }
        commands: dict[str, Command] = {}
        for size, files in models.items():
            source = source_arguments(files, {"data": ((1, width), "float32")})
            commands[size] = [setup.script, "export", *source, "-o", outputs / f"{size}.onnx"]
            commands[f"{size}, cp and sync"] = copy_and_sync(files.params, outputs / size)
        # The models were just written, so they are in the page cache.
        costs = time_commands(commands, outputs, setup.rounds, cold=True)
        if verify:
            _require_right(models["large"], str(outputs / "large.onnx"))
    figures = {"time": costs.milliseconds, "memory": costs.megabytes}
    print_figures(f"{GROWTH} times the {what}; ms and MB", figures, digits=0)
    growth = {name: row["large"] / row["small"] for name, row in figures.items()}
    return each_at_most(f"{GROWTH} times the {what}", 12, growth)


def with_nodes(setup: Setup) -> Iterator[Target]:
    return _growth(setup, "nodes, to 100,000", 100_000 // OPERATORS_PER_BLOCK, 8, verify=False)


def with_weights(setup: Setup) -> Iterator[Target]:
    """The large file has external data, and must run in ONNX Runtime."""
    return _growth(setup, "weights, to 5 GB", 200, 2500, verify=True)
