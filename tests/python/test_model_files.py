"""Models in the forms that people have them: each exports with no flags, or gets its message."""

import json
import pickle
import re
import tarfile

import numpy as np
import onnx
import pytest

import onnxferry
from support.archives import saved, tarred, write_files, zipped
from support.capped import rejection
from support.mxnet_files import Node, Variable, params_bytes, symbol_json
from support.runtime import load_session, run_session

X = np.array([[1, 2, 3], [0, -1, 4]], np.float32)
WEIGHT = np.array([[1, 0, 2], [-1, 3, 0]], np.float32)
DENSE = Node("FullyConnected", Variable("data"), Variable("fc_weight"), "num_hidden=2 no_bias=1")
SYMBOL = symbol_json([Node("LinearRegressionOutput", DENSE, Variable("out_label"))]).encode()
PARAMS = params_bytes({"arg:fc_weight": WEIGHT})
OTHER_PARAMS = params_bytes({"arg:fc_weight": -WEIGHT})
CHECKPOINT = {"net-symbol.json": SYMBOL, "net-0000.params": PARAMS}
GLUON_WEIGHTS = params_bytes({"features.0.weight": WEIGHT})
LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 150\n"


@pytest.fixture
def export(tmp_path):
    """Writes the files, and exports what `model` names among them to out.onnx."""

    def write_and_export(files, model, **options):
        folder = tmp_path / "my modèles"
        folder.mkdir()
        write_files(folder, files)
        return onnxferry.export(folder / model, tmp_path / "out.onnx", **options)

    return write_and_export


def predict(folder, data=X):
    return run_session(load_session(folder / "out.onnx"), {"data": data})


def reversed_nodes(symbol):
    graph = json.loads(symbol)
    graph["nodes"].reverse()
    for edges in [graph["heads"], *(node["inputs"] for node in graph["nodes"])]:
        for edge in edges:
            edge[0] = len(graph["nodes"]) - 1 - edge[0]
    return json.dumps(graph)


MODELS = {
    "symbol file": (CHECKPOINT, "net-symbol.json"),
    "params file": (CHECKPOINT | {"net-0001.params": OTHER_PARAMS}, "net-0000.params"),
    "prefix": (CHECKPOINT, "net"),
    "folder": (CHECKPOINT, "."),
    "subfolder": ({f"run/1/{name}": file for name, file in CHECKPOINT.items()}, "."),
    "any names, by graph": (
        {"deploy.txt": SYMBOL, "weights.bin": PARAMS},
        "deploy.txt",
    ),
    "any names, by weights": (
        {"deploy.txt": SYMBOL, "weights.bin": PARAMS},
        "weights.bin",
    ),
    "beside another model": (
        CHECKPOINT | {"net_2-symbol.json": SYMBOL, "net_2-0005.params": OTHER_PARAMS},
        "net",
    ),
    "edited on Windows": (
        CHECKPOINT | {"net-symbol.json": b"\xef\xbb\xbf" + SYMBOL.replace(b", ", b",\r\n")},
        "net",
    ),
    "nodes out of order": (CHECKPOINT | {"net-symbol.json": reversed_nodes(SYMBOL)}, "net"),
    "NPZ weights": (
        CHECKPOINT | {"net-0000.params": saved(np.savez, fc_weight=WEIGHT)},
        "net",
    ),
    "NPZ weights, deflated and transposed": (
        CHECKPOINT | {"net-0000.params": saved(np.savez_compressed, fc_weight=WEIGHT.T.copy().T)},
        "net",
    ),
    "tar": ({"download": tarred(CHECKPOINT, "")}, "download"),
    "tar.xz": ({"download": tarred(CHECKPOINT, "xz")}, "download"),
    "archive in a folder": ({"output/model.tar.gz": tarred(CHECKPOINT)}, "."),
    "zip from a Mac": (
        {
            "net.zip": zipped(
                {f"réseau/{name}": file for name, file in CHECKPOINT.items()}
                | {"__MACOSX/réseau/._net-symbol.json": b"\0\5\26\7"}
            )
        },
        "net.zip",
    ),
    "Multi Model Server": (
        {"net.mar": zipped({"MAR-INF/MANIFEST.json": b'{"model": {}}'} | CHECKPOINT)},
        "net.mar",
    ),
    "Linear Learner": (
        {
            "model.tar.gz": tarred(
                {
                    "model_algo-1": zipped(
                        {"mx-mod-symbol.json": SYMBOL, "mx-mod-0000.params": PARAMS}
                    )
                }
            )
        },
        "model.tar.gz",
    ),
    "layout of Factorization Machines": (
        {"model_algo-1": zipped({"symbol.json": SYMBOL, "params": PARAMS, "meta.json": b"{}"})},
        "model_algo-1",
    ),
}


