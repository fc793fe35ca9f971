"""The HTML pages, as a reader meets them in Chromium."""

import math
import re

import onnx
import pytest

import onnxferry
from support.browser import CHROMIUM, open_tab
from support.built import command
from support.example import EXAMPLE, copy_example
from support.mxnet_files import Node, Variable, save_model
from support.reports import AS_SHOWN, failed_report, save_awkward, save_towers

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="chromium is not installed")


@pytest.fixture(scope="module")
def shared_tab():
    with open_tab() as tab:
        yield tab


@pytest.fixture
def tab(shared_tab):
    yield shared_tab
    assert shared_tab.trouble() == []


def page_of(folder, *arguments, status=0):
    command(*arguments, "--report", "report.html", cwd=folder, status=status)
    return (folder / "report.html").read_text(encoding="utf-8")


def marks(tab, kind):
    """Where the plot has marks of that kind, in the window."""
    box = tab.box("#plot svg")
    (path,) = tab.each(f"#plot path.{kind}", "e.getAttribute('d')")
    pairs = re.findall(r"M(\S+) (\S+?)h", path)
    return [(box["x"] + float(x), box["y"] + float(y)) for x, y in pairs]


def ticks(tab):
    return tab.each("#plot .grid + text", "[e.textContent, Number(e.getAttribute('y'))]")


def height_of(tab, value):
    """Reads the axis as a person would, from its first two powers of ten."""
    heights = dict(ticks(tab))
    y = heights.pop("equal")
    if value:
        (a, at_a), (b, at_b), *_ = ((math.log10(float(label)), y) for label, y in heights.items())
        y = at_a + (math.log10(value) - a) / (b - a) * (at_b - at_a)
    return pytest.approx(tab.box("#plot svg")["y"] + y, abs=2)


def all_operators(tab):
    """Scrolls until the table stops growing."""
    scroll = "(e.scrollTop = e.scrollHeight, e.dispatchEvent(new Event('scroll')))"
    seen = None
    while seen != (seen := tab.texts("td.name")):
        tab.each(".table", scroll)
    return seen


def test_a_pass(tab, folder):
    report = onnxferry.export(EXAMPLE, folder / "shapes.onnx").report
    tab.open(report.to_html())
    assert tab.texts("h1") == ["The check passed"]
    assert [text.split(":")[0] for text in tab.texts("#values dd")] == ["data", "scores_output"]
    assert tab.texts("#layers td:nth-child(2)") == [layer.name for layer in report.layers]

    regions = report.check.regions
    assert any(region.error for region in regions)
    assert [y for _, y in marks(tab, "layer")] == [height_of(tab, each.error) for each in regions]
    allowed = [height_of(tab, each.tolerance) for each in regions + report.check.outputs]
    assert [y for _, y in marks(tab, "allowed")] == allowed
    assert marks(tab, "differs") == []

    tab.mouse("Moved", *marks(tab, "layer")[2])
    assert tab.texts(".tooltip div")[:2] == [regions[2].name, f"{regions[2].op}, layer"]
    tab.each("#plot input", "e.click()")
    shares = [each.error and each.error / each.tolerance for each in regions]
    assert [y for _, y in marks(tab, "layer")] == [height_of(tab, share) for share in shares]


def test_a_failure_among_3000_nodes(tab, folder):
    symbol = save_towers(folder / "towers", towers=40, blocks=25)
    report = failed_report(symbol, onnxferry.export(symbol, folder / "t.onnx", check=False).path)
    tab.open(report.to_html())
    culprit = "tower39_block24_dense"
    assert tab.texts("h1") == ["The check failed"]
    assert tab.texts("#mismatch strong") == tab.texts("#plot text.differs") == [culprit]
    assert tab.texts("#layers output") == ["3001 of 3001"]

    x, y = marks(tab, "differs")[0]
    tab.mouse("Moved", x - 3, y)
    assert tab.texts(".tooltip div")[0] == culprit
    everything = len(marks(tab, "layer"))
    assert everything > 2900
    tab.mouse("Pressed", x - 20, y)
    tab.mouse("Released", x + 2, y)
    assert 30 < len(marks(tab, "layer")) < 100
    tab.each("#plot button", "e.click()")
    assert len(marks(tab, "layer")) == everything

    tab.type("#comparisons [type=search]", "differs layer")
    assert tab.texts("#comparisons td.name") == [culprit]


