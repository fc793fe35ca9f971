import json
import shutil
import sys

import numpy as np
import onnx
import pytest

from support.built import command, execute
from support.example import (
    EXAMPLE,
    SAMPLE,
    assert_mxnet_scores,
    assert_runs_like_mxnet,
    change_weight,
    copy_example,
)
from support.mxnet_files import Node, Variable, params_bytes, save_model
from support.runtime import load_session, run_session

EARLIER = b"an earlier export"


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def dims(value):
    return [dim.dim_param or dim.dim_value for dim in value.type.tensor_type.shape.dim]


def failed_export(folder, *arguments, status=2):
    """The message of an export that must fail, and leave the folder as it was."""
    out = folder / "out.onnx"
    out.write_bytes(EARLIER)
    before = set(folder.iterdir())
    done = command("export", *arguments, "-o", out, status=status)
    assert out.read_bytes() == EARLIER
    assert set(folder.iterdir()) == before
    assert done.stdout == ""
    return done.stderr


def test_export_needs_no_flags():
    summary = command("export", EXAMPLE).stdout
    assert "shapes.onnx (opset 17" in summary
    assert "check   passed" in summary
    assert "tried   data=float32[" in summary
    assert_runs_like_mxnet("shapes.onnx")


@pytest.mark.parametrize("opset", [13, 28])
def test_opset(opset):
    command("export", EXAMPLE, "--opset", opset)
    assert onnx.load("shapes.onnx").opset_import[0].version == opset
    assert_runs_like_mxnet("shapes.onnx")


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("data=N,1,H,W", ["N", 1, "H", "W"]),
        ("data=3x1x24x24", [3, 1, 24, 24]),
        ("data=Nx1xHxW", ["N", 1, "H", "W"]),
        ("data=(3, 1, 24, 24)", [3, 1, 24, 24]),
        ("data=[max_batch,1,24,24]:float32", ["max_batch", 1, 24, 24]),
        ("N,1,24,24", ["N", 1, 24, 24]),
    ],
)
def test_shapes_as_typed(typed, expected):
    command("export", "--input", typed, EXAMPLE)
    assert dims(onnx.load("shapes.onnx").graph.input[0]) == expected
    assert_runs_like_mxnet("shapes.onnx")


def test_same_bytes_each_time_and_from_the_python_script(tmp_path):
    assert command("export", EXAMPLE, "-o", "a.onnx", "--quiet").stdout == ""
    script = execute(
        sys.executable, "-m", "onnxferry", "export", EXAMPLE, "-o", "b.onnx", "--no-check"
    )
    assert "check   not run" in script.stdout
    assert (tmp_path / "a.onnx").read_bytes() == (tmp_path / "b.onnx").read_bytes()


def test_check_needs_none_of_the_exports_flags(tmp_path):
    symbol = copy_example(tmp_path, relu0_fwd={"attrs": {"act_type": "relu", "tuned": "1"}})
    flags = ["--output", "logits_fwd", "--output", "#9", "--input", "data=2,1,9,9"]
    command("export", symbol, *flags, "--ignore-attribute", "tuned", "--dtype", "float16")
    outputs = onnx.load("shapes.onnx").graph.output
    assert [dims(output) for output in outputs] == [[2, 3], [2, 8, 4, 4]]
    assert "data=float32[2,1,9,9]" in command("check", symbol, "shapes.onnx").stdout


def test_check_names_the_layer_of_a_changed_weight(tmp_path):
    command("export", EXAMPLE)
    change_weight("shapes.onnx", "Gemm")
    done = command("check", EXAMPLE, "shapes.onnx", "--report", "report.json", status=1)
    assert 'first at node "logits_fwd" (FullyConnected)' in done.stderr
    report = json.loads((tmp_path / "report.json").read_text())
    assert report["status"] == "check_failed"
    assert report["check"]["first_fault"]["name"] == "logits_fwd"


def test_check_of_a_file_from_another_exporter():
    command("export", EXAMPLE)
    model = onnx.load("shapes.onnx")
    del model.metadata_props[:]
    onnx.save(model, "shapes.onnx")
    assert "passed on 1 output;" in command("check", EXAMPLE, "shapes.onnx").stdout
    change_weight("shapes.onnx", "Gemm")
    assert 'output "scores_output"' in command("check", EXAMPLE, "shapes.onnx", status=1).stderr


