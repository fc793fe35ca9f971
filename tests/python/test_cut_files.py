"""A file that is cut at any offset is rejected by name, unless what it lost made no difference."""

import struct

import numpy as np
import pytest

import onnxferry
from support.archives import saved, tarred, write_files, zipped
from support.mxnet_files import Node, Variable, params_bytes, symbol_json

X = np.array([[1, 2, 3]], np.float32)
WEIGHTS = {"w": np.array([[1, 0, 2], [-1, 3, 0]], np.float32), "b": np.array([5, 7], np.float32)}
SYMBOL = symbol_json([Node("FullyConnected", *map(Variable, ["data", "w", "b"]), "num_hidden=2")])
CHECKPOINT = {"net-symbol.json": SYMBOL.encode(), "net-0000.params": params_bytes(WEIGHTS)}


def oldest_params():
    """As MXNet wrote them before its records had versions."""
    records = (
        struct.pack(f"<{x.ndim + 4}I", x.ndim, *x.shape, 1, 0, 0) + x.tobytes()
        for x in WEIGHTS.values()
    )
    names = (struct.pack("<Q", len(name)) + name.encode() for name in WEIGHTS)
    return b"".join([struct.pack("<QQQ", 0x112, 0, 2), *records, struct.pack("<Q", 2), *names])


def exported():
    return onnxferry.convert("net").onnx


# The file that is cut, what makes it, and the model and the sample to run.
FORMATS = {
    "symbol": ("net-symbol.json", SYMBOL.encode, "net", X),
    "oldest params": ("net-0000.params", oldest_params, "net", X),
    "params": ("net-0000.params", lambda: params_bytes(WEIGHTS), "net", X),
    "NumPy-mode params": ("net-0000.params", lambda: params_bytes(WEIGHTS, numpy=True), "net", X),
    "NPZ params": ("net-0000.params", lambda: saved(np.savez, **WEIGHTS), "net", X),
    "NPY": ("x.npy", lambda: saved(np.save, X), "net", "x.npy"),
    "NPZ": ("x.npz", lambda: saved(np.savez_compressed, data=X), "net", "x.npz"),
    "ONNX": ("net.onnx", exported, "net.onnx", X),
    "zip": ("net.zip", lambda: zipped(CHECKPOINT), "net.zip", X),
    "tar.gz": ("net.tar.gz", lambda: tarred(CHECKPOINT), "net.tar.gz", X),
}


@pytest.mark.parametrize(("name", "make", "model", "sample"), FORMATS.values(), ids=FORMATS)
def test_cut_at_every_offset(folder, monkeypatch, name, make, model, sample):
    monkeypatch.chdir(folder)
    write_files(folder, CHECKPOINT)
    whole = make()
    rejections = {}
    for size in range(len(whole) + 1):
        (folder / name).write_bytes(whole[:size])
        try:
            (result,) = onnxferry.run(model, sample).values()
        except onnxferry.BadInputError as error:
            rejections[size] = str(error)
        else:
            np.testing.assert_array_equal(result, X @ WEIGHTS["w"].T + WEIGHTS["b"], f"at {size}")
    assert len(whole) not in rejections
    assert {size: text for size, text in rejections.items() if name not in text} == {}
