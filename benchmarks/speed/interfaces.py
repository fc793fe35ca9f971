"""What each way in costs: the two commands, Python and C++."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import onnxferry
from benchmarks.commands import Command, source_arguments
from benchmarks.speed.tables import Figures, Target, print_figures
from benchmarks.speed.timing import Setup, scratch_folder, time_calls, time_commands
from models.cache import built
from support.mxnet_env import ROOT

NATIVE, IMPORT = "native command", "import onnx"
# Commands this short are cheap to repeat, and noisy.
SHORT_RUNS_PER_ROUND = 5


def _native(setup: Setup) -> Path:
    return setup.build / "cli" / "onnxferry"


def start_up(setup: Setup) -> Iterator[Target]:
    small = ROOT / "examples" / "shapes"
    with scratch_folder() as folder:
        commands: dict[str, Command] = {
            NATIVE: [_native(setup), "export", small, "-o", folder / "native.onnx"],
            "script": [setup.script, "export", small, "-o", folder / "script.onnx"],
            "coverage": [setup.script, "coverage"],
            "python": [sys.executable, "-c", ""],
            IMPORT: [sys.executable, "-c", IMPORT],
        }
        times = time_commands(commands, folder, setup.rounds * SHORT_RUNS_PER_ROUND).milliseconds
    print_figures("Start-up, ms", {"examples/shapes": times})
    gain = times[IMPORT] / times[NATIVE]
    yield Target(
        "A small model from the native command, checked, against `import onnx`",
        "5 times faster",
        f"{gain:.1f}",
        gain >= 5,
    )


def each_interface(setup: Setup) -> list[Target]:
    """The exports get no options, so their sizes are symbolic and the check chooses its own."""
    build: Command = ["cmake", "--build", setup.build, "--target", "onnxferry_benchmark_export"]
    subprocess.run(build, stdout=sys.stderr, check=True)
    in_python = "import sys, onnxferry; onnxferry.export(*sys.argv[1:])"
    times: Figures = {}
    for model in setup.models(["mobilenetv2_1.0", "resnet50_v1"]):
        files = built(model)
        symbol, *flags = source_arguments(files, model.fixed_inputs())
        with scratch_folder() as kept, scratch_folder() as folder:
            written = setup.exported(model, kept)
            sample: Command = ["--sample", files.sample(0)]
            commands: dict[str, Command] = {
                "script": [setup.script, "export", symbol, "-o", folder / "script.onnx"],
                NATIVE: [_native(setup), "export", symbol, "-o", folder / "native.onnx"],
                "C++ program": [setup.build / "benchmarks" / "export", symbol, folder / "cpp.onnx"],
                "Python program": [sys.executable, "-c", in_python, symbol, folder / "python.onnx"],
                "inspect": [setup.script, "inspect", symbol, *flags],
                "check": [setup.script, "check", symbol, written, *flags],
                "run": [setup.script, "run", written, *sample, "-o", folder / "out.npz"],
            }
            call = {"Python call": partial(onnxferry.export, symbol, folder / "call.onnx")}
            times[model.name] = time_calls(call, setup.rounds)
            times[model.name] |= time_commands(commands, folder, setup.rounds).milliseconds
    print_figures("Interfaces and commands, ms", times)
    return []
