"""What a model's files say cannot reach another folder, nor steer the terminal."""

import io
import os
import stat
import tarfile
import zipfile

import onnx
import pytest

import onnxferry
from support.built import command
from support.example import EXAMPLE, assert_runs_like_mxnet, copy_example

SYMBOL, PARAMS = "shapes-symbol.json", "shapes-0000.params"


@pytest.fixture(autouse=True)
def inside(folder, monkeypatch):
    """The current folder. The one above it holds the example."""
    copy_example(folder)
    (folder / "inside").mkdir()
    monkeypatch.chdir(folder / "inside")
    return folder / "inside"


def write_tar(files, links):
    with tarfile.open("model.bin", "w") as archive:
        for name, (kind, target) in links.items():
            member = tarfile.TarInfo(name)
            member.type, member.linkname = kind, str(target)
            archive.addfile(member)
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))


def write_zip(files, links):
    with zipfile.ZipFile("model.bin", "w") as archive:
        for name, (_, target) in links.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = (stat.S_IFLNK | 0o777) << 16
            archive.writestr(member, str(target))
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content)


in_each_archive = pytest.mark.parametrize("write", [write_tar, write_zip])


@in_each_archive
@pytest.mark.parametrize("start", ["../new/", "a/../../new/", "{}/new/", "up/new/"])
def test_a_members_name_is_only_a_label(folder, write, start):
    files = {
        start.format(folder) + name: (EXAMPLE / name).read_bytes() for name in (SYMBOL, PARAMS)
    }
    write(files, {"up": (tarfile.SYMTYPE, "..")})
    before = set(folder.rglob("*"))
    command("export", "model.bin")
    (written,) = set(folder.rglob("*")) - before
    assert written.parent == folder / "inside"
    assert_runs_like_mxnet(written)


@in_each_archive
@pytest.mark.parametrize("kind", [tarfile.SYMTYPE, tarfile.LNKTYPE])
@pytest.mark.parametrize("start", ["../", "{}/"])
def test_a_link_in_an_archive_is_not_followed(folder, write, kind, start):
    write(
        {SYMBOL: (EXAMPLE / SYMBOL).read_bytes()}, {PARAMS: (kind, start.format(folder) + PARAMS)}
    )
    assert "found no weights" in command("export", "model.bin", status=2).stderr


@in_each_archive
def test_a_member_takes_no_weights_from_the_disk(write):
    write({f"../../{SYMBOL}": (EXAMPLE / SYMBOL).read_bytes()}, {})
    assert "found no weights" in command("export", "model.bin", status=2).stderr


@pytest.mark.parametrize(
    "location", ["../inside-too/data", "{}/inside-too/data", "file-link", "folder-link/data"]
)
def test_external_data_stays_in_the_models_folder(folder, inside, location):
    (folder / "inside-too").mkdir()
    report = onnxferry.export(EXAMPLE, "net.onnx", external_data=True, check=False).report
    report.external_data.rename(folder / "inside-too" / "data")
    os.symlink("../inside-too/data", "file-link")
    os.symlink("../inside-too", "folder-link")
    model = onnx.load("net.onnx", load_external_data=False)
    for entry in (entry for tensor in model.graph.initializer for entry in tensor.external_data):
        if entry.key == "location":
            entry.value = location.format(folder)
    (inside / "net.onnx").write_bytes(model.SerializeToString())

    run = ["run", "net.onnx", "--sample", EXAMPLE / "sample.npz", "-o", "out.npz"]
    for arguments in (run, ["check", EXAMPLE, "net.onnx"]):
        assert "must lie in or below" in command(*arguments, status=2).stderr
    with pytest.raises(onnxferry.BadInputError, match="must lie in or below"):
        onnxferry.check(EXAMPLE, "net.onnx", runtime=True)


HOSTILE = "a\nb\x1b[2J\u202e"
SPELT_OUT = r"a\x0ab\x1b[2J\u202e"


@pytest.mark.parametrize(
    ("edits", "options", "file"),
    [
        ({"scores": {"op": HOSTILE}}, {}, SYMBOL),
        ({"scores": {"attrs": {HOSTILE: "1"}}}, {}, SYMBOL),
        ({"relu0_fwd": {"attrs": {"act_type": HOSTILE}}}, {}, SYMBOL),
        ({"conv0_weight": {"name": HOSTILE}}, {}, SYMBOL),
        ({"data": {"name": HOSTILE}}, {"inputs": {"other": (1,)}}, SYMBOL),
        ({"scores": {"op": "Mystery"}}, {}, HOSTILE),
        ({}, {"sample": HOSTILE}, SYMBOL),
    ],
)
def test_a_name_cannot_break_a_line_of_a_message(inside, edits, options, file):
    copy_example(inside, **edits).rename(file)
    with pytest.raises(onnxferry.Error) as raised:
        onnxferry.export(file, params=PARAMS, **options)
    assert SPELT_OUT in str(raised.value)
    assert "a\nb" not in str(raised.value)
    assert "\x1b" not in str(raised.value)
