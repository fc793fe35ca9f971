"""The programs: each is the text of an expression over `np`, `npx`, one layer and `INPUTS`."""

import ast
from dataclasses import dataclass

from models.model import Feed, normal

INPUTS = {
    "x": normal(3, 4),
    "y": normal(3, 4),
    "positive": Feed((3, 4), 0.1, 0.9),
    "square": normal(3, 3),
    "vector": normal(4),
    "scalar": normal(),
    "empty": normal(0, 4),
    "cube": normal(2, 3, 4),
    "image": normal(2, 4, 6, 6),
    "clip": normal(1, 8, 4, 4, 4),
    "photo": Feed((6, 8, 3), 0, 256, whole=True, dtype="uint8"),
    "boxes": Feed((1, 5, 6), 0, 1),
    "doubles": Feed((4,), dtype="float64"),
    "i": Feed((3, 4), 1, 9, whole=True, dtype="int32"),
    "j": Feed((3, 4), 1, 4, whole=True, dtype="int64"),
    "ids": Feed((3,), 0, 3, whole=True, dtype="int64"),
    "lengths": Feed((3,), 1, 3, whole=True, dtype="int32"),
    "mask": Feed((3, 4), 0, 2, whole=True, dtype="bool"),
}


@dataclass(frozen=True)
class Program:
    expression: str
    # What makes the block that the expression calls `layer`.
    layer: str = "nn.Identity()"
    # A part of the message with which the export is refused.
    refused: str | None = None

    def __str__(self):
        return self.expression.replace("layer(", f"{self.layer}(")

    @property
    def inputs(self):
        nodes = ast.walk(ast.parse(self.expression))
        used = {node.id for node in nodes if isinstance(node, ast.Name)}
        return {name: feed for name, feed in INPUTS.items() if name in used}


def _each(template, names):
    """One program with an output for each name."""
    return Program(", ".join(template.format(name) for name in names.split()))


def _each_with(argument_lists, groups):
    """A program for each group of `np` functions, with each list of arguments."""
    return [
        _each(f"np.{{}}({arguments})", names) for arguments in argument_lists for names in groups
    ]


def _expressions(text, **fields):
    return [Program(line.strip(), **fields) for line in text.strip().splitlines()]


def _layers(arguments, text):
    return [Program(f"layer({arguments})", line.strip()) for line in text.strip().splitlines()]


_ELEMENTWISE = [
    _each("np.{}(x)", "sin cos tan sinh cosh tanh arctan arcsinh exp expm1 cbrt abs fabs square"),
    _each("np.{}(x)", "sign rint fix ceil floor trunc negative degrees radians rad2deg deg2rad"),
    _each("np.{}(positive)", "log log2 log10 log1p sqrt reciprocal arcsin arccos arctanh"),
    _each("np.{}(x)", "isnan isinf isposinf isneginf isfinite logical_not nan_to_num copy"),
    _each("npx.{}(x)", "relu sigmoid softsign erf round_ste sign_ste stop_gradient"),
    _each("npx.{}(positive)", "erfinv gamma gammaln digamma"),
    *_each_with(
        ("x, y", "x, 0.75", "0.75, x", "i, 3", "i, 1.5"),
        (
            "add subtract multiply divide",
            "mod floor_divide",
            "maximum minimum",
            "equal not_equal less less_equal greater greater_equal",
        ),
    ),
    *_each_with(
        ("positive, y", "2, x"),
        (
            "power",
            "fmod fmax fmin",
            "arctan2 hypot copysign logaddexp ldexp",
            "logical_and logical_or logical_xor",
        ),
    ),
    *_each_with(
        ("j, j", "2, i"),
        (
            "lcm gcd",
            "bitwise_and bitwise_or bitwise_xor",
            "bitwise_left_shift bitwise_right_shift",
        ),
    ),
    *_expressions("""
        i + j, i * j, x - i, x / i, i < j, x >= i, x % i, i // j
        positive**2, positive**0.3, np.fmod(x, 0.3), np.arctan2(x, 2), np.ldexp(x, 2)
        ~i, ~mask, mask & (x > 0), mask | (x < 0), mask ^ (y > 0)
        x * mask, mask + 1, mask * 0.5
        x / 3 + 1e-9, x * 0.123456789
        np.around(x, 1), np.round(x)
        np.clip(x, -1, 0.5), np.clip(x, None, 1), x.clip(0)
        np.nan_to_num(x / 0, nan=1.0, posinf=2.0, neginf=-3.0)
        np.where(mask, x, y), np.where(mask, 2, y), np.where(x > 0, x, 0.5), np.where(mask, 1, 2)
        x.astype("int32"), x.astype("float16"), i.astype("bool"), mask.astype("float32")
        npx.cast(x, dtype="float64")
        npx.smooth_l1(x, scalar=2), npx.add_n(x, y, x)
        npx.broadcast_greater(x, vector)
        np.polyval(vector, x)
    """),
]

