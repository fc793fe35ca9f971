"""Compares exports of scikit-learn models with skl2onnx's, interleaved, and prints medians."""

import argparse
import ctypes
import multiprocessing
import re
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any

import numpy as np
import skl2onnx

import onnxferry
import onnxferry._sklearn  # Neither side's imports are timed.
from benchmarks.commands import THREADS, print_table
from benchmarks.estimator_models import FULL_FOREST, HELD_OUT, TASKS
from models.cache import CACHE
from support.runtime import load_session

Clock = Callable[[], float]

OURS, PEER = "onnxferry", "skl2onnx"
# Rounding tips a few close calls in float32. A file that gets more labels wrong is not compared.
MOST_WRONG_LABELS = HELD_OUT // 1000
RUNS_PER_ROUND = {1: 200, HELD_OUT: 1}


def export_ours(estimator: Any, sample: Any, path: Path) -> None:
    onnxferry.export(estimator, path, sample=sample)


def export_peer(estimator: Any, sample: Any, path: Path) -> None:
    model = skl2onnx.to_onnx(estimator, sample[:1], options={"zipmap": False})
    path.write_bytes(model.SerializeToString())


EXPORTERS = {OURS: export_ours, PEER: export_peer}


def megabytes(field: str) -> float:
    status = Path("/proc/self/status").read_text()
    return int(re.findall(rf"{field}:\s*(\d+)", status)[0]) * 1024 / 1e6


def cost_of_export(side: str, path: Path, clock: Clock) -> dict[str, float]:
    """It needs a process of its own, which holds nothing but the forest."""
    estimator, sample, _ = TASKS[FULL_FOREST].fitted()
    ctypes.CDLL(None).malloc_trim(0)  # What loading freed would hide what the export takes.
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before, start = megabytes("VmRSS"), clock()
    EXPORTERS[side](estimator, sample, path)
    return {
        "Export, ms": (clock() - start) * 1e3,
        "Memory added, MB": megabytes("VmHWM") - before,
        "File, MB": path.stat().st_size / 1e6,
    }


def feeds_for(session: Any, rows: Any) -> dict[str, Any]:
    if isinstance(rows, np.ndarray):
        return {session.get_inputs()[0].name: rows}
    return {
        value.name: rows[value.name].to_numpy().reshape(-1, *value.shape[1:])
        for value in session.get_inputs()
    }


def time_files(name: str, paths: dict[str, Path], rounds: int, clock: Clock) -> dict[int, Any]:
    """Milliseconds for one run, by the number of rows and the exporter."""
    estimator, _, rows = TASKS[name].fitted()
    sessions = {side: load_session(path, THREADS) for side, path in paths.items()}
    labels = estimator.predict(rows)
    for side, session in sessions.items():
        wrong = np.count_nonzero(session.run(None, feeds_for(session, rows))[0] != labels)
        if wrong > MOST_WRONG_LABELS:
            raise SystemExit(f"{name}: {side}'s file gets {wrong} of {HELD_OUT} labels wrong")

    times: dict[int, Any] = {count: defaultdict(list) for count in RUNS_PER_ROUND}
    for _ in range(rounds):
        sessions = dict(reversed(sessions.items()))  # Whichever goes first finds colder caches.
        for count, runs in RUNS_PER_ROUND.items():
            for side, session in sessions.items():
                batches = [feeds_for(session, rows[i : i + count]) for i in range(runs)]
                if THREADS > 1:
                    time.sleep(0.2)  # The other file's threads spin for a while after a run.
                start = clock()
                for feeds in batches:
                    session.run(None, feeds)
                times[count][side].append((clock() - start) * 1e3 / runs)
    return times


def compared(title: str, series: dict[str, list[float]]) -> tuple[list[str], float]:
    ours, peer = median(series[OURS]), median(series[PEER])
    return [title, f"{ours:.4g}", f"{peer:.4g}", f"{ours / peer:.3f}"], ours / peer


def compare_full_forest(paths: dict[str, Path], exports: int, rounds: int, clock: Clock) -> None:
    nodes = sum(tree.tree_.node_count for tree in TASKS[FULL_FOREST].fitted()[0])
    figures: dict[str, Any] = defaultdict(lambda: defaultdict(list))
    for _ in range(exports):
        for side, path in paths.items():
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                for title, figure in pool.apply(cost_of_export, (side, path, clock)).items():
                    figures[title][side].append(figure)
    for count, series in time_files(FULL_FOREST, paths, rounds, clock).items():
        figures[f"Batch of {count:,}, ms"] = series
    body = [compared(title, series)[0] for title, series in figures.items()]
    print_table([[f"100 full trees, {nodes:,} nodes", OURS, PEER, "Ratio"], *body])


def compare_files(names: list[str], paths: dict[str, Path], rounds: int, clock: Clock) -> None:
    results = []
    for name in names:
        estimator, sample, _ = TASKS[name].fitted()
        for side, path in paths.items():
            EXPORTERS[side](estimator, sample, path)
        for count, series in time_files(name, paths, rounds, clock).items():
            results.append(compared(f"{name}, batch of {count:,}", series))
    body, ratios = zip(*results, strict=True)
    mean = ["geometric mean", "", "", f"{geometric_mean(ratios):.3f}"]
    print_table([["One run, ms", OURS, PEER, "Ratio"], *body, mean])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", help=f"any of {', '.join(TASKS)}; by default all")
    parser.add_argument("--rounds", type=int, default=8, help="of running the files")
    parser.add_argument("--exports", type=int, default=3, help="rounds of exporting the forest")
    parser.add_argument("--cpu-time", action="store_true", help="for a machine that is busy")
    options = parser.parse_args()
    names = options.models or list(TASKS)
    if unknown := set(names) - set(TASKS):
        parser.error(f"there is no model {unknown.pop()}")
    clock = time.process_time if options.cpu_time else time.perf_counter

    print(f"Medians of {'CPU' if options.cpu_time else 'elapsed'} time on {THREADS} threads.\n")
    CACHE.mkdir(parents=True, exist_ok=True)
    # Not in the system's temporary folder, which may be in memory.
    with tempfile.TemporaryDirectory(dir=CACHE) as folder:
        paths = {side: Path(folder, f"{side}.onnx") for side in EXPORTERS}
        if FULL_FOREST in names:
            compare_full_forest(paths, options.exports, options.rounds, clock)
        if others := [name for name in names if name != FULL_FOREST]:
            compare_files(others, paths, options.rounds, clock)


if __name__ == "__main__":
    main()
