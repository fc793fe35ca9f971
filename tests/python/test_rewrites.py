"""Each rewrite of the written graph: where it applies, and where it must not.

Every file passes the check, and ONNX Runtime's results are held against the source's.
"""

import numpy as np
import onnx
import pytest

import onnxferry
from onnxferry import Operator, ops
from support.mxnet_files import Node, Variable, params_bytes, save_model
from support.runtime import load_session, run_session

X = Variable("x")
IMAGE = ("N", 4, "H", "W")


class Net:
    """Gathers a graph's weights, and exports it."""

    def __init__(self, folder):
        self.folder = folder
        self.file = folder / "net.onnx"
        self.weights = {}
        self.random = np.random.default_rng(0)

    def weight(self, *shape, fill=None):
        name = f"w{len(self.weights)}"
        values = self.random.uniform(0.5, 1.5, shape) if fill is None else np.full(shape, fill)
        self.weights[name] = values.astype("float32")
        return Variable(name)

    def conv(self, x, weight=None, attrs=""):
        weight = weight or self.weight(6, 4, 3, 3)
        return Node("Convolution", f"kernel=(3,3) num_filter=6 no_bias=True {attrs}", x, weight)

    def statistics(self):
        return [self.weight(6) for _ in range(4)]

    def norm(self, x, statistics=None):
        return Node("BatchNorm", "fix_gamma=False", x, *(statistics or self.statistics()))

    def operators(self, *heads, shape=IMAGE, runtime=True, **options):
        symbol = save_model(self.folder / "net", list(heads), self.weights)
        if not self.weights:
            (self.folder / "net-0000.params").write_bytes(params_bytes({}))
        onnxferry.export(symbol, self.file, inputs={"x": shape}, runtime=runtime, **options)
        onnx.checker.check_model(self.file, full_check=True)
        return [node.op_type for node in onnx.load(self.file).graph.node]

    def run(self, x):
        return run_session(load_session(self.file), {"x": np.array(x, "float32")})[0]


@pytest.fixture
def net(tmp_path):
    return Net(tmp_path)


def plus(x, number):
    return Node("_plus_scalar", f"scalar={number}", x)


def times(x, number):
    return Node("_mul_scalar", f"scalar={number}", x)


def cut(x, axis, begin, end):
    return Node("slice_axis", f"axis={axis} begin={begin} end={end}", x)


def test_norm_scale_and_shift_fold_into_a_convolution(net):
    scaled = Node("broadcast_mul", net.norm(net.conv(X)), net.weight(1, 6, 1, 1))
    assert net.operators(plus(scaled, 2)) == ["Conv"]
    (layer,) = onnx.load(net.file).graph.node
    assert layer.input == ["x", "w0", f"{layer.name}_bias"]


