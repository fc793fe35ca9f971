"""What an export loads and keeps in memory. Its time is a matter for the benchmarks."""

import sys

import numpy as np

from support.built import BUILD, execute
from support.mxnet_env import ROOT
from support.mxnet_files import Node, Variable, save_model


def peak_bytes(symbol, *flags):
    export = [BUILD / "cli" / "onnxferry", "export", symbol, "-o", symbol.with_suffix(".onnx")]
    stopwatch = [sys.executable, ROOT / "benchmarks" / "stopwatch.py"]
    status, _, peak = execute(*stopwatch, *export, *flags).stdout.split()
    assert status == "0"
    return int(peak)


def test_a_checked_export_never_holds_all_the_weights(tmp_path):
    layers, width = 32, 1024
    rotations = {f"w{i}": np.roll(np.eye(width, dtype=np.float32), i, 0) for i in range(layers)}
    x = Variable("data")
    for name in rotations:
        x = Node("FullyConnected", x, Variable(name), f"num_hidden={width} no_bias=True")
    symbol = save_model(tmp_path / "net", [x], rotations)
    assert peak_bytes(symbol) < sum(weight.nbytes for weight in rotations.values()) / 2


def test_small_weights_do_not_stay_in_memory(tmp_path):
    layers, width = 800, 160
    weights = {f"w{i}": np.full((width, width), i, np.float32) for i in range(layers)}
    data, attrs = Variable("data"), f"num_hidden={width} no_bias=True"
    heads = [Node("FullyConnected", data, Variable(name), attrs) for name in weights]
    assert peak_bytes(save_model(tmp_path / "net", heads, weights), "--no-check") < 60e6


def test_the_script_starts_without_the_python_interface():
    loaded = execute(sys.executable, "-c", "import sys, onnxferry.__main__; print(*sys.modules)")
    ours = {name for name in loaded.stdout.split() if name.startswith(("onnxferry.", "numpy"))}
    assert ours == {"onnxferry.__main__", "onnxferry._native"}
