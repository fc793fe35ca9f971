import json
import os
import pickle
import signal
import sys
import tomllib

import ml_dtypes
import numpy as np
import onnx
import pytest

import onnxferry
from support.built import execute
from support.example import (
    EXAMPLE,
    SAMPLE,
    assert_mxnet_scores,
    assert_runs_like_mxnet,
    change_weight,
    copy_example,
)
from support.mxnet_env import ROOT
from support.mxnet_files import Node, Variable, save_model
from support.runtime import load_session, run_session


def test_export_and_its_report(tmp_path):
    out = tmp_path / "résumé 1.onnx"
    result = onnxferry.export(EXAMPLE, out, inputs={"data": ("N", 1, 24, 24)}, sample=SAMPLE)
    assert_runs_like_mxnet(result.path)

    report = result.report
    assert (report.status, report.file, report.file_bytes) == ("ok", out, out.stat().st_size)
    assert report.inputs == (onnxferry.ValueInfo("data", "float32", ("N", 1, 24, 24)),)
    assert report.layers[0].outputs == (onnxferry.TensorType("float32", ("N", 8, 24, 24)),)
    assert report.check.passed and report.check.regions and not report.check.unproven
    assert "data=float32[3,1,24,24]" in report.check.samples
    assert "check   passed" in str(report)
    assert json.loads(report.to_json())["opset"] == 17
    assert "## Layers" in report.to_markdown()
    assert pickle.loads(pickle.dumps(result)) == result


@pytest.mark.parametrize(
    ("options", "shape"),
    [
        ({"inputs": {"x": (("N", 3), "int8")}}, ("N", 3)),
        ({"inputs": {"x": ([2], np.int8)}}, (2,)),
        ({"inputs": {"x": "2x3:int8"}}, (2, 3)),
        ({"inputs": ((2, 3), "int8"), "mean": None, "threads": None}, (2, 3)),
        ({"inputs": np.array([2]), "sample": np.int8([5, -5])}, (2,)),
        ({"inputs": {"x": (2, 3)}, "sample": np.arange(6, dtype=np.int8).reshape(2, 3)}, (2, 3)),
        ({"inputs": {"x": ((2,), "int8")}, "sample": {"x": [5, -5]}}, (2,)),
    ],
)
def test_ways_to_type_an_input(tmp_path, options, shape):
    symbol = save_model(tmp_path / "net", [Node("_mod_scalar", Variable("x"), "scalar=3")])
    report = onnxferry.export(symbol, tmp_path / "net.onnx", **options).report
    assert report.inputs == (onnxferry.ValueInfo("x", "int8", shape),)


def test_a_sample_gives_the_rank_but_fixes_no_size(tmp_path):
    symbol = save_model(tmp_path / "net", [Node("relu", Variable("x"))])
    sample = np.ones((2, 3, 4), np.float32)
    (x,) = onnxferry.export(symbol, tmp_path / "net.onnx", sample=sample).report.inputs
    assert x.shape == ("N", "x_1", "x_2")


def test_a_sample_of_other_floats_than_the_weights_is_converted(tmp_path):
    doubles = SAMPLE["data"].astype(np.float64)
    result = onnxferry.export(EXAMPLE, tmp_path / "out.onnx", sample=doubles)
    assert (result.report.inputs[0].dtype, result.report.notes) == ("float32", ())
    for model in EXAMPLE, result.path:
        assert_mxnet_scores(*onnxferry.run(model, doubles.tolist()).values())


@pytest.mark.parametrize("number", [1.5, 300, -1, np.nan])
def test_no_value_is_lost_on_the_way_to_integers(tmp_path, number):
    symbol = save_model(tmp_path / "net", [Node("elemwise_add", Variable("x"), Variable("y"))])
    inputs = {"x": "N:uint8", "y": "N:uint8"}
    with pytest.raises(onnxferry.BadInputError, match='"x" is uint8, which cannot hold'):
        onnxferry.run(symbol, {"x": [number], "y": [1]}, inputs=inputs)
    with pytest.raises(onnxferry.BadInputError, match='"x" is uint8, which cannot hold'):
        onnxferry.convert(symbol, inputs=inputs, constants={"x": number})


