"""Right exports that are hard for the check to pass."""

import numpy as np
import pytest

import onnxferry
from support.control_flow import cond
from support.mxnet_files import Node, Variable, save_model


def export_checked(tmp_path, head, **inputs):
    symbol = save_model(tmp_path / "net", [head])
    return onnxferry.export(symbol, tmp_path / "net.onnx", inputs=inputs).path


@pytest.mark.parametrize(
    ("op", "attrs", "dtype"),
    [
        ("Pooling", "kernel=(2,2) stride=(2,2) pad=(1,1) pooling_convention=full", "float32"),
        ("Pooling_v1", "kernel=(2,2) stride=(3,3) pooling_convention=full", "float32"),
        ("Pooling", "kernel=(1,1) global_pool=True", "float64"),
    ],
)
def test_a_maximum_pool_of_nans_passes(tmp_path, op, attrs, dtype):
    pool = Node(op, attrs, Node("sqrt", Variable("x")))
    assert export_checked(tmp_path, pool, x=((1, 8, "H", "W"), dtype)).exists()


def test_a_branch_that_is_merged_with_a_node_outside_passes(tmp_path):
    u, v = Variable("u"), Variable("v")
    boxes = Node("_contrib_box_decode", "format=center", Variable("x"), Variable("anchors"))
    repeated = Node("repeat", "repeats=2", boxes)
    column = Node("Reshape", "shape=(-2,1)", u)
    branch = cond(v, [column], [Node("abs", column)], {u: repeated, v: Variable("flag")})
    assert export_checked(tmp_path, branch, x=("N", 2, 4), anchors=(1, 2, 4), flag=(1,)).exists()


def test_a_skipped_cast_passes(tmp_path):
    never = Node("_greater_scalar", "scalar=5000", Variable("x"))
    half = Node("_div_scalar", "scalar=2.5 is_int=False", Node("Cast", "dtype=int8", never))
    assert export_checked(tmp_path, half, x=((3, 4), "float64")).exists()


def test_a_cast_that_a_translator_skips_passes(tmp_path):
    truths = Node("Cast", "dtype=float32", Node("Cast", "dtype=bool", Node("exp", Variable("x"))))
    symbol = save_model(tmp_path / "net", [Node("_npi_any", "axis=1", truths)], mxnet=2, numpy=True)
    result = onnxferry.export(symbol, tmp_path / "net.onnx", inputs={"x": (2, 8)}, opset=13)
    assert result.path.exists()


@pytest.mark.parametrize("axis", [0, 1])
def test_a_variance_that_overflows_passes(tmp_path, axis):
    huge = Node("sinh", Node("_mul_scalar", "scalar=2", Variable("x")))
    head = Node("LayerNorm", f"axis={axis}", huge, Variable("scale"), Variable("shift"))
    weights = {"scale": np.ones(6, np.float32), "shift": np.zeros(6, np.float32)}
    symbol = save_model(tmp_path / "net", [head], weights)
    result = onnxferry.export(symbol, tmp_path / "net.onnx", inputs={"x": (6, 6)}, opset=13)
    assert result.path.exists()