_REDUCTIONS = [
    *_each_with(
        ("x", "cube, axis=1", "cube, axis=(0, 2), keepdims=True"),
        ("sum prod mean", "max min amax amin", "std var", "all any", "median"),
    ),
    *_expressions("""
        x.sum(), x.mean(0), x.max(1), x.min(), x.std(ddof=1), x.var(1, ddof=1)
        np.sum(i), np.sum(mask), np.mean(i), np.sum(x, dtype="float64")
        np.argmax(x), np.argmin(x, 1), x.argmax(0)
        np.cumsum(x), np.cumsum(x, 1), np.cumsum(i, 0)
        np.average(x), np.average(x, 1, weights=positive)
        np.average(x, 0, weights=positive, returned=True)
        np.trace(x), np.trace(cube, 1, 1, 2)
        np.sort(x), np.sort(x, 0), np.argsort(x), np.argsort(x, None)
        np.sort(x, descending=True), np.argsort(x, 0, descending=True)
        npx.topk(x, k=2), npx.topk(x, k=2, axis=0, ret_typ="both", dtype="int32")
        npx.norm(x, ord=2, axis=1)
        np.percentile(x, 30), np.quantile(x, 0.4, axis=1, interpolation="lower")
        np.percentile(x, positive[0] * 100, axis=0, keepdims=True)
        np.diff(x), np.diff(x, 2, 0)
        np.ediff1d(x), np.ediff1d(x, to_end=2.5, to_begin=vector)
        np.unique(i)
        np.unique(i, True, True, True)
        np.bincount(ids), np.bincount(ids, square[0], minlength=5)
        np.interp(doubles, np.sort(doubles * 2), doubles + 1, left=-1.5)
        np.linalg.norm(x), np.linalg.norm(x, axis=1), np.linalg.norm(vector, 1)
        np.linalg.inv(square), np.linalg.solve(square, x)
        np.linalg.det(square), np.linalg.slogdet(square)
        np.dot(square, x), np.dot(x, vector), square @ x, np.matmul(cube, x.T)
        np.vdot(x, y), np.inner(x, y), np.outer(vector, x)
        np.tensordot(cube, x), np.tensordot(cube, x, ((1,), (0,)))
        np.einsum("ij,kj->ik", x, y), np.einsum("...j,j", cube, vector)
        np.einsum("ij,jk,lk->il", square, x, y, optimize=True)
        np.kron(square, x), np.cross(square, square.T)
        npx.batch_dot(cube, cube, transpose_b=True)
    """),
]

_CREATION = _expressions("""
    x + np.zeros((3, 4)), i * np.ones(4, dtype="int32")
    x + np.full((3, 1), 2.5), j + np.full(4, 7, dtype="int64")
    np.zeros_like(x), np.ones_like(i), np.full_like(x, 2.5), np.zeros_like(x, dtype="int8")
    x + np.arange(4), i + np.arange(9, 1, -2, dtype="int32"), x + np.arange(0.5, 2.5, 0.5)
    x + np.linspace(0, 1, 4), x + np.linspace(0.5, 2, 4, endpoint=False)
    x + np.logspace(0, 1, 4, base=2.0)
    x + np.eye(3, 4, 1), square + np.eye(3), square + np.identity(3)
    x + np.tri(3, 4, -1)
    x + np.hanning(4), x + np.hamming(4), x + np.blackman(4)
    j + np.indices((3, 4), dtype="int64")
    ids + np.tril_indices(2)[0]
    np.diag_indices_from(square)
    npx.arange_like(x, axis=1), npx.arange_like(x, start=1, step=0.5)
    npx.one_hot(ids, 4), npx.one_hot(ids, 3, 2.5, -1.0, "float64")
    npx.shape_array(cube)
    scalar + 1, scalar * x, np.expand_dims(scalar, 0), np.sum(scalar), np.stack([scalar, scalar])
    empty + 1, np.concatenate([empty, x]), np.sum(empty, 0), empty.T
""")