def test_a_path_need_not_be_utf8(tmp_path):
    out = tmp_path / os.fsdecode(b"caf\xe9.onnx")
    assert onnxferry.export(EXAMPLE, out).path == out


def test_a_sample_gives_sizes_that_the_search_cannot_find(tmp_path):
    row = Node("slice_axis", "axis=0 begin=2000 end=2001", Variable("x"))
    symbol = save_model(tmp_path / "net", [row])
    options = {"inputs": {"x": ("N", 2)}}
    with pytest.raises(onnxferry.BadInputError, match="pass a --sample"):
        onnxferry.export(symbol, tmp_path / "net.onnx", **options)
    sample = np.ones((2001, 2), np.float32)
    assert onnxferry.export(symbol, tmp_path / "net.onnx", sample=sample, **options).path.exists()


def test_run_keeps_the_order_of_outputs():
    outputs = onnxferry.run(EXAMPLE, SAMPLE["data"], outputs=["scores", "conv0_fwd"])
    assert list(outputs) == ["scores", "conv0_fwd"]
    assert_mxnet_scores(outputs["scores"])


@pytest.mark.parametrize(
    "array",
    [
        np.array(2.5),
        np.array([True, False]),
        np.array([1.5, -np.inf], np.float16),
        np.array([1.5, 3], ml_dtypes.bfloat16),
        np.array([["naïve", ""], ["a\0b", "語"]], object),
        np.array([os.fsdecode(b"caf\xe9")], object),
        np.zeros((0, 3), np.uint64),
        np.frombuffer(bytes(range(9)), np.int16, offset=1)[::-1],
        np.frombuffer(bytes(range(9)), np.int16, offset=1),
        np.arange(6, dtype=np.int32).reshape(2, 3).T,
        np.arange(3, dtype=">f4"),
    ],
    ids=lambda array: str(array.dtype),
)
def test_arrays_cross_unchanged(tmp_path, array):
    dtype = array.dtype if array.dtype.isnative else array.dtype.newbyteorder()
    element = onnx.helper.np_dtype_to_tensor_dtype(dtype)
    x, y = (onnx.helper.make_tensor_value_info(name, element, array.shape) for name in "xy")
    graph = onnx.helper.make_graph([onnx.helper.make_node("Identity", ["x"], ["y"])], "g", [x], [y])
    opsets = [onnx.helper.make_opsetid("", 17)]
    onnx.save(onnx.helper.make_model(graph, opset_imports=opsets), tmp_path / "same.onnx")

    result = onnxferry.run(tmp_path / "same.onnx", {"x": array})["y"]
    np.testing.assert_array_equal(result, array.astype(dtype), strict=True)
    assert not np.shares_memory(result, array)


def test_any_byte_but_zero_is_true():
    flags = np.uint8([0, 1, 2]).view(bool)
    assert onnxferry.check_op("cast", flags, dtype="int32").outputs[0].tolist() == [0, 1, 1]


def test_inspect_reports_blockers_without_raising(tmp_path):
    report = onnxferry.inspect(copy_example(tmp_path, scores={"op": "Mystery"}))
    (blocker,) = report.blockers
    assert blocker.unsupported and "Mystery" in blocker.reason
    assert report.outputs[0].shape is None


def test_check_op():
    a, b = np.array([[7], [-7]], np.int8), np.array([3, -3, 0], np.int8)
    checked = onnxferry.check_op("broadcast_mod", a, b, opset=13)
    (in_runtime,) = run_session(load_session(checked.onnx), {"input0": a, "input1": b})
    assert checked.outputs[0].tolist() == in_runtime.tolist() == [[1, -2, 0], [2, -1, 0]]
    assert checked.report.opset == 13

    x = np.arange(6, dtype=np.float32).reshape(2, 3)
    assert onnxferry.check_op("sum", x, axis=(1,), keepdims=True).outputs[0].tolist() == [[3], [12]]
    assert onnxferry.check_op("cast", x, dtype=np.int32).outputs[0].dtype == np.int32


def test_coverage_of_estimators():
    sklearn = onnxferry.coverage().frameworks["sklearn"]
    assert (sklearn.operators, sklearn.in_usual_exporter) == (190, 139)
    assert sklearn.supported >= 170
    assert all(row.supported or len(row.notes) > 1 for row in sklearn.rows)
    results = {row.op: row.usual_exporter_result for row in sklearn.rows}
    assert results["TunedThresholdClassifierCV"] == "skl2onnx: wrong"


