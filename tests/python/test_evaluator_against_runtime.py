"""Compares the evaluator's heavy operators with ONNX Runtime on seeded random geometry.

ONNX's node cases are tiny. These sizes also reach the tiled, threaded and depthwise code.
"""

import multiprocessing

import numpy as np
import onnx
import pytest
from onnx import helper

import onnxferry
from support.runtime import load_session, run_session

TRIALS = 40


class Draw:
    """Random arrays and attributes."""

    def __init__(self, seed):
        self.random = np.random.default_rng(seed)

    def number(self, least, most):
        return int(self.random.integers(least, most + 1))

    def numbers(self, least, most, count):
        return [self.number(least, most) for _ in range(count)]

    def choice(self, *options):
        return options[self.number(0, len(options) - 1)]

    def floats(self, *shape):
        return self.random.standard_normal(shape).astype(np.float32)

    def uniform(self, least, most, *shape):
        return self.random.uniform(least, most, shape).astype(np.float32)

    def integers(self, dtype, *shape):
        limits = np.iinfo(dtype)
        return self.random.integers(limits.min, limits.max, shape, dtype, endpoint=True)

    def window(self):
        """The sizes of an image, and the attributes of a window that fits it."""
        rank = self.choice(1, 2, 2, 3)
        kernel = self.numbers(1, 3, rank)
        return self.numbers(5, (900, 40, 9)[rank - 1], rank), {
            "kernel_shape": kernel,
            "strides": self.numbers(1, self.choice(1, 3), rank),
            "dilations": self.numbers(1, self.choice(1, 2), rank),
            "pads": [self.number(0, size - 1) for size in kernel * 2],
        }

    def convolution(self):
        """The shapes of an input and a weight, and the attributes."""
        image, window = self.window()
        groups, inputs, outputs = self.choice(
            (1, 3, 5), (1, 70, 130), (3, 8, 4), (19, 1, 1), (4, 1, 2)
        )
        return (
            (self.number(1, 2), groups * inputs, *image),
            (groups * outputs, inputs, *window["kernel_shape"]),
            window | {"group": groups},
        )


def conv(draw):
    x, weight, attributes = draw.convolution()
    return (
        "Conv",
        [draw.floats(*x), draw.floats(*weight), draw.floats(weight[0])],
        attributes,
    )


def conv_transpose(draw):
    (batch, channels, *image), weight, attributes = draw.convolution()
    extra = [draw.number(0, stride - 1) for stride in attributes["strides"]]
    inputs = [
        draw.floats(batch, weight[0], *image),
        draw.floats(*weight),
        draw.floats(channels),
    ]
    return "ConvTranspose", inputs, attributes | {"output_padding": extra}


# ONNX Runtime's products of uint8 with int8 saturate on some processors, so these use one sign.
def conv_integer(draw):
    x, weight, attributes = draw.convolution()
    return (
        "ConvInteger",
        [draw.integers(np.uint8, *s) for s in (x, weight, (), ())],
        attributes,
    )


def qlinear_conv(draw):
    x, weight, attributes = draw.convolution()
    inputs = []
    for shape, scales in (x, ()), (weight, weight[:1]):
        inputs += [draw.integers(np.uint8, *shape), draw.uniform(0.01, 0.02, *scales)]
        inputs += [np.array(draw.number(120, 135), np.uint8)]
    inputs += [draw.uniform(0.1, 0.3), draw.integers(np.uint8)]
    inputs += [draw.integers(np.int16, weight[0]).astype(np.int32)]
    return "QLinearConv", inputs, attributes


def product_shapes(draw):
    rows, depth, columns = draw.numbers(1, draw.choice(5, 300), 3)
    a = draw.choice((), (rows,), (3, rows), (2, 1, rows))
    b = draw.choice((depth,), (depth, columns), (3, depth, columns))
    return (*a, depth), b


def matmul(draw):
    dtype = draw.choice(np.float32, np.float64, np.int32, np.int64)
    return (
        "MatMul",
        [(draw.floats(*s) * 999).astype(dtype) for s in product_shapes(draw)],
        {},
    )


