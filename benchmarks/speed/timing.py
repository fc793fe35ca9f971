"""Takes measurements in turns, so that a slow spell of the machine falls on all alike."""

import os
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from benchmarks.commands import THREADS, Command, measure, select, source_arguments
from models.cache import CACHE, built
from models.model import Model


@dataclass(frozen=True)
class Setup:
    script: Path
    build: Path
    rounds: int
    chosen_models: list[Model]
    with_mxnet_exporter: bool

    def models(self, by_default: list[str]) -> list[Model]:
        return self.chosen_models or select(by_default)

    def export(self, model: Model, out: Path, *flags: str) -> Command:
        source = source_arguments(built(model), model.fixed_inputs())
        return [self.script, "export", *source, "-o", out, *model.export_options, *flags]

    def exported(self, model: Model, folder: Path) -> Path:
        path = folder / "ours.onnx"
        time_commands({model.name: self.export(model, path, "--no-check")}, folder, 1, cold=True)
        return path


@dataclass(frozen=True)
class Costs:
    """Medians, by command."""

    milliseconds: dict[str, float]
    megabytes: dict[str, float]


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Beside the weights, since the system's temporary folder may be in memory."""
    CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=CACHE) as name:
        yield Path(name)


def copy_and_sync(source: Path, out: Path) -> Command:
    return ["sh", "-c", 'cp --reflink=never "$0" "$1" && sync "$1"', source, out]


def medians(series: dict[str, list[float]]) -> dict[str, float]:
    return {name: median(values) for name, values in series.items()}


def time_commands(
    commands: dict[str, Command],
    outputs: Path,
    rounds: int,
    peers: Collection[str] = (),
    cold: bool = False,
) -> Costs:
    """Empties the folder `outputs` before each round, and leaves the last round's files there.

    Unless `cold`, an uncounted round fills the page cache. The `peers` sit that one out, since they
    read the same files, and a peer that fails is dropped.
    """
    working = dict(commands)
    times, memory = defaultdict(list), defaultdict(list)
    for counted in [False] * (not cold) + [True] * rounds:
        for path in outputs.iterdir():
            path.unlink()
        for name in [name for name in working if counted or name not in peers]:
            os.sync()  # No command waits for what another wrote.
            result = measure(working[name])
            if result.status != 0 and name not in peers:
                raise SystemExit(f"{name} failed:\n{result.messages}")
            if result.status != 0:
                del working[name]
            elif counted:
                times[name].append(result.seconds * 1e3)
                memory[name].append(result.peak_bytes / 1e6)
    return Costs(medians(times), medians(memory))


def time_calls(
    calls: dict[str, Callable[[], object]], rounds: int, repeats: int = 1
) -> dict[str, float]:
    """Median milliseconds in this process, after one uncounted call of each."""
    for call in calls.values():
        call()
    times = defaultdict(list)
    for _ in range(rounds):
        for name, call in calls.items():
            if THREADS > 1:
                time.sleep(0.1)  # ONNX Runtime's threads spin for a while after a run.
            for _ in range(repeats):
                start = time.perf_counter()
                call()
                times[name].append((time.perf_counter() - start) * 1e3)
    return medians(times)
