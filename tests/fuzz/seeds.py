"""Writes the fuzzers' first inputs, from our own test cases: `python -m fuzz.seeds FOLDER`."""

import hashlib
import io
import json
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import skl2onnx
from sklearn.base import clone

import onnxferry
from operators import estimator_cases, trial
from support.mxnet_env import ROOT
from support.mxnet_files import DTYPE_FLAGS, Variable, params_bytes

FILE_BREAK = b"\n-- next file --\n"
LARGEST_SEED = 16_000
VALUES_SHOWN = 6


def saved(save, *arrays, **named):
    file = io.BytesIO()
    save(file, *arrays, **named)
    return file.getvalue()


def array_seeds():
    for dtype in [*DTYPE_FLAGS, ">f8", "U3", "S2"]:
        matrix = np.arange(9).reshape(3, 3).astype(dtype)
        for array in matrix, matrix.T, matrix[0, 0], matrix[:0]:
            yield "arrays", saved(np.save, array)
        for save in np.savez, np.savez_compressed:
            yield "arrays", saved(save, first=matrix, second=matrix[0])
        if dtype in DTYPE_FLAGS:
            weights = {"dense": matrix, "rows": matrix}
            yield "params", saved(np.savez, **weights)
            yield "params", params_bytes(weights)
            yield "params", params_bytes(weights, numpy=True)
    for path in (ROOT / "tests/data/mxnet").iterdir():
        if path.suffix in (".params", ".npz"):
            yield "params", path.read_bytes()


def operator_text(one):
    """In the format of attributes_fuzzer.cc, or None for a case of several nodes."""
    node, _ = one.case.heads[0]
    if node.subgraphs or not all(isinstance(value, Variable) for value in node.inputs):
        return None
    modes = {"is_np_shape": one.case.numpy, "mxnet_version": 10901 * one.case.mxnet}
    lines = [node.op, *(f"{key}={value}" for key, value in (node.attrs | modes).items())]
    for array in map(one.arrays.get, node.inputs):
        values = array.astype(float).flat[:VALUES_SHOWN]
        sizes, values = (",".join(f"{x:.4g}" for x in row) for row in (array.shape, values))
        lines.append(f"{array.dtype} {sizes} {values}")
    return "\n".join(lines).replace("{dtype}", one.dtype).encode()


def declared_symbol(one, shapes):
    """The trial's symbol file, with the type and shape of each input in it."""
    graph = json.loads(one.symbol)
    unknown = -1 if one.case.numpy else 0
    for node in graph["nodes"]:
        if node["name"] in shapes and (dtype := one.feeds[node["name"]].dtype.name) in DTYPE_FLAGS:
            sizes = [unknown if isinstance(size, str) else size for size in shapes[node["name"]]]
            node["attrs"] |= {"__shape__": str(sizes), "__dtype__": str(DTYPE_FLAGS.index(dtype))}
    return json.dumps(graph, separators=(",", ":")).encode()


def operator_seeds(folder):
    symbol_file, params_file, onnx_file = (
        folder / name for name in ("a.json", "a.params", "a.onnx")
    )
    cases = [case for family in trial.FAMILIES for case in trial.load_cases(family)]
    for index, case in enumerate(cases):
        one = trial.Trial(case, case.dtypes[index % len(case.dtypes)])
        if text := operator_text(one):
            yield "attributes", text
        symbol = declared_symbol(one, one.symbolic_shapes() if index % 2 else one.fixed_shapes())
        params = params_bytes(one.weights, numpy=case.numpy)
        yield "symbol", symbol + FILE_BREAK + params
        symbol_file.write_bytes(symbol)
        params_file.write_bytes(params)
        try:
            onnxferry.export(symbol_file, onnx_file, params=params_file, check=False)
        except onnxferry.Error:
            continue
        source = [symbol, params] if index % 3 == 0 or case.subgraphs else []
        yield "onnx", FILE_BREAK.join([onnx_file.read_bytes(), *source])


def estimator_seeds(folder):
    """The first case of each class as we export it, and as skl2onnx does where it can."""
    cases = [c for family in estimator_cases.FAMILIES for c in estimator_cases.load_cases(family)]
    for case in {type(case.estimator): case for case in reversed(cases)}.values():
        x, y, sample, _ = case.draw(case.dtypes[0])
        try:
            estimator = clone(case.estimator).fit(x[:24], *([] if y is None else [y[:24]]))
            onnxferry.export(estimator, folder / "a.onnx", sample=sample, check=False)
            yield "onnx", (folder / "a.onnx").read_bytes()
            yield "onnx", skl2onnx.to_onnx(estimator, sample[:1]).SerializeToString()
        except Exception:  # Too few rows for this class, or no converter.
            continue


def main(corpora):
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as name:
        folder = Path(name)
        for seeds in array_seeds(), operator_seeds(folder), estimator_seeds(folder):
            for fuzzer, seed in seeds:
                if len(seed) <= LARGEST_SEED:
                    (corpora / fuzzer).mkdir(parents=True, exist_ok=True)
                    (corpora / fuzzer / hashlib.sha1(seed).hexdigest()).write_bytes(seed)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