@pytest.mark.parametrize("groups", [1, 2])
def test_norm_folds_into_a_deconvolution(net, groups):
    attrs = f"kernel=(3,3) stride=(2,2) num_filter=6 num_group={groups}"
    layer = Node("Deconvolution", attrs, X, net.weight(4, 6 // groups, 3, 3))
    assert net.operators(net.norm(layer)) == ["ConvTranspose"]


def test_norm_folds_into_a_dense_layer_and_a_plain_scale_does_not(net):
    layer = Node("FullyConnected", "num_hidden=6", X, net.weight(6, 4), net.weight(6))
    assert net.operators(times(net.norm(layer), 3), shape=("N", 4)) == ["Gemm", "Mul"]


def test_scale_along_another_axis_stays(net):
    scaled = Node("broadcast_mul", net.conv(X), net.weight(6))
    assert net.operators(scaled, shape=(1, 4, 8, 8)) == ["Conv", "Mul"]


def test_infinite_scale_stays(net):
    # ONNX Runtime folds it when it loads the file, and gets NaN.
    assert net.operators(times(net.conv(X), "inf"), runtime=False) == ["Conv", "Mul"]


def test_norm_that_divides_by_zero_stays(net):
    statistics = [*net.statistics()[:3], net.weight(6, fill=0)]
    y = Node("BatchNorm", "fix_gamma=False eps=0", net.conv(X), *statistics)
    assert net.operators(y, runtime=False) == ["Conv", "BatchNormalization"]


def test_layer_that_is_read_twice_keeps_its_norm(net):
    layer = net.conv(X)
    assert net.operators(layer, net.norm(layer)) == ["Conv", "BatchNormalization"]


@pytest.mark.parametrize(("alike", "norms"), [(True, 0), (False, 2)])
def test_shared_weight_is_stored_once(net, alike, norms):
    weight, statistics = net.weight(6, 4, 3, 3), net.statistics() if alike else None
    heads = [net.norm(net.conv(x, weight), statistics) for x in (X, Node("relu", X))]
    assert net.operators(*heads).count("BatchNormalization") == norms
    assert [len(stored.dims) for stored in onnx.load(net.file).graph.initializer].count(4) == 1


def test_equal_weights_are_stored_once(net):
    y = X
    for fill in (2, 3, 2):
        y = Node("broadcast_mul", y, net.weight(4, fill=fill))
    assert net.operators(y, shape=("N", 4)) == ["Mul"] * 3
    assert len(onnx.load(net.file).graph.initializer) == 2


@pytest.mark.parametrize(("fill", "expected"), [(0, ["Conv"]), (1, ["Pad", "Conv"])])
def test_padding_with_zeros_joins_a_convolution(net, fill, expected):
    padded = Node("Pad", f"mode=constant constant_value={fill} pad_width=(0,0,0,0,1,2,0,3)", X)
    assert net.operators(net.conv(padded, attrs="pad=(1,0) stride=(2,2)")) == expected


def test_neutral_arithmetic_goes(net):
    y = Node("_div_scalar", "scalar=1", plus(times(X, 1), 0))
    assert net.operators(Node("exp", y)) == ["Exp"]


@pytest.mark.parametrize("op", ["_plus_scalar", "_minus_scalar"])
def test_cast_rounds_though_onnx_runtime_drops_the_neutral_step_after_it(net, op):
    rounded = Node(op, "scalar=0", Node("Cast", "dtype=float32", X))
    net.operators(Node("Cast", "dtype=int8", rounded), shape="N:float64")
    (y,) = run_session(load_session(net.file), {"x": np.array([3 - 1e-10])})
    assert y.tolist() == [3]


def test_adding_zero_stays_before_a_division(net):
    y = Node("_rdiv_scalar", "scalar=1", times(plus(X, 0), 2))
    assert net.operators(y, shape=("N",)) == ["Add", "Mul", "Div"]


@pytest.mark.parametrize(("shape", "expected"), [((1, 1), []), ((1, 1, 1), ["Add"])])
def test_adding_a_zero_weight_goes_unless_it_adds_an_axis(net, shape, expected):
    y = Node("broadcast_add", X, net.weight(*shape, fill=0))
    assert net.operators(Node("exp", y), shape=("N", 4)) == [*expected, "Exp"]


@pytest.mark.parametrize(("fill", "inputs"), [("_zeros", 4), ("_ones", 7)])
def test_initial_state_of_zeros_is_left_out(net, fill, inputs):
    state = Node(fill, "shape=(2,0,3)")
    attrs = "mode=lstm num_layers=2 state_size=3"
    y = Node("RNN", attrs, X, net.weight(2 * 12 * (3 + 3 + 2)), state, state)
    assert ("Expand" in net.operators(y, shape=("T", "N", 3))) == (fill == "_ones")
    layers = [node for node in onnx.load(net.file).graph.node if node.op_type == "LSTM"]
    assert [len(layer.input) for layer in layers] == [inputs] * 2


def test_filled_tensor_is_left_to_broadcasting(net):
    y = Node("where", Node("_greater_scalar", "scalar=0", X), X, times(Node("ones_like", X), -1))
    assert net.operators(y) == ["Less", "Where"]


def test_broadcast_that_decides_the_shape_stays(net):
    wide = Node("broadcast_axis", "axis=1 size=3", X)
    assert net.operators(times(wide, 2), shape=("N", 1)) == ["Expand", "Mul"]


@pytest.mark.parametrize(
    ("shape", "expected"),
    [(("N", 4, 1, 1), ["Reshape"]), (("N", 4, 2, 1), ["Transpose", "Reshape"])],
)
def test_transpose_that_moves_nothing_joins_a_reshape(net, shape, expected):
    y = Node("Flatten", Node("transpose", "axes=(0,2,3,1)", X))
    assert net.operators(y, shape=shape) == expected


def test_axis_that_is_added_and_removed_goes(net):
    y = Node("squeeze", "axis=1", Node("expand_dims", "axis=1", X))
    assert net.operators(Node("exp", y)) == ["Exp"]


@pytest.mark.parametrize("opset", [17, 18])
@pytest.mark.parametrize(("axis", "after"), [(1, []), (2, ["Unsqueeze"])])
def test_reduction_keeps_the_axis_that_is_put_back(net, axis, after, opset):
    y = Node("expand_dims", f"axis={axis}", Node("mean", "axis=1", X))
    assert net.operators(y, opset=opset) == ["ReduceMean", *after]


@pytest.mark.parametrize(("axis", "joins"), [(1, 1), (0, 2)])
def test_joins_along_one_axis_merge(net, axis, joins):
    inner = Node("Concat", f"num_args=2 dim={axis}", X, Node("exp", X))
    other = Node("tile", "reps=(2,1)", X) if axis == 0 else X
    y = Node("Concat", "num_args=2 dim=1", other, inner)
    assert net.operators(y, shape=(2, 3)).count("Concat") == joins


@pytest.mark.parametrize(
    ("first", "second", "slices"),
    [
        ((1, 1, 4), (2, 2, 5), 1),
        ((2, 1, 6), (2, 2, 4), 1),
        ((2, 1, None), (2, 2, None), 1),
        ((2, 1, -1), (2, 1, None), 2),
    ],
)
def test_slices_merge(net, first, second, slices):
    y = cut(cut(X, *first), *second)
    assert net.operators(y, shape=("N", 4, "H")) == ["Slice"] * slices


def test_repeating_rows_and_columns_is_one_resize(net):
    y = Node("repeat", "axis=2 repeats=3", Node("repeat", "axis=3 repeats=2", X))
    assert net.operators(y) == ["Resize"]
    x = np.array([np.nan, np.inf, -1, 2] * 4).reshape(1, 4, 2, 2)
    np.testing.assert_array_equal(net.run(x), x.repeat(2, 3).repeat(3, 2))


def hard_sigmoid(x, offset=3):
    return Node("_div_scalar", "scalar=6", Node("clip", "a_min=0 a_max=6", plus(x, offset)))


@pytest.mark.parametrize(("opset", "expected"), [(13, ["HardSigmoid", "Mul"]), (17, ["HardSwish"])])
def test_hard_swish_is_recognised(net, opset, expected):
    y = Node("elemwise_mul", X, hard_sigmoid(X))
    assert net.operators(y, shape=("N",), opset=opset) == expected
    np.testing.assert_array_equal(net.run([np.nan, np.inf, -3, 3]), [np.nan, np.inf, 0, 3])


def test_hard_sigmoid_with_another_offset_stays(net):
    assert net.operators(hard_sigmoid(X, offset=2)) == ["Add", "Clip", "Div"]


def test_long_range_of_fixed_length_is_stored(net):
    y = Node("broadcast_add", X, Node("_contrib_arange_like", X))
    assert net.operators(y, shape=(5000,)) == ["Add"]


def reflected_convolution(x):
    pads, unused = ops.constant([0, 0, 1, 1] * 2, "int64"), ops.constant(0, "float32")
    padded = ops.node("Pad", x, pads, unused, mode="reflect")
    return ops.node("Conv", padded, ops.constant(np.eye(4)[..., None, None], "f"), pads=[0] * 4)


def repeated(x, axis):
    modes = {"nearest_mode": "floor", "coordinate_transformation_mode": "asymmetric"}
    return ops.node("Resize", x, None, ops.constant([2], "f"), axes=[axis], mode="nearest", **modes)


@pytest.mark.parametrize(
    ("translate", "reference"),
    [
        (lambda x: ops.node("Transpose", x).reshape(-1), lambda x: x.T.reshape(-1)),
        (lambda x: ops.node("Transpose", x).transpose(1, 0, 2, 3), lambda x: x.T.swapaxes(0, 1)),
        (reflected_convolution, lambda x: np.pad(x, [(0, 0)] * 2 + [(1, 1)] * 2, "reflect")),
        (lambda x: repeated(repeated(x, 2), 3), lambda x: x.repeat(2, 2).repeat(2, 3)),
    ],
)
def test_nodes_in_forms_that_only_users_write_keep_their_meaning(net, translate, reference):
    own = Operator("mine", translate, reference)
    net.operators(Node("mine", X), shape=(2, 4, 3, 5), operators=[own], opset=18)


def test_a_size_that_is_read_twice_is_worked_out_once(net):
    y = X
    for _ in range(60):
        halves = [
            Node("Pooling", f"pool_type=avg stride=(2,) {window}", y)
            for window in ("kernel=(2,)", "kernel=(3,) pad=(1,)")
        ]
        y = Node("Concat", "num_args=2 dim=2", *halves)
    positions = Node("_contrib_arange_like", "axis=2", y)
    assert net.operators(positions, shape=(1, 1, "T")).count("Div") == 2 * 60
