"""Models that are in half precision, and those that `dtype=` widens or narrows."""

import json

import numpy as np
import onnx
import pytest

import onnxferry
from support.mxnet_env import ROOT
from support.mxnet_files import Node, Variable, save_model
from support.runtime import load_session, run_session

DATA = ROOT / "tests" / "data" / "mxnet"
EPSILONS = {"float16": 2**-10, "bfloat16": 2**-7}
each_half = pytest.mark.parametrize("half", EPSILONS)


@pytest.fixture
def written(tmp_path):
    return tmp_path / "model.onnx"


def type_name(code):
    return onnx.helper.tensor_dtype_to_np_dtype(code).name


def weight_types(written):
    return {w.name: type_name(w.data_type) for w in onnx.load(written).graph.initializer}


def value_types(written):
    graph = onnx.shape_inference.infer_shapes(onnx.load(written)).graph
    values = [*graph.input, *graph.value_info, *graph.output]
    return {type_name(value.type.tensor_type.elem_type) for value in values}


def assert_gives(written, feeds, expected, share):
    """ONNX Runtime skips some roundings to float16, and our evaluator skips none."""
    onnx.checker.check_model(written, full_check=True)
    for (actual,) in (
        run_session(load_session(written), feeds),
        onnxferry.run(written, feeds).values(),
    ):
        assert actual.dtype == expected.dtype
        np.testing.assert_allclose(actual, expected, rtol=0, atol=share * np.abs(expected).max())


def assert_matches_recording(written, share):
    with np.load(DATA / "amp-run.npz") as run:
        assert_gives(written, {"data": run["data"]}, run["prob"], share)


@each_half
@pytest.mark.parametrize("opset", [13, 17, 28])
def test_an_amp_model_keeps_its_types(written, half, opset):
    onnxferry.export(DATA / f"amp-{half}", written, opset=opset)
    types = weight_types(written)
    assert (types["hidden_weight"], types["bn_moving_var"]) == (half, "float32")
    assert half in value_types(written)
    assert_matches_recording(written, EPSILONS[half])


@each_half
def test_widening_leaves_nothing_narrow_and_reports_the_change(written, half):
    result = onnxferry.export(DATA / f"amp-{half}", written, dtype="float32")
    assert half not in {*weight_types(written).values(), *value_types(written)}
    assert_matches_recording(written, 1e-5)
    (deviation,) = result.report.deviations
    assert 0 < deviation.largest_difference < 1


def test_a_model_saved_without_its_casts_exports_only_widened(tmp_path, written):
    graph = json.loads((DATA / "amp-float16-symbol.json").read_text())
    for node in graph["nodes"]:
        if node["op"] == "amp_cast":
            node.update(op="_copy", attrs={})
    symbol, params = tmp_path / "net-symbol.json", DATA / "amp-float16-0000.params"
    symbol.write_text(json.dumps(graph))
    with pytest.raises(onnxferry.BadInputError, match="float32 and float16"):
        onnxferry.export(symbol, written, params=params)
    onnxferry.export(symbol, written, params=params, dtype="float32")
    assert_matches_recording(written, 1e-5)


def test_the_reported_error_is_that_of_the_file(written):
    symbol, wide = DATA / "ssd-symbol.json", written.with_stem("wide")
    with np.load(DATA / "ssd-run.npz") as run:
        sample = {"data": run["data"]}
    options = {"outputs": "features", "sample": sample}
    onnxferry.export(symbol, wide, **options)
    result = onnxferry.export(symbol, written, dtype="float16", **options)
    (before,), (after,) = (onnxferry.run(path, sample).values() for path in (wide, written))
    (deviation,) = result.report.deviations
    assert deviation.largest_difference == pytest.approx(np.abs(after - before).max(), rel=0.01)
    assert deviation.largest_value == pytest.approx(np.abs(before).max())
    assert 0 < deviation.largest_difference < 8 * EPSILONS["float16"] * deviation.largest_value


class Network:
    """Builds a float32 model around dense layers of width 4."""

    def __init__(self):
        self.random = np.random.default_rng(0)
        self.weights = {}
        self.data = Variable("data")

    def weight(self, name, values):
        self.weights[name] = np.asarray(values, np.float32)
        return Variable(name)

    def dense(self, name, x, scale=1):
        weight = self.weight(name, scale * self.random.uniform(0.5, 1, (4, 4)))
        return Node("FullyConnected", "num_hidden=4 no_bias=True", x, weight)

    def embedding(self, name, ids, table):
        attrs = {"input_dim": len(table), "output_dim": len(table[0])}
        return Node("Embedding", attrs, ids, self.weight(name, table))

    def save(self, folder, head):
        return save_model(folder / "net", [head], self.weights)