@pytest.mark.parametrize(("files", "model"), MODELS.values(), ids=MODELS)
def test_exports_with_no_flags(export, tmp_path, files, model):
    export(files, model)
    np.testing.assert_array_equal(predict(tmp_path), [X @ WEIGHT.T])


def test_takes_the_last_epoch_and_says_so(export, tmp_path):
    epochs = {"net-9999.params": OTHER_PARAMS, "net-10000.params": PARAMS}
    result = export({"net-symbol.json": SYMBOL} | epochs, "net")
    assert "net-10000.params, the last of 2 epochs" in " ".join(str(result.report).split())
    np.testing.assert_array_equal(predict(tmp_path), [X @ WEIGHT.T])


def test_takes_the_last_version_of_a_member(export, tmp_path):
    (tmp_path / "net.tar").write_bytes(tarred(CHECKPOINT | {"net-0000.params": OTHER_PARAMS}, ""))
    (tmp_path / "newer").write_bytes(PARAMS)
    with tarfile.open(tmp_path / "net.tar", "a") as archive:
        archive.add(tmp_path / "newer", "net-0000.params")
    export({"net.tar": (tmp_path / "net.tar").read_bytes()}, "net.tar")
    np.testing.assert_array_equal(predict(tmp_path), [X @ WEIGHT.T])


def test_mxnet_2_saves_an_empty_zip_for_a_model_without_weights(export, tmp_path):
    symbol = symbol_json([Node("negative", Variable("data"))], mxnet=2).encode()
    export({"net-symbol.json": symbol, "net-0000.params": zipped({})}, "net", sample={"data": X})
    np.testing.assert_array_equal(predict(tmp_path), [-X])


def test_a_subgraph_binds_its_variables_in_the_order_of_their_use(export, tmp_path):
    body = Node("elemwise_sub", Variable(), Variable())
    data = Variable("data")
    graph = json.loads(
        symbol_json([Node("_CachedOp", data, Node("abs", data), subgraphs=[[body]])])
    )
    (subgraph,) = graph["nodes"][-1]["subgraphs"]
    subgraph["nodes"][-1]["inputs"].reverse()
    export({"net-symbol.json": json.dumps(graph)}, "net", sample=X)
    np.testing.assert_array_equal(predict(tmp_path), [X - abs(X)])


def test_an_input_has_the_rank_of_the_mean_that_it_meets(export):
    symbol = symbol_json([Node("broadcast_sub", Variable("data"), Variable("mean"))])
    mean = params_bytes({"mean": np.ones((1, 3, 1, 1), np.float32)})
    (data,) = export({"net-symbol.json": symbol, "net-0000.params": mean}, "net").report.inputs
    assert len(data.shape) == 4


def test_the_first_of_several_sampled_inputs_names_the_batch(export):
    symbol = symbol_json([Node("elemwise_add", Variable("data0"), Variable("data1"))])
    result = export({"net-symbol.json": symbol}, "net", sample={"data0": X, "data1": X})
    assert [each.shape[0] for each in result.report.inputs] == ["N", "N"]


