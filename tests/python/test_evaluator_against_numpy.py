"""Compares the evaluator's general kernels with NumPy and SciPy.

ONNX's node cases are tiny. These sizes also reach the blocked, tiled and threaded code.
"""

import itertools

import numpy as np
import onnx
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from onnx import helper, numpy_helper
from scipy import special, stats

import onnxferry

SHAPE = (5, 37, 19, 131)


def normal(*shape):
    return np.random.default_rng(shape).standard_normal(shape).astype(np.float32)


def model_of(graph):
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 19)])


def untyped(names):
    return [helper.make_empty_tensor_value_info(name) for name in names]


@pytest.fixture
def evaluate(tmp_path):
    def evaluate_node(op, *arrays, outputs=1, **attributes):
        constants = [
            numpy_helper.from_array(np.asarray(array), f"x{i}") for i, array in enumerate(arrays)
        ]
        names = [f"y{i}" for i in range(outputs)]
        node = helper.make_node(op, [c.name for c in constants], names, **attributes)
        graph = helper.make_graph([node], op, [], untyped(names), constants)
        onnx.save(model_of(graph), tmp_path / "node.onnx")
        results = onnxferry.run(tmp_path / "node.onnx", {})
        return results["y0"] if outputs == 1 else [results[name] for name in names]

    return evaluate_node


@pytest.mark.parametrize(
    ("op", "exact"),
    [
        ("Exp", np.exp),
        ("Tanh", np.tanh),
        ("Sigmoid", special.expit),
        ("Erf", special.erf),
    ],
)
def test_fast_functions_are_within_four_units_in_the_last_place(evaluate, op, exact):
    bits = np.arange(0, 2**32, 4099).astype(np.uint32)
    x = np.append(bits.view(np.float32), np.float32([np.inf, -np.inf, 88.72, 88.73]))
    with np.errstate(all="ignore"):
        expected = exact(x.astype(np.float64)).astype(np.float32)
    actual = evaluate(op, x)
    ordinary = np.isfinite(expected) & (abs(expected) >= np.finfo(np.float32).tiny)
    np.testing.assert_array_max_ulp(actual[ordinary], expected[ordinary], 4)
    assert_allclose(actual[~ordinary], expected[~ordinary], 0, np.finfo(np.float32).tiny)


@pytest.mark.parametrize("dtype", [np.uint8, np.float16, np.float32, np.int64])
def test_every_transposition(evaluate, dtype):
    x = (abs(normal(*SHAPE)) * 40).astype(dtype)
    for order in itertools.permutations(range(4)):
        assert_array_equal(evaluate("Transpose", x, perm=order), x.transpose(order))


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.int64])
def test_products_of_every_block_width(evaluate, dtype):
    # Whole numbers, so that the order of a sum does not show. 85 is 64 + 16 + 4 + 1.
    for columns in (1, 3, 16, 63, 85, 170):
        a, b = ((4 * normal(*shape)).round().astype(dtype) for shape in [(5, 37), (37, columns)])
        assert_array_equal(evaluate("MatMul", a, b), a @ b)
        assert_array_equal(evaluate("Gemm", a.T.copy(), b, transA=1), a @ b)
        assert_array_equal(evaluate("Gemm", a, b.T.copy(), transB=1), a @ b)


def test_every_way_to_broadcast(evaluate):
    for kept in itertools.product([True, False], repeat=4):
        a = normal(*np.where(kept, SHAPE, 1))
        for b in [normal(*SHAPE), normal(*np.where(kept, 1, SHAPE))]:
            assert_array_equal(evaluate("Sub", a, b), a - b)
        assert_array_equal(evaluate("Where", a > 0, b, a), np.where(a > 0, b, a))


def test_reductions_over_every_set_of_axes(evaluate):
    x = normal(*SHAPE)
    x[1, 2, 3, 4] = np.nan
    for count in range(1, 5):
        for axes in itertools.combinations(range(4), count):
            assert_array_equal(evaluate("ReduceMax", x, axes, keepdims=0), x.max(axes))
            mean = x.mean(axes, np.float64, keepdims=True)
            assert_allclose(evaluate("ReduceMean", x, axes), mean, 2e-7)


