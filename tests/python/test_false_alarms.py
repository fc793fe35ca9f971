"""Right exports that are hard for the check to pass."""

import pytest

import onnxferry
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


def test_a_skipped_cast_passes(tmp_path):
    never = Node("_greater_scalar", "scalar=5000", Variable("x"))
    half = Node("_div_scalar", "scalar=2.5 is_int=False", Node("Cast", "dtype=int8", never))
    assert export_checked(tmp_path, half, x=((3, 4), "float64")).exists()
