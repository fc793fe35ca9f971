"""The example model, with what real MXNet gave for it, and ways to spoil it."""

import json
import shutil

import numpy as np
import onnx
from onnx import numpy_helper

from support.mxnet_env import ROOT
from support.runtime import load_session, run_session

EXAMPLE = ROOT / "examples" / "shapes"
SAMPLE = dict(np.load(EXAMPLE / "sample.npz"))


def assert_mxnet_scores(scores):
    np.testing.assert_allclose(scores, np.load(EXAMPLE / "expected.npz")["scores"], atol=1e-5)


def assert_runs_like_mxnet(file):
    onnx.checker.check_model(file, full_check=True)
    assert_mxnet_scores(*run_session(load_session(file), SAMPLE))


def copy_example(folder, **edits):
    """Returns the copy's symbol file. Each edit has the fields to replace in the node it names."""
    shutil.copy(EXAMPLE / "shapes-0000.params", folder)
    graph = json.loads((EXAMPLE / "shapes-symbol.json").read_text())
    for node in graph["nodes"]:
        node |= edits.get(node["name"], {})
    symbol = folder / "shapes-symbol.json"
    symbol.write_text(json.dumps(graph))
    return symbol


def change_weight(file, op):
    """Changes one weight of the file's last node of that type."""
    model = onnx.load(file)
    name = [node for node in model.graph.node if node.op_type == op][-1].input[1]
    (weight,) = (each for each in model.graph.initializer if each.name == name)
    values = numpy_helper.to_array(weight).copy()
    values.flat[0] += 1
    weight.CopyFrom(numpy_helper.from_array(values, name))
    onnx.save(model, file)
