"""Names in reports and in the file, and the progress bar. `test_pages.py` has the HTML."""

import contextlib
import json
import os
import pickle
import pty
import re
import signal
import subprocess
import termios
import time

import onnx
import pytest
from markdown_it import MarkdownIt

import onnxferry
from support.built import BUILD, command
from support.example import EXAMPLE
from support.mxnet_files import Node, Variable, save_model
from support.reports import AS_SHOWN, AWKWARD_NAMES, save_awkward, save_towers

NOT_UTF8 = "caf\udce9\udced\udca0"
NOT_UTF8_AS_SHOWN = r"caf\xe9\xed\xa0"
ERASE = "\r\x1b[K"


def assert_printable(text):
    assert text.replace("\n", "").isprintable()


def test_names_stay_text_on_the_terminal(folder):
    symbol = save_awkward(folder / NOT_UTF8)
    listing = command("inspect", symbol).stdout
    assert_printable(listing)
    rows = listing.splitlines()[1:]
    assert all(name in row for name, row in zip(AS_SHOWN, rows, strict=False))
    assert NOT_UTF8_AS_SHOWN in listing

    summary = command("export", symbol, cwd=folder).stdout
    assert_printable(summary)
    assert AS_SHOWN[-1] in summary
    assert_printable(str(onnxferry.inspect(symbol)))


@pytest.mark.parametrize(("name", "shown"), list(zip(AWKWARD_NAMES, AS_SHOWN, strict=True)))
def test_names_stay_text_in_a_refusal(folder, name, shown):
    symbol = save_model(folder / "net", [Node("Mystery", Variable("x"), name=name)])
    assert f'node "{shown}"' in command("export", symbol, cwd=folder, status=3).stderr


@pytest.mark.parametrize(("op", "status"), [("tanh", 0), ("<b>`Mystery`", 3)])
def test_names_stay_text_in_markdown(folder, op, status):
    symbol = save_awkward(folder / f"# {NOT_UTF8}", op)
    command("export", symbol.name, "--report", "report.md", cwd=folder, status=status)
    text = (folder / "report.md").read_text(encoding="utf-8")
    assert_printable(text)
    blocks = MarkdownIt().enable(["table", "strikethrough"]).parse(text)
    assert "html_block" not in {block.type for block in blocks}
    spans = [block.children for block in blocks if block.type == "inline"]
    plain = [span[0].content for span in spans if [each.type for each in span] == ["text"]]
    assert plain[1].startswith(f"Model: # {NOT_UTF8_AS_SHOWN}")
    assert plain[-4 * len(AS_SHOWN) :][1::4] == AS_SHOWN


def test_json_keeps_names_exactly(folder):
    text = command("inspect", save_awkward(folder / NOT_UTF8), "--json").stdout
    assert_printable(text)
    report = json.loads(text)
    assert [layer["name"] for layer in report["layers"]] == list(AWKWARD_NAMES)
    assert "caf\ufffd" in report["model"]


def test_a_foreign_files_names_need_not_be_utf8(folder):
    symbol = save_model(folder / "net", [Node("tanh", Variable("x"), name="ABCD")])
    command("export", symbol, cwd=folder)
    model = onnx.load(folder / "net.onnx")
    del model.metadata_props[:]
    (folder / "net.onnx").write_bytes(model.SerializeToString().replace(b"ABCD", b"A\xff\x9b\xc3"))
    report = onnxferry.check(symbol, folder / "net.onnx").report
    assert report.outputs[0].name == "A\ufffd\ufffd\ufffd_output"
    assert r"A\xff\x9b\xc3" in str(report)
    assert r"A\xff\x9b\xc3" in report.to_html()
    assert r"A\\xff\\x9b\\xc3" in report.to_markdown()


@pytest.mark.parametrize("make", [lambda: onnxferry.inspect(EXAMPLE), onnxferry.coverage])
def test_every_format_survives_pickling(make):
    report = make()
    copy = pickle.loads(pickle.dumps(report))
    assert copy == report
    assert str(copy) == str(report)
    for method in ("to_json", "to_markdown", "to_html"):
        assert getattr(copy, method)() == getattr(report, method)()


def test_nodes_bear_their_layers_names(folder):
    report = onnxferry.export(EXAMPLE, folder / "shapes.onnx").report
    nodes = {node.name: node.op_type for node in onnx.load(report.file).graph.node}
    assert {name.split("/")[0] for name in nodes} <= {layer.name for layer in report.layers}
    assert {"conv0_fwd": "Conv", "logits_fwd": "Gemm", "scores": "Softmax"}.items() <= nodes.items()

    onnxferry.export(save_awkward(folder / "awkward"), folder / "awkward.onnx")
    nodes = onnx.load(folder / "awkward.onnx").graph.node
    assert [node.name for node in nodes] == list(AWKWARD_NAMES)


def test_a_layers_steps_are_named_after_it_and_repeated_names_are_numbered(folder):
    layers = Node("tanh", Node("rsqrt", Variable("x"), name="fwd"), name="fwd")
    onnxferry.export(save_model(folder / "net", [layers]), folder / "net.onnx")
    names = [node.name for node in onnx.load(folder / "net.onnx").graph.node]
    assert names == ["fwd/Sqrt", "fwd", "fwd_2"]


def slow_export(folder, *flags, terminal=True, columns=80, term="xterm"):
    """What an export writes to stderr. Pauses make it last, however fast the machine is."""
    reader, writer = pty.openpty() if terminal else os.pipe()
    if terminal:
        termios.tcsetwinsize(writer, (24, columns))
    symbol = save_towers(folder / "towers", towers=20, blocks=25)
    arguments = [BUILD / "cli" / "onnxferry", "export", symbol, "--input", "4096,8", *flags]
    streams = {"stdout": subprocess.PIPE, "stderr": writer}
    with subprocess.Popen(arguments, cwd=folder, env={"TERM": term}, **streams) as process:
        os.close(writer)
        for _ in range(10):
            assert process.poll() is None, "the export is too short to need a bar"
            process.send_signal(signal.SIGSTOP)
            time.sleep(0.1)
            process.send_signal(signal.SIGCONT)
            time.sleep(0.005)
        written = read_to_end(reader)
        assert process.wait() == 0
        assert_printable(process.stdout.read().decode())
    os.close(reader)
    return written.decode()


def read_to_end(descriptor):
    text = b""
    # A terminal whose other side has closed reports an error in place of its end.
    with contextlib.suppress(OSError):
        while chunk := os.read(descriptor, 1 << 16):
            text += chunk
    return text


def test_a_terminal_gets_a_bar_that_grows_and_is_erased(folder):
    written = slow_export(folder)
    percents = [int(each) for each in re.findall(r"\rchecking \[#*\.*\] (\d+)%", written)]
    assert percents == sorted(percents)
    assert percents[0] < percents[-1]
    assert written.endswith(ERASE)
    assert "\n" not in written


def test_the_bar_fits_a_narrow_terminal(folder):
    frames = slow_export(folder, columns=20).replace("\x1b[K", "").split("\r")
    assert max(map(len, frames)) == 19


def test_no_bar_in_a_pipe_on_a_dumb_terminal_or_when_quiet(folder):
    assert slow_export(folder, terminal=False) == ""
    assert slow_export(folder, term="dumb") == ""
    assert slow_export(folder, "--quiet") == ""