def matmul_integer(draw):
    # Values this far from their zero points give sums that float32 cannot hold.
    depth, columns = draw.number(200, 2000), draw.number(1, 200)
    a, b = draw.integers(np.uint8, 2, 9, depth), draw.integers(np.uint8, depth, columns)
    zero_points = [np.array(1, np.uint8), draw.integers(np.uint8, columns) // 64]
    return "MatMulInteger", [a | 192, b | 192, *zero_points], {}


def gemm(draw):
    rows, depth, columns = draw.numbers(1, draw.choice(5, 300), 3)
    flip_a, flip_b = draw.numbers(0, 1, 2)
    a, b = draw.floats(rows, depth), draw.floats(depth, columns)
    c = draw.floats(*draw.choice((), (columns,), (rows, 1)))
    attributes = {"transA": flip_a, "transB": flip_b, "alpha": 0.5, "beta": -2.0}
    return "Gemm", [a.T if flip_a else a, b.T if flip_b else b, c], attributes


def pooling(draw):
    image, window = draw.window()
    op, attributes = draw.choice(
        ("MaxPool", {}),
        ("MaxPool", {"outputs": 2, "storage_order": draw.number(0, 1)}),
        ("AveragePool", {"count_include_pad": draw.number(0, 1)}),
        ("LpPool", {"p": draw.number(1, 3)}),
    )
    return (
        op,
        [draw.floats(2, 5, *image)],
        window | attributes | {"ceil_mode": draw.number(0, 1)},
    )


def normalization(draw):
    x = draw.floats(2, 6, *draw.numbers(1, 70, 2)) + 1
    vectors = [draw.uniform(0.5, 2, 6) for _ in range(4)]
    return draw.choice(
        ("BatchNormalization", [x, *vectors], {}),
        ("InstanceNormalization", [x, *vectors[:2]], {}),
        ("GroupNormalization", [x, *vectors[:2]], {"num_groups": 3}),
        ("LayerNormalization", [x, x[0, 0], x[1, 1]], {"axis": 2, "outputs": 3}),
        ("LpNormalization", [x], {"axis": draw.number(0, 3), "p": draw.number(1, 2)}),
        ("LRN", [x], {"size": draw.choice(3, 5), "alpha": 0.3}),
        ("GlobalAveragePool", [x], {}),
        ("GlobalMaxPool", [x], {}),
    )


def resize(draw):
    x = draw.floats(2, 3, *draw.numbers(2, 30, 2))
    sizes = np.array([2, 3, *draw.numbers(1, 50, 2)])
    scales = np.array([1, 1, *draw.uniform(0.6, 3, 2)], np.float32)
    attributes = {
        "mode": draw.choice("nearest", "linear", "cubic"),
        "nearest_mode": draw.choice("floor", "ceil", "round_prefer_floor", "round_prefer_ceil"),
        "coordinate_transformation_mode": draw.choice(
            "half_pixel", "pytorch_half_pixel", "align_corners", "asymmetric"
        ),
    }
    return "Resize", [x, None, *draw.choice([scales], [None, sizes])], attributes


def recurrent(draw):
    op, gates, states, attributes = draw.choice(
        ("RNN", 1, 1, {}),
        ("GRU", 3, 1, {"linear_before_reset": draw.number(0, 1)}),
        ("LSTM", 4, 2, {"input_forget": draw.number(0, 1)}),
    )
    direction = draw.choice("forward", "reverse", "bidirectional")
    ways = 2 if direction == "bidirectional" else 1
    steps, batch, width, hidden = draw.numbers(1, 7, 4)
    inputs = [draw.floats(steps, batch, width)]
    inputs += [draw.floats(ways, gates * hidden, size) / 2 for size in (width, hidden)]
    inputs += [draw.floats(ways, 2 * gates * hidden)]
    inputs += [draw.choice(None, np.array(draw.numbers(0, steps, batch), np.int32))]
    inputs += [draw.floats(ways, batch, hidden) for _ in range(states)]
    if op == "LSTM":
        inputs += [draw.choice(None, draw.floats(ways, 3 * hidden))]
    attributes |= {"direction": direction, "hidden_size": hidden, "outputs": 1 + states}
    return op, inputs, attributes | draw.choice({}, {"clip": 0.8})


def non_max_suppression(draw):
    count = draw.number(1, 300)
    inputs = [draw.uniform(0, 1, 2, count, 4), draw.uniform(0, 1, 2, 3, count).round(1)]
    inputs += [
        np.array([draw.number(1, 50)]),
        draw.uniform(0, 1, 1),
        draw.uniform(0, 1, 1),
    ]
    return "NonMaxSuppression", inputs, {"center_point_box": draw.number(0, 1)}


def roi_align(draw):
    corners = np.sort(draw.uniform(-6, 30, 9, 2, 2), axis=1).reshape(9, 4)
    inputs = [draw.floats(2, 3, 11, 13), corners, np.array(draw.numbers(0, 1, 9))]
    attributes = {
        "mode": draw.choice("avg", "max"),
        "output_height": draw.number(1, 4),
        "output_width": draw.number(1, 4),
        "sampling_ratio": draw.number(0, 2),
        "spatial_scale": 0.5,
        "coordinate_transformation_mode": draw.choice("half_pixel", "output_half_pixel"),
    }
    return "RoiAlign", inputs, attributes


def grid_sample(draw):
    rank = draw.number(2, 3)
    x = draw.floats(2, 3, *draw.numbers(2, 9, rank))
    grid = draw.uniform(-2, 2, 2, *draw.numbers(1, 9, rank), rank)
    attributes = {
        "mode": draw.choice("nearest", "linear", "cubic" if rank == 2 else "linear"),
        "padding_mode": draw.choice("zeros", "border", "reflection"),
        "align_corners": draw.number(0, 1),
    }
    return "GridSample", [x, grid], attributes


def einsum(draw):
    sizes = dict(zip("abcd", draw.numbers(1, 6, 4), strict=True))
    terms = ["".join(draw.choice(*sizes) for _ in range(n)) for n in draw.numbers(1, 3, 3)]
    terms = terms[: draw.number(1, 3)]
    kept = draw.random.permutation(sorted(set("".join(terms))))[: draw.number(0, 3)]
    equation = ",".join(terms) + draw.choice("", "->" + "".join(kept))
    return (
        "Einsum",
        [draw.floats(*map(sizes.get, t)) for t in terms],
        {"equation": equation},
    )


def save_node(path, op, inputs, attributes):
    """Writes a model of one node, and returns its feeds."""
    names = ["" if array is None else f"x{i}" for i, array in enumerate(inputs)]
    feeds = {name: array for name, array in zip(names, inputs, strict=True) if name}
    outputs = [f"y{i}" for i in range(attributes.pop("outputs", 1))]
    graph = helper.make_graph(
        [helper.make_node(op, names, outputs, **attributes)],
        op,
        [
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
            for name, x in feeds.items()
        ],
        [helper.make_empty_tensor_value_info(name) for name in outputs],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 21)], ir_version=10)
    onnx.save(onnx.shape_inference.infer_shapes(model), path)
    return feeds