def test_check_of_a_file_from_another_model(tmp_path):
    command("export", save_model(tmp_path / "other", [Node("relu", Variable("x"))]))
    message = command("check", EXAMPLE, "other.onnx", status=2).stderr
    assert 'the model takes "data", but the ONNX file takes "x"' in message


def test_check_of_a_cut_file(tmp_path):
    command("export", EXAMPLE)
    (tmp_path / "cut.onnx").write_bytes((tmp_path / "shapes.onnx").read_bytes()[:3000])
    assert "cut.onnx" in command("check", EXAMPLE, "cut.onnx", status=2).stderr


def test_sample_is_checked_too(tmp_path):
    np.save("picture.npy", SAMPLE["data"][:1, :, :17, :11])
    assert "data=float32[1,1,17,11]" in command("export", EXAMPLE, "--sample", "picture.npy").stdout


def test_a_sample_of_the_wrong_type_is_explained(tmp_path):
    np.save("masks.npy", SAMPLE["data"] > 0)
    assert "--input data=:float32" in failed_export(tmp_path, EXAMPLE, "--sample", "masks.npy")
    command("export", EXAMPLE, "--sample", "masks.npy", "--input", "data=:float32")
    assert_runs_like_mxnet("shapes.onnx")


def test_run_takes_a_model_or_an_onnx_file():
    command("export", EXAMPLE, "-o", "exported.bin")
    for model in (EXAMPLE, "exported.bin"):
        command("run", model, "--sample", EXAMPLE / "sample.npz", "-o", "out.npz")
        assert_mxnet_scores(np.load("out.npz")["scores_output"])


def test_inspect_needs_no_weights_and_lists_blockers(tmp_path):
    symbol = copy_example(tmp_path, scores={"op": "Mystery"})
    (tmp_path / "shapes-0000.params").unlink()
    text = command("inspect", symbol, "--input", "data=1,1,24,24").stdout
    assert "float32[1,16,6,6]" in text
    assert 'node "scores" (Mystery)' in text
    report = json.loads(command("inspect", symbol, "--json").stdout)
    assert report["status"] == "unsupported"
    assert [blocker["node"] for blocker in report["blockers"]] == [report["layers"][-1]["id"]]


def test_coverage_in_each_format():
    frameworks = json.loads(command("coverage", "--format", "json").stdout)
    (mxnet,) = (each for each in frameworks if each["framework"] == "mxnet")
    rows = {row["op"]: row for row in mxnet["rows"]}
    assert mxnet["operators"] == 611
    assert "int8" in rows["broadcast_mod"]["dtypes"]
    assert rows["sgd_update"]["notes"] == "only for training"
    assert all(row["opsets"] if row["supported"] else row["notes"] for row in rows.values())
    assert f"{mxnet['supported']} of 611" in command("coverage").stdout
    assert "| broadcast\\_mod |" in command("coverage", "--format", "md").stdout


def test_float64_convolution_is_narrowed_only_on_request(tmp_path):
    rng = np.random.default_rng(0)
    data, weight = Variable("data", "__dtype__=1"), Variable("weight")
    conv = Node("Convolution", data, weight, "kernel=(3,3) num_filter=2 no_bias=True", name="conv")
    symbol = save_model(tmp_path / "wide", [conv], {"weight": rng.normal(size=(2, 1, 3, 3))})
    assert "--dtype float32" in failed_export(tmp_path, symbol, status=3)

    command("export", symbol, "--dtype", "float32", "--report", "report.json")
    (deviation,) = json.loads((tmp_path / "report.json").read_text())["deviations"]
    assert 0 < deviation["largest_difference"] < 1e-5 * deviation["largest_value"]
    assert run_session(load_session("wide.onnx"), SAMPLE)[0].dtype == np.float32
    command("check", symbol, "wide.onnx")


def test_all_blockers_come_in_one_message(tmp_path):
    fork = {"op": "ForkRelu"}
    symbol = copy_example(tmp_path, relu0_fwd=fork, relu1_fwd=fork, scores={"op": "Mystery"})
    message = failed_export(tmp_path, symbol, status=3)
    assert message.startswith(f"{symbol}: cannot export 3 of 11 nodes\n")
    assert all(f'node "{name}"' in message for name in ("relu0_fwd", "relu1_fwd", "scores"))
    assert message.count("ForkRelu is not in MXNet") == 1