_MOVEMENT = _expressions("""
    x.reshape(2, -1), np.reshape(cube, (4, 6)), np.ravel(x), x.flatten()
    npx.reshape(cube, (-2, -5)), npx.reshape(cube, (-4, 2, -1, -6), reverse=True)
    npx.reshape_like(x, y.T), npx.batch_flatten(cube)
    x.T, np.transpose(cube, (1, 0, 2)), np.swapaxes(cube, 0, 2)
    np.moveaxis(cube, 0, -1), np.moveaxis(cube, (0, 1), (2, 0)), np.rollaxis(cube, 2)
    np.expand_dims(x, -1), np.squeeze(np.expand_dims(x, 1), 1), np.squeeze(boxes)
    np.atleast_1d(scalar), np.atleast_2d(vector), np.atleast_3d(x, vector)
    np.broadcast_to(vector, (2, 4)), npx.broadcast_like(vector.reshape(1, 4), x)
    np.concatenate([x, y]), np.concatenate([x, y], -1)
    np.concatenate([x, vector], None)
    np.append(x, y, 0)
    np.append(x, vector)
    np.stack([x, y], 1), np.vstack([x, vector]), np.hstack([x, y])
    np.dstack([x, y])
    np.column_stack([ids, j])
    np.split(x, 2, 1), np.split(x, [1, 2]), np.array_split(x, 3, 1)
    np.hsplit(x, 2), np.hsplit(x, [1]), np.vsplit(x, 3)
    np.dsplit(cube, 2), np.dsplit(cube, [1])
    npx.slice_channel(x, num_outputs=2, axis=1)
    np.flip(x), np.flip(cube, (0, 2)), np.flipud(x), np.fliplr(x)
    np.roll(x, 1), np.roll(x, (1, -1), (0, 1)), np.rot90(x), np.rot90(cube, 3, (1, 2))
    np.tile(x, 2), np.tile(x, (2, 1, 2))
    np.repeat(x, 2), np.repeat(x, 2, 1), np.repeat(x, [1, 0, 2], 0)
    np.pad(x, ((1, 0), (2, 1))), np.pad(x, ((1, 1), (0, 1)), constant_values=2.5)
    np.pad(x, ((1, 2), (2, 1)), "edge"), np.pad(x, ((1, 2), (2, 1)), "reflect")
    np.pad(x, ((1, 2), (2, 1)), "symmetric"), np.pad(x, ((1, 2), (2, 1)), "maximum")
    np.pad(vector, (1, 2))
    np.diag(vector), np.diag(x, 1), np.diagflat(square, -1), np.diagonal(cube, 1, 1, 2)
    np.tril(x), np.triu(cube, 1)
""")

_INDEXING = _expressions("""
    x[1], x[-1], x[1:], x[::2]
    x[:, 1], x[1, 2], x[:, ::-1], x[-2:, 1:3]
    cube[:, :, 0], cube[1, :, -1]
    x[ids, ids]
    x[mask]
    x[ids > 0]
    np.take(x, ids), np.take(x, ids, 1), np.take(x, j, 0, "wrap"), np.take(x, j, 0, "clip")
    npx.pick(x, ids), npx.pick(x, ids, keepdims=True, mode="wrap")
    npx.gather_nd(x, np.stack([ids, ids]))
    npx.slice(x, (1, None), (None, 3)), npx.slice_like(x, square)
    npx.index_add(x, ids, y)
    npx.index_update(x, np.argsort(square[0]), y)
    np.nonzero(mask)
    npx.nonzero(mask), np.flatnonzero(mask)
    np.unravel_index(j, (2, 2))
    np.delete(x, 1, 0), np.delete(x, -1)
    np.delete(x, slice(0, 4, 2), 1)
    np.delete(x, ids, 1)
    np.insert(x, 1, vector, 0), np.insert(x, 2, 1.5)
    np.insert(x, slice(0, 3, 1), y, 0)
    np.insert(x, ids, y, 0)
    x * npx.constraint_check(positive > 0, "must be positive")
    npx.sequence_mask(cube, lengths, use_sequence_length=True, value=-1)
    npx.sequence_last(cube, lengths, use_sequence_length=True)
    npx.sequence_reverse(cube, lengths, use_sequence_length=True)
""")