@pytest.mark.parametrize(
    "make_node",
    [
        conv,
        conv_transpose,
        conv_integer,
        qlinear_conv,
        matmul,
        matmul_integer,
        gemm,
        pooling,
        normalization,
        resize,
        recurrent,
        non_max_suppression,
        roi_align,
        grid_sample,
        einsum,
    ],
)
def test_agrees_with_onnx_runtime(make_node, tmp_path):
    for seed in range(TRIALS):
        path = tmp_path / f"{seed}.onnx"
        op, inputs, attributes = make_node(Draw(seed))
        feeds = save_node(path, op, inputs, attributes)
        ours = onnxferry.run(path, feeds).values()
        theirs = run_session(load_session(path), feeds)
        context = f"seed {seed}: {op} {attributes} on {[x.shape for x in feeds.values()]}"
        for actual, expected in zip(ours, theirs, strict=True):
            assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape), context
            # The order of a sum's terms moves it by a share of the largest sums.
            share = {"float32": 2e-5, "float64": 1e-13}.get(expected.dtype.name, 0)
            tolerance = share * np.abs(expected).max(initial=1)
            np.testing.assert_allclose(actual, expected, 0, tolerance, err_msg=context)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_threaded_kernels_work_after_a_fork(tmp_path):
    path = tmp_path / "product.onnx"
    feeds = save_node(path, "MatMul", [Draw(0).floats(400, 400)] * 2, {})
    in_parent = onnxferry.run(path, feeds)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        in_child = pool.apply_async(onnxferry.run, (path, feeds)).get(timeout=60)
    np.testing.assert_array_equal(in_child["y0"], in_parent["y0"])