def test_coverage():
    mxnet = onnxferry.coverage().frameworks["mxnet"]
    needed = [row for row in mxnet.rows if row.for_inference]
    assert len(needed) == mxnet.operators == 611
    assert mxnet.supported == sum(row.supported and not row.random for row in needed) > 0
    assert mxnet.supported_random == sum(row.supported and row.random for row in needed)


def test_an_unsupported_model_raises_with_its_report(tmp_path):
    with pytest.raises(onnxferry.UnsupportedError, match="Mystery") as raised:
        onnxferry.export(copy_example(tmp_path, scores={"op": "Mystery"}), tmp_path / "out.onnx")
    assert not (tmp_path / "out.onnx").exists()
    assert len(pickle.loads(pickle.dumps(raised.value)).report.blockers) == 1


def test_a_failed_check_raises_with_its_report(tmp_path):
    file = onnxferry.export(EXAMPLE, tmp_path / "out.onnx").path
    assert onnxferry.check(EXAMPLE, file).report.check.passed
    change_weight(file, "Conv")
    with pytest.raises(onnxferry.CheckFailedError) as raised:
        onnxferry.check(EXAMPLE, file)
    assert raised.value.report.check.first_fault.name == "norm1_fwd"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: onnxferry.inspect("absent-symbol.json"), "absent-symbol.json"),
        (lambda: onnxferry.inspect(EXAMPLE, inputs={"data": 3}), "3 is not a shape"),
        (lambda: onnxferry.inspect(EXAMPLE, inputs={"data": (1.5,)}), '"1.5" is not a size'),
        (lambda: onnxferry.inspect(EXAMPLE, dtype="real"), '"real" is not a type'),
        (lambda: onnxferry.inspect(EXAMPLE, inputs="1xmax_len"), "write the shape with commas"),
        (lambda: onnxferry.inspect(EXAMPLE, opset="13"), "opset= cannot be '13'"),
        (lambda: onnxferry.inspect(None), "not a NoneType"),
        (lambda: onnxferry.run(EXAMPLE, [[1], [1, 2]]), "no array"),
        (lambda: onnxferry.run(EXAMPLE, SAMPLE, runtime=True), "a run compares nothing"),
        (lambda: onnxferry.run(EXAMPLE, {}), 'no array for input "data"'),
        (lambda: onnxferry.run(EXAMPLE, SAMPLE["data"][0]), 'node "conv0_fwd"'),
        (lambda: onnxferry.run(EXAMPLE, {"data": [None]}), "only strings"),
        (lambda: onnxferry.check_op("broadcast_mdo", [1.0]), 'did you mean .*"broadcast_mod"'),
        (lambda: onnxferry.check_op("broadcast_mod", [1.0]), "too few inputs"),
        (lambda: onnxferry.check_op("sum", [1.0], axis=3), "axis 3"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(onnxferry.BadInputError, match=message):
        call()


def test_a_signal_cancels_an_export(tmp_path):
    def interrupt(*_):
        raise KeyboardInterrupt

    earlier = signal.signal(signal.SIGVTALRM, interrupt)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_VIRTUAL, 0.02)
            onnxferry.export(EXAMPLE, tmp_path / "out.onnx", inputs={"data": (4, 1, 1024, 1024)})
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, earlier)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("order", ["onnxferry, onnx, onnxruntime", "onnxruntime, onnx, onnxferry"])
def test_the_example_runs_in_any_order_of_imports(tmp_path, order):
    example = ROOT / "examples" / "python" / "export.py"
    code = f"import {order}, runpy; runpy.run_path({str(example)!r})"
    assert "square disc cross" in execute(sys.executable, "-c", code, cwd=tmp_path).stdout


def test_importing_leaves_numpy_alone():
    execute(sys.executable, "-c", "import onnxferry, sys; assert 'numpy' not in sys.modules")


def test_ops_needs_no_import_of_its_own():
    execute(sys.executable, "-c", "import onnxferry; onnxferry.ops.where")


def test_the_version_is_the_projects():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert onnxferry.__version__ == project["version"]
