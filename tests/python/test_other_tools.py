"""Our files in a second runtime, and the files of MXNet's own exporter in our check."""

import json
import subprocess

import cv2
import pytest

import onnxferry
from models.cache import built
from models.catalogue import WITH_REAL_WEIGHTS, WITH_SEEDED_WEIGHTS
from models.comparison import difference
from support.built import command
from support.example import EXAMPLE, SAMPLE, assert_mxnet_scores, copy_example
from support.mxnet_env import ROOT

MODELS = {model.name: model for model in WITH_REAL_WEIGHTS + WITH_SEEDED_WEIGHTS}


def run_in_opencv(result, data):
    network = cv2.dnn.readNetFromONNX(str(result.path))
    network.setInput(data)
    return list(network.forward([output.name for output in result.report.outputs]))


def test_a_classifier_runs_in_opencv(tmp_path):
    result = onnxferry.export(EXAMPLE, tmp_path / "out.onnx", inputs={"data": SAMPLE["data"].shape})
    assert_mxnet_scores(*run_in_opencv(result, SAMPLE["data"]))


@pytest.mark.corpus
@pytest.mark.usefixtures("corpus", "mxnet1")
@pytest.mark.parametrize("name", ["lffd-face-v1", "lffd-head"])
def test_a_detector_runs_in_opencv(tmp_path, name):
    model = MODELS[name]
    files = built(model)
    result = onnxferry.export(files.symbol, tmp_path / "out.onnx", inputs=model.fixed_inputs())
    sample, expected = files.load(0)
    assert difference(model, run_in_opencv(result, sample["data"]), expected) is None


@pytest.mark.corpus
@pytest.mark.parametrize(("fix_gamma", "status"), [(False, 0), (True, 1)])
def test_the_check_audits_mxnets_exporter(tmp_path, mxnet1, fix_gamma, status):
    """It multiplies by gamma even where MXNet does not."""
    symbol = copy_example(tmp_path, norm0_fwd={"attrs": {"fix_gamma": str(fix_gamma)}})
    files = [symbol, tmp_path / "shapes-0000.params", tmp_path / "theirs.onnx"]
    inputs = json.dumps({"data": [[2, 1, 24, 24], "float32"]})
    exporter = ROOT / "benchmarks" / "mxnet_export.py"
    subprocess.run([mxnet1, exporter, *files, inputs], check=True, capture_output=True)
    done = command("check", symbol, files[-1], status=status)
    assert ("computes something else" in done.stderr) == fix_gamma
