"""Quantises models with MXNet's own tools, exports them, and holds the files against MXNet.

Each file is also compared with the float32 export, in size and in CPU time on one thread of ONNX
Runtime. The command fails if a layer is more than one step from MXNet's, given MXNet's inputs.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.commands import Command, make_parser, measure, print_table, select, source_arguments
from models.cache import CACHE, built
from models.comparison import difference, disagreement, vacuity
from models.layer_by_layer import run_layer_by_layer
from models.model import Model, QuantizedModel
from support.runtime import load_session, run_session

MODELS = ["resnet50_v1", "mobilenetv2_1.0", "bert_12_768_12"]
CALIBRATIONS = ("naive", "entropy")
ROUNDS = 15
AGREEMENT = [
    *("Model", "Layers", "Integers one step off", "File vs MXNet", "Fast vs MXNet"),
    *("MXNet vs float32", "File vs float32", "Fast vs float32"),
]
COST = ["Model", "MB", "Of float32", "float32 ms", "File ms", "Fast ms", "Speed-up", "Fast"]


def quantized(model: Model, calibration: str) -> QuantizedModel:
    return QuantizedModel(
        f"{model.name}-{calibration}",
        model.inputs,
        "quantized",
        sizes=model.sizes[:1],
        detector=model.detector,
        original=model,
        calibration=calibration,
    )


def export(model: Model, written: Path, onnxferry: Path, *flags: str | Path) -> Path:
    source = source_arguments(built(model), model.fixed_inputs())
    command: Command = [onnxferry, "export", *source, "-o", written, *flags]
    result = measure(command)
    if result.status != 0:
        raise SystemExit(f"cannot export {model.name}: {result.messages}")
    return written


def layer_figures(model: QuantizedModel, written: Path) -> list[str]:
    files = built(model)
    layers, outputs = run_layer_by_layer(files, written)
    expected = files.load(0)[1]
    faults = [layer.fault(model.tolerance) for layer in layers]
    faults += [vacuity(model, expected), difference(model, outputs, expected)]
    if any(faults):
        raise SystemExit(f"{model.name} departs from MXNet: {'; '.join(filter(None, faults))}")
    errors = [layer.errors for layer in layers if layer.is_integer]
    off, count = sum(map(np.count_nonzero, errors)), sum(each.size for each in errors)
    return [str(len(layers)), f"{off} of {count:,}"]


def run_in_turns(paths: list[Path], sample: dict) -> tuple[list[list], list[float]]:
    """Each file's outputs, and its median CPU time in milliseconds."""
    sessions = [load_session(path) for path in paths]
    outputs = [run_session(session, sample) for session in sessions]
    times: list[list[float]] = [[] for _ in paths]
    for _ in range(ROUNDS):
        for session, own in zip(sessions, times, strict=True):
            start = time.thread_time()
            run_session(session, sample)
            own.append(1000 * (time.thread_time() - start))
    return outputs, list(map(statistics.median, times))


def judge(model: QuantizedModel, floats: Path, onnxferry: Path) -> tuple[list[str], list[str]]:
    """The model's rows in the tables of agreement and of cost."""
    files = built(model)
    proof: Command = ["--sample", files.sample(0), "--expect", files.expected(0)]
    faithful = export(model, floats.with_name("faithful.onnx"), onnxferry, *proof)
    fast = export(model, floats.with_name("fast.onnx"), onnxferry, "--fast-int8")
    sample, in_mxnet = files.load(0)
    in_floats = built(model.original).load(0)[1]
    (_, *ours), times = run_in_turns([floats, faithful, fast], sample)
    errors = [disagreement(model, outputs, in_mxnet) for outputs in ours]
    errors += [disagreement(model, outputs, in_floats) for outputs in (in_mxnet, *ours)]
    size = faithful.stat().st_size
    return (
        [model.name, *layer_figures(model, faithful), *(f"{error:.2%}" for error in errors)],
        [
            model.name,
            f"{size / 1e6:.1f}",
            f"{size / floats.stat().st_size:.3f}",
            *(f"{each:.1f}" for each in times),
            *(f"{times[0] / each:.2f}" for each in times[1:]),
        ],
    )


def main() -> None:
    options = make_parser(__doc__).parse_args()
    rows = []
    for model in select(options.models or MODELS):
        built(model)
        with tempfile.TemporaryDirectory(dir=CACHE) as folder:
            floats = export(model, Path(folder) / "float32.onnx", options.onnxferry, "--no-check")
            for calibration in CALIBRATIONS:
                print(f"{model.name}, {calibration}", file=sys.stderr)
                rows.append(judge(quantized(model, calibration), floats, options.onnxferry))
    print_table([AGREEMENT, *(agreement for agreement, _ in rows)])
    print_table([COST, *(cost for _, cost in rows)])


if __name__ == "__main__":
    main()