def test_a_refusal_still_has_its_report(tmp_path):
    symbol = copy_example(tmp_path, scores={"op": "Mystery", "name": "<b>|\x1b[2J"})
    assert "\x1b" not in command("export", symbol, "--report", "report.md", status=3).stderr
    report = (tmp_path / "report.md").read_text()
    assert "cannot export 1 of 11 nodes" in report
    assert "| &lt;b>\\|" in report


def test_an_unknown_attribute_is_refused(tmp_path):
    symbol = copy_example(tmp_path, relu0_fwd={"attrs": {"act_type": "relu", "tuned": "1"}})
    assert "tuned" in failed_export(tmp_path, symbol, status=3)


@pytest.mark.parametrize("name", ["shapes-symbol.json", "shapes-0000.params"])
def test_cut_file(tmp_path, name):
    symbol = copy_example(tmp_path)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:1000])
    assert name in failed_export(tmp_path, symbol)


def test_missing_files(tmp_path):
    assert "absent-symbol.json" in failed_export(tmp_path, "absent-symbol.json")
    shutil.copy(EXAMPLE / "shapes-symbol.json", tmp_path)
    assert "--params" in failed_export(tmp_path, "shapes-symbol.json")


def test_weights_of_another_model(tmp_path):
    (tmp_path / "other.params").write_bytes(params_bytes({"arg:fc_weight": np.ones(3, "float32")}))
    assert "conv0_weight" in failed_export(tmp_path, EXAMPLE, "--params", "other.params")


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (
            ["--input", "data=1,3,24,24"],
            '"conv0_fwd" (Convolution), inputs float32[1,3,24,24]',
        ),
        (["--input", "date=1,1,24,24"], 'did you mean "data"'),
        (["--input", "data=1,1,2.5,24"], '"2.5" is not a size'),
        (["--input", "data=1,1,24,24:real"], '"real" is not a type'),
        (["--input", "data="], "a shape is missing"),
        (["--input", "data=99999,1,99999,99999"], "99999"),
        (["--input", "conv0_weight=8,1,3,3"], "has weights"),
        (["--output", "logit_fwd"], 'did you mean "logits_fwd"'),
        (["--ignore-attribute", "tuned"], 'no operator has an attribute "tuned"'),
        (["--opset", "12"], "from 13 to 28"),
        (["--opset", "new"], "--opset"),
        (["--dtype", "int8"], "--dtype"),
        (["--sample", "absent.npz"], "absent.npz"),
        (["--sample", EXAMPLE / "expected.npz"], 'there is no input "scores"'),
        (["--sample", EXAMPLE / "sample.npz", "--input", "data=1,1,24,24"], "float32[3,1,24,24]"),
        (["--report", "report.txt"], ".html, .md or .json"),
        (["--report", "absent/report.md"], "absent"),
        (["--fast"], "--fast"),
    ],
)
def test_bad_option(tmp_path, flags, expected):
    assert expected in failed_export(tmp_path, EXAMPLE, *flags)


def test_the_models_own_files_are_never_replaced(tmp_path):
    symbol = copy_example(tmp_path)
    (tmp_path / "link.onnx").symlink_to(symbol)
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    for out in ("shapes-0000.params", "link.onnx"):
        assert "write to another" in command("export", symbol, "-o", out, status=2).stderr
    for model in (symbol, tmp_path):
        command("check", model, "absent.onnx", "--report", symbol, status=2)
        command("export", model, "--output", "absent", "--report", symbol, status=2)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_bad_destination(tmp_path):
    assert "is a folder" in command("export", EXAMPLE, "-o", tmp_path, status=2).stderr
    assert "absent" in command("export", EXAMPLE, "-o", "absent/out.onnx", status=2).stderr


def test_help_and_version():
    assert "export" in command(status=2).stderr
    for name in ("export", "inspect", "check", "run", "coverage"):
        assert f"  onnxferry {name} " in command(name, "--help").stdout
    assert command("--version").stdout.startswith("onnxferry 0.")
