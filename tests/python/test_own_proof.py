"""Checks against what the user brings: pictures, saved outputs and ONNX Runtime."""

import sys

import numpy as np
import onnx
import pytest
from PIL import Image

import onnxferry
from support.built import command, script
from support.example import EXAMPLE, SAMPLE, change_weight
from support.mxnet_env import ROOT
from support.mxnet_files import Node, Variable, save_model

EXPECT = ["--sample", EXAMPLE / "sample.npz", "--expect"]
SCORES = np.load(EXAMPLE / "expected.npz")["scores"]
PICTURES = dict(np.load(ROOT / "tests/data/mxnet/pictures.npz"))


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def photo(name, mode="RGB"):
    rows, columns = np.mgrid[:24, :32]
    pixels = np.stack([8 * rows, 6 * columns, 3 * (rows + columns)], axis=-1).astype(np.uint8)
    Image.fromarray(pixels).convert(mode).save(name)
    return np.asarray(Image.open(name).convert("RGB"))


@pytest.fixture
def identity(tmp_path):
    return save_model(tmp_path / "net", [Node("_copy", Variable("data"))])


def fed(model, picture, shape):
    command("run", model, "--input", shape, "--sample", picture, "-o", "out.npz")
    (array,) = np.load("out.npz").values()
    return array


@pytest.mark.parametrize(
    ("name", "mode"),
    [("a.png", "RGB"), ("a.png", "RGBA"), ("a.png", "P"), ("a.png", "L"), ("à b.jpg", "RGB")],
)
def test_a_picture_takes_the_layout_of_the_input(identity, name, mode):
    pixels = photo(name, mode)
    np.testing.assert_array_equal(fed(identity, name, "N,H,W,3:uint8"), pixels[None], strict=True)
    np.testing.assert_array_equal(fed(identity, name, "3,H,W"), pixels.transpose(2, 0, 1))


@pytest.mark.parametrize("name", [name for name in PICTURES if not name.endswith(" pixels")])
def test_a_picture_is_decoded_as_mxnet_does(identity, name):
    PICTURES[name].tofile(name)
    (pixels,) = onnxferry.run(identity, name, inputs={"data": "H,W,3:uint8"}).values()
    np.testing.assert_array_equal(pixels, PICTURES[f"{name} pixels"], strict=True)


def test_a_picture_is_stretched_and_made_grey(identity):
    photo("a.png")
    expected = Image.open("a.png").convert("F").resize((64, 36), Image.Resampling.BILINEAR)
    np.testing.assert_allclose(fed(identity, "a.png", "2,1,36,64"), [[expected]] * 2, atol=1e-3)


def test_a_picture_is_rounded_for_an_input_of_bytes(identity):
    photo("a.png")
    exact = fed(identity, "a.png", "1,1,36,64")
    np.testing.assert_array_equal(fed(identity, "a.png", "1,1,36,64:uint8"), exact.round())


def test_a_picture_is_checked():
    photo("a.jpg")
    report = onnxferry.export(EXAMPLE, sample="a.jpg").report
    assert report.check.samples[0] == "data=float32[1,1,24,32]"
    assert onnxferry.run("shapes.onnx", "a.jpg")["scores_output"].shape == (1, 3)


@pytest.mark.parametrize("name", ["a.png", "a.jpg"])
def test_a_cut_picture_is_rejected(tmp_path, name):
    photo(name)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:-30])
    assert f"{name}: the " in command("export", EXAMPLE, "--sample", name, status=2).stderr


def test_saved_outputs_are_compared():
    command("export", EXAMPLE, *EXPECT, EXAMPLE / "expected.npz")
    report = onnxferry.check(EXAMPLE, "shapes.onnx", sample=SAMPLE, expect=SCORES.tolist()).report
    assert [each.name for each in report.check.outputs][1:] == ["scores_output (as saved)"]


def test_other_saved_outputs_fail_the_export(tmp_path):
    np.save("other.npy", SCORES[::-1])
    assert "(as saved)" in command("export", EXAMPLE, *EXPECT, "other.npy", status=1).stderr
    assert not (tmp_path / "shapes.onnx").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--expect", EXAMPLE / "expected.npz"], "needs the one --sample"),
        ([*EXPECT, EXAMPLE / "expected.npz", "--no-check"], "--no-check cannot"),
        ([*EXPECT, "two.npz"], '"a" is no output'),
        (["--runtime"], "needs the Python packages"),
    ],
)
def test_mistakes(options, message):
    np.savez("two.npz", a=SCORES, b=SCORES)
    assert message in command("export", EXAMPLE, *options, status=2).stderr


def test_the_runtime_runs_the_samples_too():
    script("export", EXAMPLE, "--runtime")
    change_weight("shapes.onnx", "Conv")
    with pytest.raises(onnxferry.CheckFailedError, match=r"scores_output \(in ONNX Runtime\)"):
        onnxferry.check(EXAMPLE, "shapes.onnx", runtime=True)


def test_the_seed_changes_the_samples_and_not_the_file(tmp_path):
    def export(seed):
        command("export", EXAMPLE, "--seed", str(seed))
        return (tmp_path / "shapes.onnx").read_bytes()

    def complaint(seed):
        with pytest.raises(onnxferry.CheckFailedError) as raised:
            onnxferry.check(EXAMPLE, "shapes.onnx", seed=seed)
        return str(raised.value)

    assert export(1) == export(2)
    change_weight("shapes.onnx", "Conv")
    assert complaint(1) == complaint(1) != complaint(2)
    assert complaint(2) in command("check", EXAMPLE, "shapes.onnx", "--seed", "2", status=1).stderr
    command("export", EXAMPLE, "--seed", "-1", status=2)
    with pytest.raises(onnxferry.BadInputError, match="a seed is"):
        onnxferry.export(EXAMPLE, seed=-1)


def test_the_runtime_reads_external_data_before_it_is_saved():
    report = onnxferry.export(EXAMPLE, external_data=True, runtime=True, threads=1).report
    assert report.external_data.exists()
    assert report.check.outputs[-1].name == "scores_output (in ONNX Runtime)"
    onnxferry.check(EXAMPLE, report.file, runtime=True)


def test_a_broken_runtime_is_no_fault_of_the_file(tmp_path, monkeypatch):
    (tmp_path / "onnxruntime.py").write_text("raise ImportError('libfoo is missing')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "onnxruntime")
    with pytest.raises(onnxferry.UnsupportedError, match="does not import: libfoo"):
        onnxferry.export(EXAMPLE, runtime=True)


def save_with_operator(op, domain):
    graph = f"g (float[N, 5] data) => (float[N, 5] y) {{ y = {domain}.{op}(data) }}"
    header = f'<ir_version: 8, opset_import: ["": 17, "{domain}": 1]>'
    onnx.save(onnx.parser.parse_model(header + graph), "foreign.onnx")


def test_a_file_that_we_cannot_run_goes_to_the_runtime(tmp_path):
    gelu = save_model(tmp_path / "gelu", [Node("LeakyReLU", Variable("data"), "act_type=gelu")])
    save_with_operator("Gelu", "com.microsoft")
    assert "Only ONNX Runtime ran the file" in script("check", gelu, "foreign.onnx").stdout
    assert "onnxruntime" in command("check", gelu, "foreign.onnx", status=3).stderr
    save_with_operator("QuickGelu", "com.microsoft")
    assert "(in ONNX Runtime)" in script("check", gelu, "foreign.onnx", status=1).stderr
    save_with_operator("Unheard", "com.example")
    assert "Unheard" in script("check", gelu, "foreign.onnx", status=1).stderr