_NEURAL = _expressions("""
    npx.softmax(x), npx.softmax(x, axis=0, temperature=2.0), npx.softmax(x, dtype="float64")
    npx.softmax(x, lengths, use_length=True)
    npx.log_softmax(x), npx.log_softmax(cube, axis=1, temperature=0.5)
    npx.masked_softmax(x, mask), npx.masked_softmax(x, mask, axis=0, temperature=2.0)
    npx.masked_log_softmax(x, mask)
    npx.fully_connected(x, y, num_hidden=3)
    npx.leaky_relu(x), npx.activation(x, "softrelu")
    npx.dropout(x, 0.3) + 1
    npx.pooling(image, kernel=(2, 2), pool_type="lp", p_value=2)
    npx.roi_pooling(image, boxes[0, :, :5] * np.arange(5), pooled_size=(2, 2), spatial_scale=1.0)
    npx.interleaved_matmul_selfatt_qk(image.reshape(4, 6, 12), heads=2)
    npx.box_nms(boxes, overlap_thresh=0.3)
    npx.box_iou(x, y, format="center")
    npx.multibox_prior(image, sizes=(0.3, 0.6), ratios=(1, 2))
    npx.image.normalize(npx.image.to_tensor(photo), mean=(0.4, 0.5, 0.6), std=(0.2, 0.3, 0.4))
    npx.image.crop(photo, 1, 2, 4, 3), npx.image.flip_left_right(photo)
    npx.image.resize(photo.astype("float32"), (4, 5))
""")

_CONTROL_FLOW = _expressions(
    """
    npx.foreach(lambda row, total: (row * total, total + row), x, vector)
    npx.cond(lambda a: a.sum() > 0, lambda a: a * 2, lambda a: a - 1, [x])
    npx.while_loop(lambda a: a.sum() < 99, lambda a: (a * 2, [a + 1]), [x], max_iterations=3)
""",
    refused="without its attributes",
)

_LAYERS = [
    *(
        Program("layer(x)", f"nn.Activation('{name}')")
        for name in ("relu", "sigmoid", "tanh", "softrelu", "softsign", "log_sigmoid", "mish")
    ),
    *_layers(
        "cube",
        """
        nn.Dense(5, activation="relu")
        nn.Dense(5, flatten=False, use_bias=False)
        nn.LeakyReLU(0.1)
        nn.PReLU(in_channels=3)
        nn.ELU(0.5)
        nn.SELU()
        nn.GELU()
        nn.SiLU()
        nn.Swish(2.0)
        nn.LayerNorm()
        nn.LayerNorm(axis=1, epsilon=1e-12, center=False)
        nn.Conv1D(4, 2, padding=1)
        nn.Conv1DTranspose(4, 3, strides=2, output_padding=1)
        nn.MaxPool1D(3, 2, ceil_mode=True)
        nn.AvgPool1D()
        nn.GlobalMaxPool1D()
        nn.PixelShuffle1D(3)
        rnn.RNN(5)
        rnn.GRU(5, bidirectional=True)
        rnn.LSTM(5, 2, layout="NTC", dropout=0.2)
        rnn.LSTM(5, projection_size=2)
    """,
    ),
    *_layers(
        "image",
        """
        nn.Conv2D(6, 3, strides=2, padding=1, groups=2)
        nn.Conv2D(3, (2, 3), dilation=2, use_bias=False)
        nn.Conv2DTranspose(3, 3, strides=2, padding=1, output_padding=1)
        nn.DeformableConvolution(3, (3, 3))
        nn.BatchNorm()
        nn.BatchNorm(axis=-1, scale=False, use_global_stats=True)
        nn.BatchNormReLU()
        nn.SyncBatchNorm(num_devices=1)
        nn.InstanceNorm()
        nn.GroupNorm(2)
        nn.MaxPool2D(3, 2, 1)
        nn.AvgPool2D(3, 2, 1, ceil_mode=True, count_include_pad=False)
        nn.GlobalAvgPool2D()
        nn.ReflectionPad2D(2)
        nn.PixelShuffle2D(2)
        nn.Flatten()
    """,
    ),
    *_layers(
        "clip",
        """
        nn.Conv3D(2, 3)
        nn.Conv3DTranspose(2, 2)
        nn.AvgPool3D()
        nn.PixelShuffle3D(2)
    """,
    ),
    Program("layer(i)", "nn.Embedding(9, 5)"),
    Program("layer(x, [y, positive])", "rnn.LSTMCell(4, input_size=4)"),
    Program("layer(x, [y])", "rnn.GRUCell(4, input_size=4)"),
    Program("layer(cube, [np.zeros((1, 3, 5)), np.ones((1, 3, 5))])", "rnn.LSTM(5)"),
]

PROGRAMS = [
    *_ELEMENTWISE,
    *_REDUCTIONS,
    *_CREATION,
    *_MOVEMENT,
    *_INDEXING,
    *_NEURAL,
    *_CONTROL_FLOW,
    *_LAYERS,
]
