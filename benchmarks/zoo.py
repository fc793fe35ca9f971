"""Exports the zoo with onnxferry and with MXNet's exporter, and holds both against MXNet.

A file is right if ONNX Runtime gives MXNet's outputs from it, wrong if it gives others, and
unrunnable if it gives none. Ours has symbolic sizes and must be right at every sample; the peer's
is fixed to the first, and may give its outputs in any order. It is that of MXNet 1.9.1, so it
is not given the models of 2.0.

A detector that differs is held against MXNet once more, with zeros in the rows that its ROIAlign
leaves unwritten. If it still differs, but so does MXNet from itself once the input moves by one
float, rounding has tipped a tie among its boxes, and the verdict is undecidable.
"""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from benchmarks.commands import (
    THREADS,
    Command,
    make_parser,
    measure,
    mxnet_export,
    print_table,
    select,
    source_arguments,
)
from benchmarks.zoo_models import ZOO
from models.cache import CACHE, built
from models.comparison import difference, difference_in_any_order, vacuity
from models.model import Files, Model
from support.mxnet_env import mxnet_environment, mxnet_python
from support.runtime import load_session, run_session

EXPORTERS = ("onnxferry", "mxnet")
OUTCOMES = ("right", "wrong", "undecidable", "unrunnable", "refused", "false alarm")
CHECK_FAILED = 1

Verdict = tuple[str, str]


def _ask_again(files: Files, index: int, scratch: Path) -> list[list[np.ndarray]]:
    script = Path(__file__).with_name("mxnet_again.py")
    environment = mxnet_environment(MXNET_SUBGRAPH_BACKEND="NONE")
    command = [mxnet_python(1), script, files.folder, str(index), scratch]
    subprocess.run(command, env=environment, check=True, capture_output=True)
    return [list(np.load(scratch / f"{name}.npz").values()) for name in ("plain", "nudged")]


def _compare(model: Model, files: Files, written: Path, ours: bool) -> Verdict:
    compare = difference if ours else difference_in_any_order
    indices = range(len(model.sizes) if ours else 1)
    try:
        session = load_session(written, THREADS)
        results = [run_session(session, files.load(index)[0]) for index in indices]
    except Exception as error:
        return "unrunnable", str(error)
    verdicts = [("right", "")]
    for index, actual in enumerate(results):
        fault = compare(model, actual, files.load(index)[1])
        if fault and model.detector:
            defined, nudged = _ask_again(files, index, written.parent)
            if not (fault := compare(model, actual, defined)):
                verdicts.append(("right", "with zeros in the rows that MXNet leaves unwritten"))
            elif own := difference(model, nudged, defined):
                verdicts.append(("undecidable", f"{fault}; MXNet from itself: {own}"))
                continue
        if fault:
            return "wrong", fault
    return max(verdicts)


def judge_file(model: Model, files: Files, written: Path, ours: bool) -> Verdict:
    """In a process of its own, since a bad file can crash the runtime."""
    with ProcessPoolExecutor(1) as pool:
        verdict = pool.submit(_compare, model, files, written, ours)
        return ("unrunnable", "ONNX Runtime crashed") if verdict.exception() else verdict.result()


def judge_ours(model: Model, files: Files, written: Path, onnxferry: Path) -> Verdict:
    source = source_arguments(files, model.symbolic_inputs())
    command: Command = [onnxferry, "export", *source, *model.export_options, "-o", written]
    result = measure(command)
    if result.status == 0:
        return judge_file(model, files, written, ours=True)
    if result.status == CHECK_FAILED and measure([*command, "--no-check"]).status == 0:
        outcome, _ = judge_file(model, files, written, ours=True)
        if outcome == "right":
            return "false alarm", result.messages
    return "refused", f"exit status {result.status}: {result.messages}"


def judge_peer(model: Model, files: Files, written: Path) -> Verdict:
    result = measure(mxnet_export(model, files, written))
    if result.status != 0:
        return "refused", result.messages.strip().rpartition("\n")[2]
    return judge_file(model, files, written, ours=False)


def judge(model: Model, exporter: str, onnxferry: Path, resume: bool) -> Verdict:
    files = built(model)
    saved = files.folder / f"verdict-{exporter}.json"
    if not (resume and saved.exists()):
        for index in range(len(model.sizes)):
            if reason := vacuity(model, files.load(index)[1]):
                raise SystemExit(f"{model.name} cannot be judged: {reason}")
        with tempfile.TemporaryDirectory(dir=CACHE) as folder:
            written = Path(folder) / "model.onnx"
            if exporter == "onnxferry":
                saved.write_text(json.dumps(judge_ours(model, files, written, onnxferry)))
            else:
                saved.write_text(json.dumps(judge_peer(model, files, written)))
    outcome, detail = json.loads(saved.read_text())
    return outcome, detail


def main() -> int:
    parser = make_parser(__doc__)
    parser.add_argument("--exporter", choices=EXPORTERS, help="judge only this one")
    parser.add_argument("--resume", action="store_true", help="keep the verdicts of earlier runs")
    options = parser.parse_args()
    exporters = [options.exporter] if options.exporter else EXPORTERS
    counts = {exporter: Counter[str]() for exporter in exporters}
    for model in select(options.models) or ZOO:
        for exporter in exporters:
            if exporter == "mxnet" and model.mxnet != 1:
                continue
            outcome, detail = judge(model, exporter, options.onnxferry, options.resume)
            counts[exporter][outcome] += 1
            summary = " ".join(detail.split())[:300]
            print(f"{model.name:48}{exporter:11}{outcome:13}{summary}".rstrip(), flush=True)
    print()
    totals = [[name, *(str(count[o]) for o in OUTCOMES)] for name, count in counts.items()]
    print_table([["Exporter", *OUTCOMES], *totals])
    faults = counts.get("onnxferry", Counter()).keys() - {"right", "undecidable", "refused"}
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
