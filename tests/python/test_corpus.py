"""Whole models against real MXNet. `models/catalogue.py` lists them."""

import subprocess
import sys

import onnx
import pytest

import onnxferry
from models.cache import built
from models.catalogue import (
    FROM_GLUON,
    FROM_GLUON_2,
    HALF_RESNET,
    QUANTIZED,
    REFUSED,
    WITH_REAL_WEIGHTS,
    WITH_SEEDED_WEIGHTS,
)
from models.comparison import difference, disagreement, vacuity
from models.layer_by_layer import run_layer_by_layer
from support.corpus import corpus_files
from support.mxnet_env import mxnet_python
from support.runtime import load_session, run_session

pytestmark = pytest.mark.corpus


def each(models):
    return pytest.mark.parametrize("model", models, ids=lambda model: model.name)


@pytest.fixture
def files(model, request):
    if model.source == "corpus":
        request.getfixturevalue("corpus")
    if not mxnet_python(model.mxnet).exists():
        pytest.skip("real MXNet is not set up; run scripts/mxnet-env")
    return built(model)


@pytest.fixture
def written(tmp_path):
    path = tmp_path / "model.onnx"
    yield path
    path.unlink(missing_ok=True)


def assert_matches_mxnet(model, files, written):
    onnx.checker.check_model(written, full_check=True)
    session = load_session(written, threads=0)
    for index in range(len(model.sizes)):
        sample, expected = files.load(index)
        assert vacuity(model, expected) is None
        assert difference(model, run_session(session, sample), expected) is None


@each(WITH_REAL_WEIGHTS)
def test_published_files_export_with_no_options(model, files, written):
    symbol, params = corpus_files(model.name)
    onnxferry.export(symbol, written, params=params)
    onnx.checker.check_model(written, full_check=True)
    assert {value.name for value in load_session(written).get_inputs()} == model.inputs.keys()


@each(WITH_REAL_WEIGHTS + FROM_GLUON + FROM_GLUON_2 + WITH_SEEDED_WEIGHTS)
def test_checked_export_matches_mxnet(model, files, written):
    onnxferry.export(files.symbol, written, params=files.params, inputs=model.symbolic_inputs())
    assert_matches_mxnet(model, files, written)


@each([HALF_RESNET])
def test_a_float16_model_keeps_its_size_and_matches_mxnet(model, files, written):
    onnxferry.export(files.symbol, written, params=files.params)
    assert written.stat().st_size < 1.01 * files.params.stat().st_size
    assert_matches_mxnet(model, files, written)
    # On the CPU, ONNX Runtime skips the roundings between layers. Our evaluator does not.
    sample, expected = files.load(0)
    assert difference(model, list(onnxferry.run(written, sample).values()), expected) is None


@each(QUANTIZED)
def test_a_quantised_model_matches_mxnet_layer_by_layer(model, files, written):
    onnxferry.export(files.symbol, written, params=files.params, inputs=model.symbolic_inputs())
    onnx.checker.check_model(written, full_check=True)
    assert written.stat().st_size < 0.5 * files.params.stat().st_size
    sample, expected = files.load(0)
    assert vacuity(model, expected) is None
    layers, outputs = run_layer_by_layer(files, written)
    assert [fault for layer in layers if (fault := layer.fault(model.tolerance))] == []
    assert difference(model, outputs, expected) is None
    assert disagreement(model, run_session(load_session(written), sample), expected) < 0.05


@pytest.mark.parametrize("opset", [13, 28])
@each(WITH_REAL_WEIGHTS + FROM_GLUON)
def test_other_opsets_match_mxnet(model, files, written, opset):
    inputs = model.symbolic_inputs()
    onnxferry.export(
        files.symbol, written, params=files.params, inputs=inputs, opset=opset, check=False
    )
    assert_matches_mxnet(model, files, written)


@pytest.mark.usefixtures("corpus")
@pytest.mark.parametrize("name", REFUSED)
def test_one_report_names_every_blocker(name):
    symbol, params = corpus_files(name)
    blockers = onnxferry.inspect(symbol, params=params).blockers
    reasons = " ".join(blocker.reason for blocker in blockers if blocker.unsupported)
    assert [word for word in REFUSED[name] if word not in reasons] == []


@pytest.mark.usefixtures("corpus")
def test_missing_weights_add_no_blockers_behind_the_real_ones():
    symbol, _ = corpus_files("vgg16-qat-custom")
    blockers = onnxferry.inspect(symbol).blockers
    assert len(blockers) == symbol.read_text().count('"op": "Custom"')
    assert all("Custom" in blocker.reason for blocker in blockers)


@pytest.mark.usefixtures("corpus")
def test_a_fork_is_refused_with_status_3(written):
    symbol, _ = corpus_files("bmxnet-mnist")
    command = [sys.executable, "-m", "onnxferry", "export", symbol, "-o", written]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 3
    assert [op for op in REFUSED["bmxnet-mnist"] if op not in result.stderr] == []
    assert not written.exists()


def test_every_corpus_model_is_listed(corpus):
    listed = {model.name for model in WITH_REAL_WEIGHTS + WITH_SEEDED_WEIGHTS + QUANTIZED}
    listed |= REFUSED.keys()
    assert {folder.name for folder in corpus.iterdir() if folder.is_dir()} == listed