@pytest.mark.parametrize("axis", range(4))
def test_operators_along_each_axis(evaluate, axis):
    x = np.round(normal(*SHAPE) * 3)  # With many ties.
    exact = x.astype(np.float64)
    assert_allclose(evaluate("Softmax", x, axis=axis), special.softmax(exact, axis), 1e-6)
    assert_array_equal(evaluate("ArgMax", x, axis=axis, keepdims=0), x.argmax(axis))
    assert_array_equal(evaluate("CumSum", x, axis), x.cumsum(axis))
    assert_array_equal(evaluate("Gather", x, [[4, -1, 0]], axis=axis), x.take([[4, -1, 0]], axis))
    assert_array_equal(evaluate("Concat", x, -x, axis=axis), np.concatenate([x, -x], axis))
    values, positions = evaluate("TopK", x, [4], axis=axis, outputs=2)
    assert_array_equal(positions, np.argsort(-x, axis, kind="stable").take(range(4), axis))
    assert_array_equal(values, np.take_along_axis(x, positions, axis))


def test_slices_with_steps(evaluate):
    x = normal(*SHAPE)
    sliced = evaluate("Slice", x, [-1, 2, 130], [-(2**63), 2**63 - 1, 3], [0, 1, 3], [-1, 2, -3])
    assert_array_equal(sliced, x[::-1, 2::2, :, 130:3:-3])


@pytest.mark.parametrize("mode", ["constant", "edge", "reflect", "wrap"])
def test_padding_wider_than_the_data(evaluate, mode):
    x = normal(3, 1, 4)
    expected = np.pad(x, [(7, 0), (2, 1), (1, 9)], mode)
    assert_array_equal(evaluate("Pad", x, [7, 2, 1, 0, 1, 9], mode=mode), expected)


def test_strings_move_like_numbers(evaluate):
    x = np.array([f"a long enough text, number {i % 50}" for i in range(6000)], object)
    x = x.reshape(60, 100)
    assert_array_equal(evaluate("Transpose", x), x.T)
    assert_array_equal(evaluate("Equal", x, x[:, :1]), x == x[:, :1])
    assert_array_equal(evaluate("Tile", x, [2, 3]), np.tile(x, [2, 3]))
    assert_array_equal(evaluate("Unique", x), np.unique(x))


def test_scan_follows_its_axes_and_directions(evaluate):
    add = helper.make_node("Add", ["total", "x"], ["next"])
    body = helper.make_graph([add], "sum", untyped(["total", "x"]), untyped(["next", "next"]))
    x = np.arange(12).reshape(3, 4)
    total, running = evaluate(
        "Scan",
        np.zeros(3, np.int64),
        x,
        outputs=2,
        body=body,
        num_scan_inputs=1,
        scan_input_axes=[1],
        scan_input_directions=[1],
        scan_output_axes=[-1],
        scan_output_directions=[1],
    )
    assert_array_equal(total, x.sum(1))
    assert_array_equal(running, x[:, ::-1].cumsum(1)[:, ::-1])


def test_random_operators_have_their_distributions(evaluate):
    count = 20_000
    uniform = evaluate("RandomUniform", shape=[count], low=2.0, high=5.0)
    assert stats.kstest(uniform, stats.uniform(2, 3).cdf).pvalue > 1e-3
    gaussian = evaluate("RandomNormalLike", uniform, mean=1.0, scale=3.0)
    assert stats.kstest(gaussian, stats.norm(1, 3).cdf).pvalue > 1e-3
    odds = np.array([0.2, 0.5, 0.3])
    classes = evaluate("Multinomial", np.log([odds]) + 7, sample_size=count)
    assert stats.chisquare(np.bincount(classes[0]), odds * count).pvalue > 1e-3
    successes = evaluate("Bernoulli", np.full(count, 0.2))
    assert stats.binomtest(int(successes.sum()), count, 0.2).pvalue > 1e-3
    dropped, kept = evaluate("Dropout", np.ones(count), 0.75, True, outputs=2)
    assert stats.binomtest(kept.sum(), count, 0.25).pvalue > 1e-3
    assert_array_equal(dropped, kept * 4)


def test_random_operators_depend_on_the_seed_alone(evaluate):
    first, again, other = (evaluate("RandomNormal", shape=[9], seed=s) for s in [1.0, 1.0, 2.0])
    assert_array_equal(first, again)
    assert not np.any(first == other)
