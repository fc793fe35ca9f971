"""Whatever stands in the way of a write, the earlier file stays whole or the new one is."""

import os
import resource
import shutil
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.linear_model import Ridge

import onnxferry
from support.built import command, execute, script
from support.example import EXAMPLE, assert_runs_like_mxnet
from support.exports import COMMAND, Rivals, contents, dense_model
from support.mxnet_env import ROOT
from support.mxnet_files import Node, Variable, save_model

NOBODY = 65534
WRITERS = {
    "net.onnx": ["export", "model", "-o"],
    "external.onnx": ["export", "model", "--external-data", "-o"],
    "report.html": ["check", "model", "shapes.onnx", "--report"],
    "outputs.npz": ["run", "model", "--output", "relu0_fwd", "--sample", "model/sample.npz", "-o"],
}
for_each_writer = pytest.mark.parametrize("name", WRITERS)


@pytest.fixture(autouse=True)
def workplace(folder, monkeypatch):
    """Holds the example as `model`, its export, and an empty folder `out`."""
    monkeypatch.chdir(folder)
    shutil.copytree(EXAMPLE, "model")
    onnxferry.export("model", check=False)
    (folder / "out").mkdir()


def failed_write(out, name, program=COMMAND, mode=0o666, **options):
    """The message of a write over an earlier file, which must leave its folder as it was."""
    (out / name).write_bytes(b"earlier")
    (out / name).chmod(mode)
    before = contents(out)
    done = execute(program, *WRITERS[name], out / name, status=2, **options)
    assert contents(out) == before
    assert name in done.stderr
    return done.stderr


@for_each_writer
def test_a_full_disk(folder, name):
    out = folder / "out"
    mount = ["mount", "-t", "tmpfs", "-o", "size=8k", "tmpfs", out]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("this user cannot mount a file system")
    try:
        assert "No space left on device" in failed_write(out, name)
    finally:
        subprocess.run(["umount", out], check=True)


@for_each_writer
def test_a_limit_on_file_sizes(folder, name):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))

    assert "File too large" in failed_write(folder / "out", name, preexec_fn=limit)


def test_a_full_standard_output():
    with open("/dev/full", "w") as full:
        assert subprocess.run([COMMAND, "inspect", "model"], stdout=full).returncode == 2


@for_each_writer
@pytest.mark.parametrize(("folder_mode", "file_mode"), [(0o555, 0o666), (0o777, 0o444)])
def test_a_read_only_folder_or_file(folder, name, folder_mode, file_mode):
    user = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}
    program, out = shutil.copy(COMMAND, folder), folder / "out"
    (out / name).touch()
    folder.chmod(0o755)
    out.chmod(folder_mode)
    assert "Permission denied" in failed_write(out, name, program, file_mode, **user)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_the_earlier_files_owner_can_read_the_new_ones(folder):
    path = folder / "out" / "net.onnx"
    path.touch(0o600)
    os.chown(path, NOBODY, NOBODY)
    for file in (path, onnxferry.export("model", path, external_data=True).report.external_data):
        status = file.stat()
        assert (status.st_uid, status.st_gid, status.st_mode & 0o777) == (NOBODY, NOBODY, 0o600)


def test_a_link_is_followed_even_to_nothing(folder):
    (folder / "latest.onnx").symlink_to("out/net.onnx")
    command("export", "model", "-o", "latest.onnx", "--external-data")
    assert (folder / "latest.onnx").is_symlink()
    assert_runs_like_mxnet("out/net.onnx")
    (folder / "circle.onnx").symlink_to("circle.onnx")
    assert "circle.onnx" in command("export", "model", "-o", "circle.onnx", status=2).stderr


PROOF = ["--sample", "model/sample.npz", "--expect", "model/expected.npz"]


@pytest.mark.parametrize(
    "name", ["shapes-symbol.json", "shapes-0000.params", "synset.txt", "sample.npz", "expected.npz"]
)
def test_no_output_replaces_an_input(folder, name):
    file, before = folder / "model" / name, contents(folder / "model")
    (folder / "alias").symlink_to("model")
    for suffix in (".onnx", ".md", ".json", ".npz"):
        (folder / f"link{suffix}").symlink_to(file)
    os.link(file, "hard.onnx")
    for out in (file, f"alias/{name}", f"out/../model/{name}", "link.onnx", "hard.onnx"):
        assert "write to another" in command("export", "model", *PROOF, "-o", out, status=2).stderr
        with pytest.raises(onnxferry.BadInputError, match="write to another"):
            onnxferry.export("model", out, sample=PROOF[1], expect=PROOF[3])
    for out in (file, "link.md", "link.json"):
        assert str(out) in command("export", "model", *PROOF, "--report", out, status=2).stderr
    if name != "expected.npz":
        for out in (file, "link.npz"):
            assert str(out) in command("run", "model", *PROOF[:2], "-o", out, status=2).stderr
    assert contents(folder / "model") == before


def test_the_default_name_replaces_no_input(folder):
    shutil.copy("model/sample.npz", "shapes.onnx")
    command("export", "model", "--sample", "shapes.onnx", status=2)
    assert (folder / "shapes.onnx").read_bytes() == (EXAMPLE / "sample.npz").read_bytes()


def test_an_export_does_not_replace_its_operators():
    shutil.copy(ROOT / "examples/operators/attention.py", "own.py")
    done = script("export", "model", "--operators", "own.py", "-o", "own.py", status=2)
    assert "write to another" in done.stderr


