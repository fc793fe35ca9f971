"""Files whose inputs and outputs differ from the model's."""

import numpy as np
import onnx
import pytest

import onnxferry
from support.built import command
from support.example import EXAMPLE, SAMPLE, assert_mxnet_scores
from support.mxnet_files import Node, Variable, save_model
from support.runtime import load_session, run_session

RNG = np.random.default_rng(0)
MEAN, STD = [124, 116, 104], [58, 57, 57.5]


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.onnx"


def normal(*shape):
    return RNG.normal(size=shape).astype(np.float32)


def run(file, **arrays):
    onnx.checker.check_model(file, full_check=True)
    session = load_session(file)
    assert {value.name for value in session.get_inputs()} == arrays.keys()
    return run_session(session, arrays)[0]


def colour_model(folder, channels_last=False):
    """It gives back the picture that its convolution is fed."""
    x = Variable("data")
    x = Node("transpose", x, "axes=(0,3,1,2)") if channels_last else x
    head = Node("Convolution", x, Variable("w"), "kernel=(1,1) num_filter=3 no_bias=True")
    return save_model(folder / "net", [head], {"w": np.eye(3, dtype="f").reshape(3, 3, 1, 1)})


def test_renamed_and_channels_last(out):
    options = ["--rename", "data=image", "--rename", "scores_output=p", "--layout", "nhwc"]
    command("export", EXAMPLE, "-o", out, *options)
    assert [output.name for output in onnx.load(out).graph.output] == ["p"]
    assert_mxnet_scores(run(out, image=SAMPLE["data"].transpose(0, 2, 3, 1)))
    assert onnxferry.check(EXAMPLE, out).report.check.regions


@pytest.mark.parametrize("name", ["data", "image"])
def test_a_sample_goes_by_either_name(out, name):
    result = onnxferry.export(EXAMPLE, out, rename={"data": "image"}, sample={name: SAMPLE["data"]})
    assert_mxnet_scores(run(out, **result.feeds(SAMPLE)))


@pytest.mark.parametrize("model_is_channels_last", [False, True])
def test_pixels_are_normalised(tmp_path, out, model_is_channels_last):
    model = colour_model(tmp_path, model_is_channels_last)
    layout = "NCHW" if model_is_channels_last else "NHWC"
    onnxferry.export(model, out, inputs={"data": ":uint8"}, layout=layout, mean=MEAN, std=STD)
    pixels = RNG.integers(0, 256, (2, 5, 3, 3), np.uint8)
    expected = ((pixels - MEAN) / STD).transpose(0, 3, 1, 2)
    np.testing.assert_allclose(run(out, data=pixels), expected, rtol=1e-6)
    onnxferry.check(model, out)


def test_the_check_covers_the_normalisation(tmp_path, out):
    model = colour_model(tmp_path)
    command("export", model, "-o", out, "--mean", "124,116,104", "--std", "data=58")
    done = command("check", model, out, "--mean", "104,116,124", "--std", "58", status=1)
    assert 'first at node "data_adapted"' in done.stderr


def test_a_check_names_the_recorded_options_and_keeps_those_not_given(tmp_path, out):
    model = colour_model(tmp_path)
    onnxferry.export(model, out, mean=np.reshape(MEAN, (3, 1, 1)), std=2, dtype="float16")
    report = onnxferry.check(model, out, mean=MEAN).report
    assert report.notes[0].endswith("records: --dtype float16 --std 2.0.")
    assert report.deviations[0].largest_difference > 0


def test_channels_are_never_guessed(tmp_path):
    model = save_model(tmp_path / "net", [Node("relu", Variable("x"))])
    with pytest.raises(onnxferry.BadInputError, match="on axis 1 or on the last"):
        onnxferry.convert(model, inputs="N,3,3", mean=MEAN)
    onnxferry.convert(model, inputs="N,T,3", mean=MEAN)


@pytest.mark.parametrize("dtype", [None, "float16"])
def test_bytes_are_cast_for_a_convolution(tmp_path, out, dtype):
    onnxferry.export(colour_model(tmp_path), out, inputs={"data": ":uint8"}, dtype=dtype)
    pixels = RNG.integers(0, 256, (1, 3, 4, 2), np.uint8)
    np.testing.assert_array_equal(run(out, data=pixels), pixels.astype("f"), strict=True)


@pytest.mark.parametrize("masked", [False, True])
def test_ids_are_cast_only_if_the_model_computes_with_them(tmp_path, out, masked):
    ids, table = Variable("ids"), normal(7, 4)
    head = Node("Embedding", ids, Variable("table"), "input_dim=7 output_dim=4")
    if masked:
        mask = Node("expand_dims", Node("_not_equal_scalar", ids, "scalar=0"), "axis=2")
        head = Node("broadcast_mul", head, mask)
    model = save_model(tmp_path / "net", [head], {"table": table})
    report = onnxferry.export(model, out, inputs={"ids": (("N", "T"), "int64")}).report
    assert any("casts input" in note for note in report.notes) == masked
    words = np.array([[3, 6, 0]])
    expected = table[words] * ((words != 0) | (not masked))[..., None]
    np.testing.assert_array_equal(run(out, ids=words), expected, strict=True)
    onnxferry.check(model, out)


@pytest.fixture
def cell(tmp_path):
    """Its state comes first in the file."""
    dense = Node("FullyConnected", Variable("state"), Variable("w"), "num_hidden=4 no_bias=True")
    head = Node("elemwise_add", dense, Variable("data"))
    return save_model(tmp_path / "net", [head], {"w": np.eye(4, dtype="f")})


def test_a_constant_state_follows_the_batch(cell, out):
    command("export", cell, "-o", out, "--constant", "state=0.5")
    for x in normal(1, 4), normal(3, 4):
        np.testing.assert_array_equal(run(out, data=x), x + 0.5)
    assert onnxferry.check(cell, out).report.check.regions


def test_a_constant_from_a_file(cell, out, tmp_path):
    np.save(tmp_path / "state.npy", state := normal(2, 4))
    np.savez(tmp_path / "in.npz", data=(x := normal(2, 4)), state=0 * state)
    options = ["--constant", f"state={tmp_path}/state.npy", "--sample", tmp_path / "in.npz"]
    command("export", cell, "-o", out, *options)
    np.testing.assert_array_equal(run(out, data=x), x + state)
    command("check", cell, out)


def test_fixed_shapes_leave_no_shape_arithmetic(cell, out):
    onnxferry.export(cell, out, inputs={"data": (2, 4)}, constants={"state": 1})
    assert [node.op_type for node in onnx.load(out).graph.node] == ["Add"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--rename", "dta=x"], 'did you mean "data"'),
        (["--rename", "data=scores_output"], "would stand for two"),
        (["--rename", "data"], "OLD=NEW"),
        (["--layout", "HWCN"], "use NHWC or NCHW"),
        (["--layout", "dat=NHWC"], 'did you mean "data"'),
        (["--mean", "1,2,3"], "does not show the 3 channels"),
        (["--mean", "red"], "--mean red"),
        (["--std", "0"], "other than 0"),
        (["--std", "1e-50"], "other than 0"),
        (["--constant", "conv0_weight=0"], "has weights"),
        (["--constant", "data=0"], "--input data=SHAPE"),
    ],
)
def test_mistakes(out, options, message):
    assert message in command("export", EXAMPLE, "-o", out, *options, status=2).stderr
    assert not out.exists()
