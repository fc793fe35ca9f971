"""Translators that users write in Python."""

import runpy
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import joblib
import numpy as np
import onnx
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin

import onnxferry
from onnxferry import Operator, ops
from support.built import command, execute, script
from support.corpus import corpus_files
from support.estimators import assert_exports
from support.mxnet_env import ROOT
from support.mxnet_files import Node, Variable, save_model
from support.runtime import load_session, run_session

EXAMPLES = ROOT / "examples" / "operators"
X = np.random.default_rng(0).uniform(1, 2, (3, 4, 5)).astype(np.float32)
ROW = np.arange(5.0)
HALF = np.float32(0.5)


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def export(tmp_path):
    def with_operator(translate, reference, *attrs, op="Custom", **options):
        own = ["op_type=softmax"] if op == "Custom" else []
        head = Node("softmax", Node(op, Variable("x"), *own, *attrs, name="mine"))
        name = "softmax" if own else op
        return onnxferry.export(
            save_model(tmp_path / "net", [head]),
            inputs={"x": ("N", "T", 5)},
            operators=[Operator(name, translate, reference)],
            **options,
        )

    return with_operator


FORMULAS = [
    lambda x, lib: (2 - x) * ROW.astype("f") / 3 + 1 / x - (-x) ** 2 + 2**x,
    lambda x, lib: lib.where(((x > 1.2) & (x <= 1.8)) | ~(x != 1), abs(x), 0),
    lambda x, lib: lib.clip(
        lib.exp(lib.sin(x)), lib.tanh(x), lib.sqrt(lib.log(x) + lib.cos(x) + 5)
    ),
    lambda x, lib: x.sum(-1, keepdims=True) + x.max((0, 1)) - x.min() * x.mean(0),
    lambda x, lib: x[..., 1:4:2][:, None, -1] + x[0, 0, 0],
    lambda x, lib: x.reshape(x.shape[0] * x.shape[1], 5).transpose() @ x.reshape(-1, 5),
    lambda x, lib: lib.concatenate([x, lib.full(x.shape, 2, "float32")], 1),
    lambda x, lib: lib.broadcast_to(lib.arange(x.shape[1], dtype=x.dtype)[:, None], x.shape) * x,
    lambda x, lib: lib.take(x, [4, 0], 2).astype(np.int32).astype(np.float32) + x[:, :, :1],
    lambda x, lib: np.ones((2, 5), "f") @ x.transpose((1, 0, 2)).reshape((-1, 5)).T.sum(()),
    lambda x, lib: lib.concatenate([x[..., -9::-1], x[..., 3:0:-2], x[..., -2:-9:-1]], 2),
    lambda x, lib: lib.where(True & (x > 1.5), lib.clip(x, None, 1.7), lib.clip(x, 1.2, None)),
]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("formula", FORMULAS)
def test_values_compute_as_arrays_do(export, formula):
    export(lambda x: formula(x, ops), lambda x: formula(x, np), outputs="mine")
    (actual,) = run_session(load_session("net.onnx"), {"x": X})
    np.testing.assert_allclose(actual, formula(X, np), 1e-5, 1e-5, strict=True)


def test_a_custom_operator_leaves_its_namesake_alone(export):
    export(lambda x: ops.node("LeakyRelu", x, alpha=HALF), lambda x: np.maximum(x, x * HALF))
    assert [node.op_type for node in onnx.load("net.onnx").graph.node] == ["LeakyRelu", "Softmax"]


def test_a_forks_operator_gets_its_attributes(export):
    def scale(x, by, mode):
        assert (by, mode) == ((2, 1.5), "fast")
        return x * by[1]

    export(scale, scale, "by=(2, 1.5) mode=fast", op="QScale")


def test_the_check_covers_it(export):
    with pytest.raises(onnxferry.CheckFailedError, match='first at node "mine"'):
        export(lambda x: x * 2, lambda x: x * 3)


def test_it_needs_a_reference_unless_unchecked(export):
    with pytest.raises(onnxferry.UnsupportedError, match="reference"):
        export(lambda x: x * 2, None)
    export(lambda x: x * 2, None, check=False)


def test_an_attribute_is_never_ignored(export):
    with pytest.raises(onnxferry.UnsupportedError, match="unexpected keyword argument 'bits'"):
        export(lambda x: x, lambda x: x, "bits=2")


@pytest.mark.parametrize(
    ("translate", "message"),
    [
        (lambda x: 1 / 0, r"ZeroDivisionError.*test_custom_operators.py:\d+"),
        (lambda x: None, "must return a Value"),
        (lambda x: x if x > 0 else -x, r"choose with where\(\)"),
        (lambda x: x + x.astype("int32"), "int32"),
        (lambda x: x.astype("int32") * HALF, "int32 cannot hold 0.5"),
        (lambda x: x.astype("int32").mean(), "mean takes floats"),
        (lambda x: (x > 0).sum(), "sum takes numbers"),
        (lambda x: x + None, "None is no number"),
        (lambda x: x[:, [0, 1], [1, 2]], r"use take\(\)"),
        (lambda x: x[..., 5], "index 5 is out of range"),
        (lambda x: ops.node("Add", x, 2), "must be a Value"),
    ],
)
def test_a_mistake_names_the_node(export, translate, message):
    with pytest.raises(onnxferry.BadInputError, match=f'(?s)node "mine".*{message}'):
        export(translate, lambda x: x)