def test_an_estimators_export_does_not_replace_its_sample():
    np.save("rows.npy", np.eye(3))
    with pytest.raises(onnxferry.BadInputError, match="write to another"):
        onnxferry.export(Ridge().fit(np.eye(3), [1, 2, 3]), "rows.npy", sample="rows.npy")


def test_a_run_does_not_replace_weights_in_an_npz_file(folder):
    save_model(folder / "out" / "net", [Node("elemwise_add", Variable("data"), Variable("w"))])
    np.savez("out/weights.npz", **{"arg:w": np.ones(3, np.float32)})
    np.save("x.npy", np.ones(3, np.float32))
    done = command("run", "out", "--sample", "x.npy", "-o", "out/weights.npz", status=2)
    assert "write to another" in done.stderr
    for _ in range(2):
        command("run", "out", "--sample", "x.npy", "-o", "out/outputs.npz")


def test_a_report_does_not_replace_the_export(folder):
    shutil.copy("shapes.onnx", "out/net.md")
    before = contents(folder / "out")
    command(
        "export",
        "model",
        "--output",
        "absent",
        "-o",
        "out/net.md",
        "--report",
        "out/net.md",
        status=2,
    )
    command("check", "model", "out/net.md", "--report", "out/net.md", status=2)
    assert contents(folder / "out") == before


def test_external_data_runs_and_is_checked():
    report = onnxferry.export("model", external_data=True, runtime=True).report
    assert report.file_bytes == report.file.stat().st_size + report.external_data.stat().st_size
    assert_runs_like_mxnet("shapes.onnx")
    assert onnxferry.check("model", "shapes.onnx", runtime=True).report.check.passed
    with pytest.raises(onnxferry.BadInputError, match="needs an export to a file"):
        onnxferry.convert("model", external_data=True)


def test_a_model_without_weights_has_no_external_data(folder):
    symbol = save_model(folder / "net", [Node("relu", Variable("data"))])
    assert onnxferry.export(symbol, external_data=True).report.external_data is None


def test_earlier_data_goes_once_no_model_names_it(folder):
    rivals = Rivals(folder, external_data=True)
    bystanders = {"net.onnx.data": b"", "net.onnx.2024.data": b"", f"a.onnx.{16 * '0'}.data": b""}
    copy = {"net.onnx.bak": rivals.files[0]["net.onnx"]}
    rivals.reset(rivals.files[0] | copy | bystanders)
    execute(*rivals.export(1))
    assert contents(rivals.folder) == rivals.files[0] | rivals.files[1] | copy | bystanders

    (rivals.folder / "net.onnx.bak").unlink()
    command("export", "model", "-o", rivals.path)
    assert contents(rivals.folder).keys() == {"net.onnx", *bystanders}


@pytest.mark.parametrize("external_data", [False, True])
def test_exports_to_one_path_at_once(folder, external_data):
    rivals = Rivals(folder, external_data)
    for _ in range(3):
        processes = [subprocess.Popen(rivals.export(i % 2)) for i in range(6)]
        assert [process.wait() for process in processes] == 6 * [0]
        assert not rivals.strays()


def test_exports_on_pythons_threads(folder):
    rows = np.random.default_rng(0).normal(size=(20, 3))
    jobs = 2 * [
        (EXAMPLE, {}),
        (ROOT / "tests/data/mxnet/translator", {}),
        (Ridge().fit(rows, rows[:, 0]), {"sample": rows}),
    ]
    start = threading.Barrier(len(jobs))

    def export(i):
        model, options = jobs[i]
        start.wait()
        onnxferry.export(model, "out/shared.onnx", **options)
        return onnxferry.export(model, f"{i}.onnx", **options).path.read_bytes()

    with ThreadPoolExecutor(len(jobs)) as pool:
        exports = list(pool.map(export, range(len(jobs))))
    assert exports == [onnxferry.convert(model, **options).onnx for model, options in jobs]
    assert contents(folder / "out") in [{"shared.onnx": each} for each in exports]


def export_meanwhile(folder, event, **options):
    """Calls `event` with the weights' file once the export has mapped it."""
    symbol = dense_model(folder / "net", 1)
    graph = symbol.read_text().replace('"op": "FullyConnected"', '"op": "Dense"', 1)
    symbol.write_text(graph)

    def translate(x, weight, **_):
        event(folder / "net-0000.params")
        return x * 2

    def reference(x, weight, **_):
        return x * 2

    operators = [onnxferry.Operator("Dense", translate, reference)]
    inputs = {"data": (1, 64)}
    return onnxferry.export(symbol, "out/net.onnx", inputs=inputs, operators=operators, **options)


def overwrite(file):
    os.utime(dense_model(file.with_name("net"), 2).with_name(file.name), (1, 1))


@pytest.mark.parametrize("check", [True, False])
@pytest.mark.parametrize(
    "event",
    [lambda file: os.truncate(file, 0), lambda file: os.truncate(file, 20_000), overwrite],
    ids=["emptied", "cut", "overwritten"],
)
def test_weights_that_change_meanwhile_fail_the_export(folder, event, check):
    (folder / "out" / "net.onnx").write_bytes(b"earlier")
    with pytest.raises(onnxferry.BadInputError, match="net-0000.params: the file changed"):
        export_meanwhile(folder, event, check=check)
    assert contents(folder / "out") == {"net.onnx": b"earlier"}


def test_weights_that_are_removed_meanwhile_are_still_read(folder):
    result = export_meanwhile(folder, lambda file: file.unlink(missing_ok=True))
    assert onnxferry.run(result.path, np.ones((1, 64), np.float32)).popitem()[1].tolist() == [
        64 * [2]
    ]
