"""The check sizes its samples by the intermediates, and gives up at once on what cannot fit."""

import re
import subprocess
import sys

import numpy as np
import pytest

import onnxferry
from support.control_flow import cond
from support.mxnet_files import Node, Variable, save_model


def square(x):
    return Node("_npi_sum", Node("_npi_kron", x, x))


def square_in_a_branch(x):
    inner = Variable("inner")
    total = Node("_npi_sum", inner)
    return cond(total, [square(inner)], [total], {inner: x}, prefix="_npx")[0]


@pytest.fixture(params=[square, square_in_a_branch])
def export(request, folder):
    model = save_model(folder / "net", [request.param(Variable("x"))], mxnet=2, numpy=True)
    return lambda *shape, **options: onnxferry.export(
        model, folder / "net.onnx", inputs={"x": shape}, **options
    )


def test_samples_shrink_until_the_intermediates_are_modest(export):
    samples = export("N", 64, "H", "W").report.check.samples
    shapes = {tuple(map(int, re.findall(r"\d+", text.partition("[")[2]))) for text in samples}
    assert len(shapes) >= 2
    assert all(np.prod(shape) ** 2 * 4 < 2**28 for shape in shapes)


def test_no_sample_makes_a_size_of_an_extreme_value(folder):
    counts = Node("_npi_bincount", "has_weights=False", Variable("x"))
    model = save_model(folder / "net", [counts], mxnet=2, numpy=True)
    code = f"import onnxferry; onnxferry.convert({str(model)!r}, inputs={{'x': ((6,), 'int32')}})"
    report = "; print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    assert int(subprocess.check_output([sys.executable, "-c", code + report])) < 500_000  # KiB


@pytest.fixture
def export_wide(folder):
    """It holds 40 outputs at once, each of 4·n² bytes."""
    x = Variable("x")
    model = save_model(
        folder / "net", [Node("_npi_kron", x, x) for _ in range(40)], mxnet=2, numpy=True
    )
    return lambda size, **options: onnxferry.export(
        model, folder / "net.onnx", inputs={"x": (size,)}, **options
    )


def test_a_fixed_size_that_cannot_fit(export_wide):
    with pytest.raises(onnxferry.BadInputError, match=r"model needs about 1728\.0 GB.*--no-check"):
        export_wide(60_000)
    assert export_wide(60_000, check=False).path.exists()


def test_a_sample_that_cannot_fit(export_wide):
    with pytest.raises(onnxferry.BadInputError, match=r"your sample needs about 1728\.0 GB"):
        export_wide("N", sample={"x": np.zeros(60_000, "float32")})