def test_a_file_from_another_exporter_has_only_its_outputs(tab, folder):
    file = onnxferry.export(EXAMPLE, folder / "shapes.onnx").path
    model = onnx.load(file)
    del model.metadata_props[:]
    onnx.save(model, file)
    tab.open(failed_report(EXAMPLE, file).to_html())
    assert tab.texts("#mismatch strong") == ["scores_output"]
    assert "no layer can be named" in tab.texts("#mismatch")[0]
    assert (len(marks(tab, "differs")), marks(tab, "layer")) == (1, [])


def test_an_infinite_error_has_a_place_on_the_plot(tab, folder):
    symbol = save_model(folder / "net", [Node("tanh", Variable("x"))])
    model = onnx.load(onnxferry.export(symbol, folder / "net.onnx").path)
    model.graph.node[0].op_type = "Log"
    onnx.save(model, folder / "net.onnx")
    tab.open(page_of(folder, "check", symbol, "net.onnx", status=1))
    (top,) = (y for label, y in ticks(tab) if label == "∞")
    assert {y for _, y in marks(tab, "differs")} == {tab.box("#plot svg")["y"] + top}


def test_only_a_full_check_looks_like_a_pass(tab, folder):
    tab.open(page_of(folder, "export", EXAMPLE, "--no-check"))
    assert tab.texts(".doubtful h1") == ["Not checked"]
    never = Node("_greater_scalar", Variable("x"), "scalar=1e30", name="never")
    tab.open(page_of(folder, "export", save_model(folder / "net", [never])))
    assert tab.texts(".doubtful h1") == ["The check passed, with 1 node unproven"]
    assert "exercises never" in tab.texts("#trials")[0]


def test_what_was_dropped_is_listed(tab, folder):
    head = Node("SoftmaxOutput", Variable("x"), Variable("label"), name="head")
    loss = Node("MakeLoss", Node("elemwise_sub", head, Variable("target")), name="loss")
    report = onnxferry.inspect(save_model(folder / "net", [head, loss]))
    tab.open(report.to_html())
    assert report.notes
    assert tab.texts("#notes li") == list(report.notes)


def test_refusals(tab, folder):
    tab.open(page_of(folder, "export", copy_example(folder, scores={"op": "Mystery"}), status=3))
    assert tab.texts("h1") == ["Refused"]
    _, node, reason = tab.texts("#blockers td")
    assert 'node "scores"' in node
    assert "Mystery is not in MXNet" in reason
    tab.open(page_of(folder, "export", "absent", status=2))
    assert "absent" in tab.texts("#reason")[0]


@pytest.mark.parametrize(("op", "status"), [("tanh", 0), ("<b>Mystery", 3)])
def test_names_stay_text(tab, folder, op, status):
    symbol = save_awkward(folder / "<i>\udcff", op)
    tab.open(page_of(folder, "export", symbol.name, status=status))
    assert tab.evaluate("document.title").endswith(r": <i>\xff-symbol.json")
    assert tab.texts("#layers td:nth-child(2)") == AS_SHOWN
    if status == 0:
        for name, place in zip(AS_SHOWN, marks(tab, "layer"), strict=True):
            tab.mouse("Moved", *place)
            assert tab.texts(".tooltip div")[0] == name
    assert tab.each("script, img, b, i", "e.localName") == ["script"]


def test_light_and_dark_on_a_phone(tab):
    page = onnxferry.inspect(EXAMPLE).to_html()
    for scheme in ("light", "dark"):
        tab.open(page, scheme, width=400)
        paper, ink = (
            int(tab.each("body", f"getComputedStyle(e).{name}.match(/\\d+/)[0]")[0])
            for name in ("backgroundColor", "color")
        )
        assert (paper - ink if scheme == "light" else ink - paper) > 150
        assert tab.evaluate("document.documentElement.scrollWidth") <= 400


def test_coverage_can_be_searched(tab):
    tab.open(command("coverage", "--format", "html").stdout)
    frameworks = onnxferry.coverage().frameworks
    rows = [row for framework in frameworks.values() for row in framework.rows]
    assert all_operators(tab) == [row.op for row in rows]

    tab.type("[type=search]", "INT8 broadcast_mod")
    assert tab.texts("td.name") == ["broadcast_mod"]
    assert tab.texts("output") == [f"1 of {len(rows)}"]
    tab.type("[type=search]", "no such thing")
    assert tab.texts("td.name") == []

    tab.type("[type=search]", " ")
    choose = "(e.value = 'out of scope', e.dispatchEvent(new Event('input', {bubbles: true})))"
    tab.each("[aria-label=Status]", choose)
    assert all_operators(tab) == [r.op for r in rows if not (r.supported or r.for_inference)]
