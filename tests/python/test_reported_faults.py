"""Faults that people have reported of other MXNet exporters.

Those about reading files are in `test_model_files.py`. That one run lists every blocker, and that
the check names the first wrong layer, is in `test_command_line.py`.
"""

import tarfile

import numpy as np
import onnx
import pytest

import onnxferry
from operators.mxnet.reported_faults import FAULTS
from operators.recordings import load_recordings
from operators.round_trip import RoundTrip
from operators.tolerances import SUMS
from operators.trial import REPORTED_FAULTS, Trial
from support.mxnet_env import ROOT
from support.runtime import load_session, run_session

DATA = ROOT / "tests" / "data" / "mxnet"


def prepare(fault, folder):
    """The fault's files, and what MXNet gave."""
    (dtype,) = FAULTS[fault].dtypes
    trial = Trial(FAULTS[fault], dtype)
    return RoundTrip(trial, folder), load_recordings(REPORTED_FAULTS)[trial.key]


def export(trip, shapes=None):
    shapes = shapes or trip.trial.fixed_shapes()
    inputs = {name: (shape, trip.trial.dtype) for name, shape in shapes.items()}
    report = onnxferry.export(trip.symbol, trip.written, inputs=inputs).report
    return onnx.load(trip.written).graph, report


@pytest.mark.parametrize("fault", FAULTS)
def test_the_values_are_mxnets(fault, folder):
    trip, expected = prepare(fault, folder)
    trip.expect_agreement(expected)


def test_a_prelu_slope_is_stored_as_tensorrt_needs_it(folder):
    graph, _ = export(prepare("PReLU slope is not stored in shape", folder)[0])
    assert [node.op_type for node in graph.node] == ["PRelu", "Conv"]
    stored = {tensor.name: tensor.dims for tensor in graph.initializer}
    assert stored[graph.node[0].input[1]] == [3, 1, 1]


def test_a_half_precision_softmax_is_not_spelled_out(folder):
    graph, _ = export(prepare("softmax overflows in half precision", folder)[0])
    assert [node.op_type for node in graph.node] == ["Softmax"]


def test_a_label_is_dropped_and_the_report_says_so(folder):
    graph, report = export(prepare("a loss layer stops the export", folder)[0])
    assert "label" not in [value.name for value in graph.input]
    assert 'Dropped the input "label"' in str(report)


@pytest.mark.parametrize("batch", [1, 3])
def test_one_file_takes_any_batch(folder, batch):
    trip, (expected,) = prepare("the batch size is fixed", folder)
    export(trip, trip.trial.symbolic_shapes())
    feeds = {name: array[:batch] for name, array in trip.feeds.items()}
    (actual,) = run_session(load_session(trip.written), feeds)
    assert SUMS.difference(actual, expected[:batch]) is None


def test_sagemakers_training_graph_becomes_a_detector(folder):
    with tarfile.open(folder / "model.tar.gz", "w:gz") as archive:
        for suffix in ("symbol.json", "0000.params"):
            archive.add(DATA / f"ssd-{suffix}", f"model_algo_1-{suffix}")
    onnxferry.export(folder / "model.tar.gz", folder / "ssd.onnx")
    recorded = np.load(DATA / "ssd-run.npz")
    _, boxes = run_session(load_session(folder / "ssd.onnx"), recorded)
    assert (recorded["boxes"][..., 0] >= 0).any()
    assert SUMS.difference(boxes, recorded["boxes"]) is None