def test_members_are_never_extracted(export, tmp_path):
    export(
        {"net.tar": tarred({f"../{name}": file for name, file in CHECKPOINT.items()})},
        "net.tar",
    )
    assert {path.name for path in tmp_path.rglob("*.*")} == {"net.tar", "out.onnx"}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("model-shapes.json", [{"name": "data", "shape": [2, 3, 5, 7]}]),
        (
            "signature.json",
            {"inputs": [{"data_name": "data", "data_shape": [0, 3, 5, 7]}]},
        ),
    ],
)
def test_reads_shapes_and_labels_beside_the_graph(export, tmp_path, name, content):
    files = {
        "net-symbol.json": symbol_json([Node("relu", Variable("data"))]).encode(),
        name: json.dumps(content).encode(),
        "synset.txt": "cat \r\ncafé\rdog\n\n".encode(),
    }
    export({"model.tar.gz": tarred(files)}, "model.tar.gz")
    model = onnx.load(tmp_path / "out.onnx")
    assert len(model.graph.input[0].type.tensor_type.shape.dim) == 4
    assert {entry.key: entry.value for entry in model.metadata_props}["labels"] == "cat\ncafé\ndog"


MISTAKES = {
    "missing": ({}, "net", "net: No such file"),
    "empty folder": ({}, ".", "found no MXNet graph"),
    "no weights": ({"net-symbol.json": SYMBOL}, "net", "found no weights"),
    "another model's weights": (
        CHECKPOINT | {"new-symbol.json": SYMBOL},
        "new",
        "found no weights",
    ),
    "two models": (
        CHECKPOINT | {"new-symbol.json": SYMBOL},
        ".",
        "found 2 models.*net-.*new-",
    ),
    "two sets of weights": (
        {"graph.json": SYMBOL, "a.params": PARAMS, "b.params": OTHER_PARAMS},
        ".",
        "choose one with --params.*a.params.*b.params",
    ),
    "no graph": (
        {"net-0000.params": PARAMS},
        "net-0000.params",
        "weights with no graph",
    ),
    "save_parameters": (
        {"net.params": GLUON_WEIGHTS},
        "net.params",
        r"net\.export\(\)",
    ),
    "save_parameters beside a graph": (
        CHECKPOINT | {"net-0000.params": GLUON_WEIGHTS},
        "net",
        "features.0.weight.*fc_weight.*save_parameters",
    ),
    "k-means": (
        {"m.tar.gz": tarred({"model_algo-1": params_bytes({"": WEIGHT})[:-16] + bytes(8)})},
        "m.tar.gz",
        "k-means",
    ),
    "PCA": (
        {"m.tar.gz": tarred({"model_algo-1": params_bytes({"s": X[0], "v": X})})},
        "m.tar.gz",
        "PCA",
    ),
    "segmentation": (
        {"m.tar.gz": tarred({"model_algo-1": GLUON_WEIGHTS, "hyperparams.json": b"{}"})},
        "m.tar.gz",
        "semantic segmentation",
    ),
    "pickle": (
        {"m.tar.gz": tarred({"xgboost-model": pickle.dumps({})})},
        "m.tar.gz",
        "pickle",
    ),
    "TorchServe": (
        {"net.mar": zipped({"MAR-INF/MANIFEST.json": b'{"model": {"serializedFile": "a.pt"}}'})},
        "net.mar",
        "TorchServe",
    ),
    "LFS weights": (
        CHECKPOINT | {"net-0000.params": LFS_POINTER},
        "net",
        "params: .*Git LFS",
    ),
    "LFS graph": (
        CHECKPOINT | {"net-symbol.json": LFS_POINTER},
        ".",
        "json: .*Git LFS",
    ),
    "web page": (
        {"net.json": b"\n\n<!DOCTYPE html><html>"},
        "net.json",
        "saved web page",
    ),
    "cut weights": (
        CHECKPOINT | {"net-0000.params": PARAMS[:70]},
        "net",
        "params: .*cut short",
    ),
    "cut graph": (
        CHECKPOINT | {"net-symbol.json": SYMBOL[:70]},
        "net",
        "json: .*cut short",
    ),
    "cut archive": (
        {"m.tar.gz": tarred(CHECKPOINT)[:150]},
        "m.tar.gz",
        "gz: .*cut short",
    ),
}


@pytest.mark.parametrize(("files", "model", "message"), MISTAKES.values(), ids=MISTAKES)
def test_says_what_is_wrong(tmp_path, files, model, message):
    write_files(tmp_path, files)
    assert re.search(message, rejection("export", model, "-o", "out.onnx", cwd=tmp_path))
    assert not (tmp_path / "out.onnx").exists()
