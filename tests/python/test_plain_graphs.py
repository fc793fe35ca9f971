"""Common operators must become the few nodes that a reader, and other runtimes, expect."""

import onnx
import pytest

import onnxferry
from support.mxnet_files import Node, Variable, params_bytes, save_model, symbol_json

PLAIN = [
    ("_npi_isnan", "", "float16", ["IsNaN"]),
    ("_mul_scalar", "scalar=0.5", "float16", ["Mul"]),
    ("_mod_scalar", "scalar=3", "int32", ["Mod"]),
    ("_power_scalar", "scalar=2", "float32", ["Pow"]),
    ("relu", "", "float32", ["Relu"]),
    ("sigmoid", "", "float32", ["Sigmoid"]),
    ("erf", "", "float16", ["Erf"]),
    ("clip", "a_min=0 a_max=6", "float32", ["Clip"]),
    ("sum", "axis=1", "float32", ["ReduceSum"]),
    ("mean", "axis=0 exclude=True", "float32", ["ReduceMean"]),
    ("topk", "k=2 ret_typ=value", "float32", ["TopK"]),
]


@pytest.mark.parametrize("opset", [13, 17, 28])
@pytest.mark.parametrize(("op", "attrs", "dtype", "expected"), PLAIN)
def test_operator_is_one_node(op, attrs, dtype, expected, opset, tmp_path):
    symbol, written = tmp_path / "net-symbol.json", tmp_path / "net.onnx"
    symbol.write_text(symbol_json([Node(op, attrs, Variable("x"))]))
    (tmp_path / "net-0000.params").write_bytes(params_bytes({}))
    onnxferry.export(symbol, written, inputs={"x": (("N", 4), dtype)}, opset=opset)
    assert [node.op_type for node in onnx.load(written).graph.node] == expected


@pytest.mark.parametrize("opset", [13, 17, 28])
def test_int8_is_split_without_widening(opset, tmp_path):
    parts = Node("SliceChannel", "num_outputs=2", Variable("x"))
    symbol, written = save_model(tmp_path / "net", [parts[0], parts[1]]), tmp_path / "net.onnx"
    (tmp_path / "net-0000.params").write_bytes(params_bytes({}))
    onnxferry.export(symbol, written, inputs={"x": (("N", 4), "int8")}, opset=opset)
    assert [node.op_type for node in onnx.load(written).graph.node] == ["Split"]


def test_pooling_after_a_relu_needs_no_guard_against_nan(tmp_path):
    rectified = Node("Activation", "act_type=relu", Variable("x"))
    symbol = save_model(tmp_path / "net", [Node("Pooling", "kernel=(2,2)", rectified)])
    (tmp_path / "net-0000.params").write_bytes(params_bytes({}))
    onnxferry.export(symbol, tmp_path / "net.onnx")
    nodes = onnx.load(tmp_path / "net.onnx").graph.node
    assert [node.op_type for node in nodes] == ["Relu", "MaxPool"]
