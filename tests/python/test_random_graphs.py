"""Random chains of operators: ONNX Runtime against our references."""

import numpy as np
import pytest

import onnxferry
from random_graphs.chains import Chain
from random_graphs.judge import AGREES, WRONG, judge
from support.mxnet_files import Node, Variable, save_model
from support.runtime import load_session, run_session

BATCH = 100


@pytest.mark.parametrize("first", range(0, 400, BATCH))
def test_random_graphs_agree(first, tmp_path):
    chains = [Chain(seed, tmp_path) for seed in range(first, first + BATCH)]
    verdicts = {chain: judge(chain, tmp_path) for chain in chains}

    wrong = [f"{why}\n{chain}" for chain, (verdict, why) in verdicts.items() if verdict == WRONG]
    assert not wrong, "\n".join(wrong)
    assert sum(verdict == AGREES for verdict, _ in verdicts.values()) >= 0.95 * BATCH


@pytest.mark.parametrize("vector_first", [False, True])
def test_a_transposed_matrix_meets_a_vector(tmp_path, vector_first):
    feeds = {"m": np.arange(9.0).reshape(3, 3), "v": np.array([1.0, 10, 100])}
    operands = [Node("_npi_transpose", "axes=(1,0)", Variable("m")), Variable("v")]
    product = Node("_npi_matmul", *operands[:: -1 if vector_first else 1])
    symbol = save_model(tmp_path / "net", [product], mxnet=2, numpy=True)
    written = onnxferry.export(symbol, tmp_path / "net.onnx", sample=feeds).path
    expected = feeds["v"] @ feeds["m"].T if vector_first else feeds["m"].T @ feeds["v"]
    np.testing.assert_array_equal(run_session(load_session(written), feeds)[0], expected)


def test_flattening_leaves_its_operand_as_it_is(tmp_path):
    """MXNet 2.0 gives these results until the block is hybridised."""
    x = np.arange(1, 7, dtype="float32").reshape(2, 3)
    lower = Node("_npi_tril", "k=0", Variable("x"))
    heads = [
        Node("_npi_insert_scalar", "int_ind=0 val=3", lower),
        Node("_npi_concatenate", "num_args=2 dim=None", lower, lower),
        Node("_npi_add", lower, lower),
    ]
    symbol = save_model(tmp_path / "net", heads, mxnet=2, numpy=True)
    written = onnxferry.export(symbol, tmp_path / "net.onnx", sample={"x": x}).path
    expected = np.insert(np.tril(x), 0, 3), np.append(np.tril(x), np.tril(x)), 2 * np.tril(x)
    for actual, wanted in zip(run_session(load_session(written), {"x": x}), expected, strict=True):
        np.testing.assert_array_equal(actual, wanted, strict=True)


@pytest.mark.parametrize(("batch", "slopes"), [(2, [0.5, 0.25]), (3, [[0.5], [0.25], [2]])])
def test_prelu_lies_along_the_batch_only_where_it_does_not_fit_the_channels(
    tmp_path, batch, slopes
):
    leak = Node("LeakyReLU", "act_type=prelu", Variable("x"), Node("abs", Variable("y")))
    symbol = save_model(tmp_path / "net", [leak])
    inputs = {"x": ("N", 2), "y": ("N",)}
    written = onnxferry.export(symbol, tmp_path / "net.onnx", inputs=inputs).path
    feeds = {"x": -np.ones((batch, 2), "float32"), "y": np.float32(slopes).ravel()}
    (actual,) = run_session(load_session(written), feeds)
    np.testing.assert_array_equal(actual, feeds["x"] * slopes)


@pytest.mark.parametrize(("left", "right"), [(2, 4), (4, 2), (4, 4)])
def test_einsum_broadcasts_a_derived_size_of_one(tmp_path, left, right):
    steps = Node("_npi_diff", "axis=1", Variable("a")), Node("_npi_diff", "axis=0", Variable("b"))
    product = Node("_npi_einsum", "subscripts=ij,jk->ik num_args=2", *steps)
    symbol = save_model(tmp_path / "net", [product], mxnet=2, numpy=True)
    inputs = {"a": (2, "L"), "b": ("R", 3)}
    written = onnxferry.export(symbol, tmp_path / "net.onnx", inputs=inputs).path
    a = np.arange(1, 2 * left + 1, dtype="float32").reshape(2, left) ** 2
    b = np.arange(1, 3 * right + 1, dtype="float32").reshape(right, 3) ** 2
    (actual,) = run_session(load_session(written), {"a": a, "b": b})
    np.testing.assert_array_equal(actual, np.einsum("ij,jk->ik", np.diff(a), np.diff(b, axis=0)))