def ids_past_2048(net):
    return net.embedding("narrow", net.data, net.random.normal(size=(5000, 4))), [[2049, 4097]]


def a_table_of_ids(net):
    ids = net.embedding("wide", net.data, [[2049], [4097]])
    return net.embedding("narrow", ids, net.random.normal(size=(5000, 4))), [[0, 1]]


def a_stored_mask(net):
    # A row that is masked throughout gives NaN, once -1e9 has become -inf.
    mask = net.weight("wide", [[0, 0, -1e9, -1e9], [-1e9] * 4])
    return Node("softmax", Node("broadcast_add", net.dense("narrow", net.data), mask)), np.eye(2, 4)


def a_computed_mask(net):
    mask = Node("_mul_scalar", "scalar=-1e9", net.data)
    weights = Node("softmax", Node("elemwise_add", net.dense("narrow", net.data), mask))
    return weights, [[0, 0, 1, 1], [1, 1, 1, 1]]


def a_padded_mask(net):
    maps = Node("Reshape", "shape=(0,1,2,2)", net.dense("narrow", net.data))
    attrs = "mode=constant constant_value=-1e9 pad_width=(0,0,0,0,1,0,0,0)"
    return Node("softmax", Node("Pad", attrs, maps)), np.eye(2, 4)


def a_scalar_epsilon(net):
    floored = Node("_maximum_scalar", "scalar=1e-12", net.dense("narrow", net.data))
    return Node("log", floored), [[0, 0, 0, 0], [1, 2, 3, 4]]


def a_stored_epsilon(net):
    lifted = Node("broadcast_add", net.dense("narrow", net.data), net.weight("wide", [[1e-12]]))
    return Node("log", lifted), [[0, 0, 0, 0], [1, 2, 3, 4]]


def a_sum_into_a_layer(net):
    total = Node("sum", "axis=0 keepdims=True", net.dense("narrow", net.data))
    return net.dense("wide", Node("relu", total)), np.full((1000, 4), 30)


def a_layer_after_a_normalised_sum(net):
    total = Node("sum", "axis=0 keepdims=True", net.data)
    return net.dense("narrow", Node("L2Normalization", total)), np.full((1000, 4), 90)


def a_layer_after_large_weights(net):
    large = net.dense("large", net.dense("narrow", net.data), scale=1e5)
    return net.dense("wide", large), np.eye(2, 4)


def vanishing_weights(net):
    return net.dense("wide", net.dense("narrow", net.data), scale=1e-9), np.eye(2, 4)


@pytest.mark.parametrize(
    "build",
    [
        ids_past_2048,
        a_table_of_ids,
        a_stored_mask,
        a_computed_mask,
        a_padded_mask,
        a_scalar_epsilon,
        a_stored_epsilon,
        a_sum_into_a_layer,
        a_layer_after_a_normalised_sum,
        a_layer_after_large_weights,
        vanishing_weights,
    ],
)
def test_narrowing_keeps_wide_what_float16_would_spoil(tmp_path, written, build):
    net = Network()
    head, data = build(net)
    symbol = net.save(tmp_path, head)
    sample = {"data": np.asarray(data, np.float32)}
    onnxferry.export(symbol, written, dtype="float16", sample=sample)
    types = weight_types(written)
    assert types["narrow"] == "float16"
    assert "wide" not in net.weights or types["wide"] == "float32"
    (expected,) = onnxferry.run(symbol, sample).values()
    assert np.isfinite(expected).all()
    assert_gives(written, sample, expected, 8 * EPSILONS["float16"])


def test_narrowing_is_refused_if_the_sample_overflows(tmp_path, written):
    net = Network()
    symbol = net.save(tmp_path, net.dense("narrow", net.data))
    sample = {"data": np.full((1, 4), 50_000, np.float32)}
    with pytest.raises(onnxferry.UnsupportedError, match="overflows on your sample"):
        onnxferry.export(symbol, written, dtype="float16", sample=sample)
    assert not written.exists()