def test_a_value_does_not_outlive_its_call(export):
    kept = []
    export(lambda x: kept.append(x) or x, lambda x: x)
    with pytest.raises(onnxferry.BadInputError, match="only in the call that made it"):
        kept[0] + 1


@pytest.mark.parametrize("stop", [KeyboardInterrupt(), SystemExit(3)])
@pytest.mark.parametrize("role", ["translate", "reference"])
def test_a_wish_to_stop_reaches_the_calling_thread(export, stop, role):
    def stopping(x):
        raise stop

    with ThreadPoolExecutor() as pool:
        future = pool.submit(export, **{"translate": abs, "reference": abs, role: stopping})
    assert future.exception() is stop
    assert not Path("net.onnx").exists()


def test_an_unknown_agreement():
    with pytest.raises(onnxferry.BadInputError, match="not 'close'"):
        Operator("mine", abs, abs, "close")


def test_a_file_of_operators_imports_its_neighbours(tmp_path):
    (folder := tmp_path / "mine").mkdir()
    (folder / "formulas.py").write_text("def twice(x): return x * 2")
    (folder / "listed.py").write_text(
        "import formulas, onnxferry\n"
        "ALL = (onnxferry.Operator('Twice', formulas.twice, formulas.twice),)"
    )
    model = save_model(tmp_path / "net", [Node("Twice", Variable("x"))])
    assert "passed" in script("export", model, "--operators", folder / "listed.py").stdout


def test_the_attention_example(tmp_path):
    scores, lengths = Variable("scores"), Variable("lengths")
    future = Node("Custom", "op_type=auto_regressive_bias length=4")
    padding = Node("Custom", lengths, "op_type=variable_length_bias max_length=4")
    positions = Node("Custom", "op_type=positional_encodings length=4 depth=4")
    for term in future, Node("expand_dims", padding, "axis=1"), positions:
        scores = Node("broadcast_add", scores, term)
    model = save_model(tmp_path / "net", [Node("softmax", scores)])
    arguments = ["export", model, "--input", "scores=N,4,4", "--input", "lengths=N"]
    arguments += ["--operators", EXAMPLES / "attention.py"]
    assert "python -m onnxferry" in command(*arguments, status=2).stderr
    assert "passed" in script(*arguments).stdout
    arrays = {"scores": np.zeros((1, 4, 4), "f"), "lengths": np.float32([3])}
    (weights,) = run_session(load_session("net.onnx"), arrays)
    assert (weights[0] > 0).sum(axis=1).tolist() == [1, 2, 3, 3]


@pytest.mark.corpus
@pytest.mark.usefixtures("corpus")
def test_the_attention_example_unblocks_a_translation_model():
    operators = runpy.run_path(EXAMPLES / "attention.py")["OPERATORS"]
    symbol, _ = corpus_files("sockeye-parabank")
    assert onnxferry.inspect(symbol, operators=operators).blockers == ()


def test_the_transformer_example():
    assert "passed" in execute(sys.executable, EXAMPLES / "winsorizer.py", "wine.onnx").stdout
    assert [output.name for output in load_session("wine.onnx").get_outputs()][0] == "predict"


class Above(ClassifierMixin, BaseEstimator):
    def fit(self, x, y=None):
        self.level_ = float(x.mean())
        return self

    def decision_function(self, x):
        return x[:, 0] - self.level_

    def predict(self, x):
        return self.decision_function(x) > 0


def translate_above(fitted, x, method):
    margin = x[:, 0] - fitted.level_
    return margin > 0 if method == "predict" else margin


def test_an_estimator_with_several_methods():
    fitted, operators = Above().fit(X[0]), [Operator(Above, translate_above)]
    assert_exports(fitted, "above.onnx", X[0], X[1], operators=operators)
    with pytest.raises(onnxferry.CheckFailedError):
        wrong = Operator(Above, lambda fitted, x, method: translate_above(fitted, -x, method))
        onnxferry.export(fitted, "above.onnx", sample=X[0], operators=[wrong])


def test_the_command_takes_a_pickle_of_the_users_class(tmp_path, monkeypatch):
    (tmp_path / "winsorizer.py").write_text((EXAMPLES / "winsorizer.py").read_text())
    monkeypatch.syspath_prepend(tmp_path)
    joblib.dump(__import__("winsorizer").Winsorizer().fit(X[0].astype(float)), "own.joblib")
    np.save("rows.npy", X[1].astype(float))
    arguments = ["export", "own.joblib", "--sample", "rows.npy", "--operators", "winsorizer.py"]
    assert "passed" in script(*arguments).stdout
