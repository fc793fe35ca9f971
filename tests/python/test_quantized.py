"""A small int8 residual network: the form of its file, what the check makes of it, --fast-int8."""

import json
from collections import Counter

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import numpy_helper

import onnxferry
from operators.fused_layers import fused_steps
from operators.quantized_cases import calibrated
from support.built import command
from support.int8_network import CHANNELS, REACH, convolution, int8_network
from support.mxnet_files import Node, Variable, params_bytes, save_model, symbol_json
from support.runtime import load_session, run_session

INPUTS = {"data": ("N", CHANNELS, 16, 16)}


@pytest.fixture
def symbol(tmp_path):
    head, weights = int8_network(np.random.default_rng(0))
    return save_model(tmp_path / "net", [head], weights)


def export(symbol, **options):
    path = symbol.with_name("net.onnx")
    onnxferry.export(symbol, path, inputs=INPUTS, **options)
    return path


def kernels_of(path):
    """The operators that ONNX Runtime runs, once it has fused what it can."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.optimized_model_filepath = str(path.with_name("fused.onnx"))
    onnxruntime.InferenceSession(path, options)
    return Counter(node.op_type for node in onnx.load(options.optimized_model_filepath).graph.node)


@pytest.mark.parametrize("opset", [13, 17, 28])
def test_weights_stay_8_bit(symbol, opset):
    constants = onnx.load(export(symbol, opset=opset)).graph.initializer
    weights = [tensor for tensor in constants if tensor.dims[2:] == [3, 3]]
    assert [weight.data_type for weight in weights] == 3 * [onnx.TensorProto.INT8]


def test_int8_data_is_pooled_joined_and_flattened_as_it_is(symbol):
    x = Node("_contrib_quantize_v2", calibrated(-REACH, REACH), Variable("data"))
    x = Node("_contrib_quantized_pooling", "kernel=(2,2) pool_type=max", x, x[1], x[2])
    x = Node("_contrib_quantized_concat", "num_args=2", x, x, x[1], x[2], x[1], x[2])
    symbol.write_text(symbol_json([Node("_contrib_quantized_flatten", x, x[1], x[2])]))
    symbol.with_name("net-0000.params").write_bytes(params_bytes({}))
    ops = [node.op_type for node in onnx.load(export(symbol)).graph.node]
    assert ops == ["IsNaN", "Where", "QuantizeLinear", "MaxPool", "Concat", "Reshape"]


def test_runtime_runs_all_but_the_sum_on_integers(symbol):
    assert kernels_of(export(symbol))["QLinearConv"] == 2


def test_a_bias_of_the_wrong_length_is_rejected(symbol):
    x = Node("_contrib_quantize_v2", calibrated(-REACH, REACH), Variable("data"))
    shapes = {"stem_weight": (CHANNELS, CHANNELS, 3, 3), "stem_bias": 2}
    weights = {name: np.ones(shape, np.float32) for name, shape in shapes.items()}
    save_model(symbol.with_name("net"), [convolution("stem", x, 1)], weights)
    with pytest.raises(onnxferry.BadInputError, match="the bias"):
        export(symbol)
    with pytest.raises(onnxferry.BadInputError, match="the bias"):
        onnxferry.run(symbol, np.ones((1, CHANNELS, 4, 4), np.float32))


def test_inspect_needs_no_quantised_weights(tmp_path):
    x = Node("_contrib_quantize_v2", calibrated(-REACH, REACH), Variable("data"))
    weight, *ends = (Variable(f"fc_weight_quantize{end}") for end in ("", "_min", "_max"))
    attrs = "num_hidden=3 no_bias=True"
    dense = Node("_contrib_quantized_fully_connected", attrs, x, weight, x[1], x[2], *ends)
    report = onnxferry.inspect(save_model(tmp_path / "net", [dense]), inputs=INPUTS)
    assert not report.blockers


def test_check_accepts_steps_at_ties(symbol):
    ties = (np.arange(-128, 128) + 0.5) * (REACH / 127.5)
    sample = {"data": np.resize(ties, (1, CHANNELS, 16, 16)).astype(np.float32)}
    path = export(symbol, outputs="entry_output0", sample=sample)
    (expected,) = onnxferry.run(symbol, sample, outputs="entry_output0").values()
    steps = np.abs(run_session(load_session(path), sample)[0].astype(int) - expected)
    assert steps.max() == 1
    assert steps.mean() > 0.01  # Far more than the check passes unverified.
    export(symbol, sample=sample)


@pytest.mark.parametrize("factor", [127.5 / 127, 1.001])
@pytest.mark.parametrize(
    ("layer", "op", "rank"),
    [
        ("entry", "QuantizeLinear", 0),
        ("inner", "DequantizeLinear", 1),
        ("inner", "QuantizeLinear", 0),
        ("block", "QuantizeLinear", 0),
    ],
)
def test_check_blames_a_wrong_scale(symbol, layer, op, rank, factor):
    path = export(symbol)
    model = onnx.load(path)
    constants = {t.name: numpy_helper.to_array(t) for t in model.graph.initializer}
    for node in model.graph.node:
        if node.op_type == op and node.name.startswith(layer):
            step = constants[node.input[1]]
            if step.ndim == rank:
                node.input[1] = f"{node.name}_wrong"
                wrong = np.array(step * factor, np.float32)
                model.graph.initializer.append(numpy_helper.from_array(wrong, node.input[1]))
    onnx.save(model, path)
    with pytest.raises(onnxferry.CheckFailedError, match=f'first at node "{layer}"') as failure:
        onnxferry.check(symbol, path)
    assert "too many for rounding at ties" in str(failure.value)


def test_saved_outputs_may_differ_as_much_as_ties_move_them(symbol):
    data = np.random.default_rng(1).normal(size=(32, CHANNELS, 16, 16)).astype(np.float32)
    moved = data.copy()
    moved[0, 0, 8, 8] += REACH / 127.5
    (exact,), (tipped,) = (onnxferry.run(symbol, each).values() for each in (data, moved))
    assert np.abs(tipped - exact).max() > 1e-3 * np.abs(exact).max()
    export(symbol, sample=data, expect=tipped)
    with pytest.raises(onnxferry.CheckFailedError):
        export(symbol, sample=data, expect=1.02 * exact)


def test_ties_that_multiply_excuse_no_fault_after_the_last_anchor(tmp_path):
    head, weights = int8_network(np.random.default_rng(0), blocks=8)
    symbol = save_model(tmp_path / "net", [head], weights)
    model = onnx.load(path := export(symbol))
    (output,) = model.graph.output
    model.graph.initializer.append(numpy_helper.from_array(np.float32(1.005), "gain"))
    model.graph.node.append(onnx.helper.make_node("Mul", [output.name, "gain"], ["louder"]))
    output.name = "louder"
    onnx.save(model, path)
    with pytest.raises(onnxferry.CheckFailedError):
        onnxferry.check(symbol, path)


def test_fast_int8_runs_the_sum_on_integers_and_reports_its_cost(symbol, tmp_path):
    sample = {"data": np.random.default_rng(1).normal(size=(2, CHANNELS, 16, 16)).astype("float32")}
    path = tmp_path / "fast.onnx"
    report = onnxferry.export(symbol, path, sample=sample, fast_int8=True).report
    kernels = kernels_of(path)
    assert (kernels["QLinearConv"], kernels["QLinearAdd"]) == (3, 1)

    (expected,) = onnxferry.run(symbol, sample).values()
    cost = np.abs(run_session(load_session(path), sample)[0] - expected).max()
    (deviation,) = report.deviations
    assert deviation.largest_difference == pytest.approx(cost, rel=1e-4)
    assert 0 < cost < 2.5 * 4.3 / 255.5


def test_a_fast_file_is_checked_as_one(symbol, tmp_path):
    path, report = tmp_path / "fast.onnx", tmp_path / "report.json"
    done = command("export", symbol, "-o", path, "--fast-int8", "--report", report)
    assert "rounded before their residual sums" in done.stdout + done.stderr
    assert json.loads(report.read_text())["deviations"][0]["largest_difference"] > 0
    command("check", symbol, path)

    model = onnx.load(path)
    others = {e.key: e.value for e in model.metadata_props if e.key != "onnxferry.options"}
    onnx.helper.set_model_props(model, others)
    onnx.save(model, path)
    assert 'first at node "block"' in command("check", symbol, path, status=1).stderr


@pytest.mark.parametrize("opset", [13, 28])
@pytest.mark.parametrize("dtype", ["int8", "uint8"])
def test_fast_int8_passes_the_check_on_either_type(symbol, dtype, opset):
    x = Node("_contrib_quantize_v2", f"out_type={dtype}", calibrated(0, REACH), Variable("data"))
    symbol.write_text(symbol_json([convolution("block", x, 4.3, addend=x)]))
    path = export(symbol, opset=opset, fast_int8=True)
    assert kernels_of(path)["QLinearConv"] == 1


def test_check_sees_the_integers_between_dense_layers_on_sequences(tmp_path):
    x, weights = Node("_contrib_quantize_v2", calibrated(-2, 2), Variable("data")), {}
    for name, output in {"first": calibrated(-3, 3), "second": "enable_float_output=True"}.items():
        flags, body = fused_steps("FullyConnected", "num_hidden=8 no_bias=True flatten=False")
        attrs = f"quantized=True channel_wise_quantize=True {output}"
        inputs = x, Variable(f"{name}_weight"), x[1], x[2]
        x = Node("_sg_mkldnn_fully_connected", attrs, flags, *inputs, name=name, subgraphs=body)
        weights[f"{name}_weight"] = np.random.default_rng(0).normal(0, 0.3, (8, 8)).astype("f")
    symbol = save_model(tmp_path / "net", [x], weights)
    report = onnxferry.export(symbol, tmp_path / "net.onnx", inputs={"data": ("N", 5, 8)}).report
    assert {"first", "second"} <= {region.name for region in report.check.regions}
