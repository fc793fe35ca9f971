"""Layers of networks, and linear algebra."""

import numpy as np

from operators.cases import FLOATS
from random_graphs.step import BOTH, SINGLE, WIDE, Step, step


@step(dtypes=FLOATS, weight=2)
def activation(draw, x):
    if draw.flag():
        kind = draw.choice(["relu", "sigmoid", "tanh", "softrelu", "softsign"])
        return Step("Activation", {"act_type": kind}, [x], rounds=True)
    attrs = {"act_type": draw.choice(["leaky", "elu", "selu", "gelu"]), "slope": 0.3}
    lane = "float32" if attrs["act_type"] == "gelu" else None
    return Step("LeakyReLU", attrs, [x], rounds=True, lane=lane)


@step(dtypes=FLOATS, weight=2, modes=BOTH)
def softmax(draw, x):
    attrs = {"axis": draw.axis(x), "temperature": draw.choice([None, 0.5, 3])}
    return Step(draw.choice(["softmax", "log_softmax", "softmin"]), attrs, [x], rounds=True)


@step(rank=(2, 5), dtypes=WIDE, weight=2, modes=BOTH)
def dense(draw, x):
    flatten, units = draw.flag(), draw.size()
    features = x[0].size if flatten else x.shape[-1]
    operands = [x, draw.fresh((units, features), x.dtype), draw.fresh((units,), x.dtype)]
    attrs = {"num_hidden": units, "flatten": flatten, "no_bias": draw.flag()}
    return Step("FullyConnected", attrs, operands[: 3 - attrs["no_bias"]], rounds=True)


@step(rank=(3, 5), dtypes=SINGLE, weight=6, modes=BOTH)
def convolution(draw, x):
    attrs, channels = draw.window(x), x.shape[1]
    groups = draw.divisor(channels)
    filters = groups * draw.randint(1, 3)
    attrs |= {"num_filter": filters, "num_group": groups, "no_bias": draw.flag()}
    if x.ndim < 5 and draw.flag(0.3):
        op, weight = "Deconvolution", (channels, filters // groups)
        attrs["adj"] = tuple(map(draw.randrange, attrs["stride"]))
    else:
        op, weight = "Convolution", (filters, channels // groups)
        sizes = zip(x.shape[2:], attrs["kernel"], strict=True)
        attrs["dilate"] = tuple(draw.randint(1, 1 + (2 * k <= size)) for size, k in sizes)
    operands = [x, draw.fresh(weight + attrs["kernel"], x.dtype), draw.fresh((filters,), x.dtype)]
    return Step(op, attrs, operands[: 3 - attrs["no_bias"]], rounds=True)


@step(rank=(3, 5), dtypes=SINGLE, weight=5, modes=BOTH)
def pooling(draw, x):
    attrs = draw.window(x) | {
        "pool_type": draw.choice(["max", "avg", "sum"]),
        "pooling_convention": draw.choice(["valid", "full"]),
        "count_include_pad": draw.flag(),
        "global_pool": draw.flag(0.15),
    }
    return Step("Pooling", attrs, [x], rounds=attrs["pool_type"] != "max")


@step(rank=(2, 5), dtypes=WIDE, weight=4)
def normalization(draw, x):
    op = draw.choice(["BatchNorm", "BatchNorm", "LayerNorm", "InstanceNorm", "L2Normalization"])
    if op == "L2Normalization":
        modes = ["instance", "channel", "spatial"] if x.ndim > 2 else ["instance"]
        return Step(op, {"mode": draw.choice(modes)}, [x], rounds=True)
    if op == "InstanceNorm" and (x.ndim < 3 or x.dtype != np.float32):
        return None
    attrs = {} if op == "InstanceNorm" else {"axis": draw.choice([1, draw.axis(x)])}
    vectors = [draw.fresh((x.shape[attrs.get("axis", 1)],), x.dtype) for _ in range(4)]
    if op != "BatchNorm":
        return Step(op, attrs | {"eps": 0.01}, [x, *vectors[:2]], rounds=True)
    attrs["fix_gamma"] = draw.flag()
    return Step(op, attrs, [x, *vectors[:3], np.abs(vectors[3])], rounds=True)


@step(rank=(4, 4), dtypes=SINGLE, weight=2)
def resample(draw, x):
    if draw.flag():
        return Step("UpSampling", {"scale": 2, "sample_type": "nearest", "num_args": 1}, [x])
    size = (draw.size(), draw.size())
    if draw.flag():
        return Step("_contrib_AdaptiveAvgPooling2D", {"output_size": size}, [x], rounds=True)
    attrs = {"height": size[0], "width": size[1], "align_corners": draw.flag()}
    return Step("_contrib_BilinearResize2D", attrs, [x], rounds=True)


@step(rank=(2, 4), dtypes=WIDE, weight=3)
def matrix_product(draw, x):
    op = draw.choice(["dot", "_linalg_gemm2", "batch_dot"][: x.ndim])
    flip_a, flip_b = draw.flag(), draw.flag()
    inner = x.shape[(0 if op == "dot" else -2) if flip_a else -1]
    matrix = (draw.size(), inner) if flip_b else (inner, draw.size())
    other = draw.operand(matrix if op == "dot" else x.shape[:-2] + matrix, x.dtype)
    attrs = {"transpose_a": flip_a, "transpose_b": flip_b}
    if op == "_linalg_gemm2":
        attrs["alpha"] = draw.choice([1, -0.5])
    return Step(op, attrs, [x, other], rounds=True)


@step(rank=(2, 4), dtypes=WIDE)
def of_matrices(draw, x):
    options = [("_linalg_syrk", {"transpose": draw.flag()})]
    options += [("_linalg_makediag", {"offset": draw.randint(-1, 1)})]
    if x.shape[-1] == x.shape[-2] > 1:
        options += [
            (f"_linalg_extract{part}", {"offset": draw.randint(-1, 1)})
            for part in ("diag", "trian")
        ]
    op, attrs = draw.choice(options)
    return Step(op, attrs, [x], rounds=op == "_linalg_syrk")


@step(rank=(2, 5), dtypes=SINGLE)
def learned_slope(draw, x):
    return Step(
        "LeakyReLU", {"act_type": "prelu"}, [x, draw.fresh(x.shape[1], x.dtype)], rounds=True
    )


@step(rank=(2, 4), dtypes=SINGLE)
def head(draw, x):
    if draw.flag():
        return Step("Dropout", {"p": 0.3}, [x])
    return Step(
        "SoftmaxActivation",
        {"mode": draw.choice(["instance", "channel"][: x.ndim - 1])},
        [x],
        rounds=True,
    )


@step(rank=(3, 5), dtypes=SINGLE, weight=2)
def across_channels(draw, x):
    if x.ndim == 4 and draw.flag():
        return Step("LRN", {"nsize": draw.choice([1, 3, 5]), "alpha": 0.3}, [x], rounds=True)
    groups = draw.divisor(x.shape[1])
    vectors = [draw.fresh(groups, x.dtype) for _ in range(2)]
    return Step("GroupNorm", {"num_groups": groups, "eps": 0.01}, [x, *vectors], rounds=True)


@step(rank=(3, 3), dtypes=SINGLE, weight=4)
def recurrent(draw, x):
    mode, gates = draw.choice([("rnn_relu", 1), ("rnn_tanh", 1), ("gru", 3), ("lstm", 4)])
    hidden, layers, directions = draw.size(), draw.randint(1, 2), draw.randint(1, 2)
    widths = [x.shape[2]] + [directions * hidden] * (layers - 1)
    count = sum(directions * gates * hidden * (width + hidden + 2) for width in widths)
    shape = (layers * directions, x.shape[1], hidden)
    states = [draw.operand(shape, x.dtype) for _ in range(2 if mode == "lstm" else 1)]
    attrs = {"mode": mode, "state_size": hidden, "num_layers": layers, "state_outputs": True}
    attrs["bidirectional"] = directions == 2
    operands = [x, draw.fresh(count, x.dtype) / 4, *states]
    return Step("RNN", attrs, operands, rounds=True, output=draw.randint(0, len(states)))


@step(rank=(3, 3), dtypes=SINGLE, weight=3)
def attention(draw, x):
    time, batch, features = x.shape
    prefix = "_contrib_interleaved_matmul"
    if features % 3:
        keys = draw.fresh((draw.size(), batch, 2 * features), x.dtype)
        return Step(
            f"{prefix}_encdec_qk", {"heads": draw.divisor(features)}, [x, keys], rounds=True
        )
    heads = draw.divisor(features // 3)
    if draw.flag():
        return Step(f"{prefix}_selfatt_qk", {"heads": heads}, [x], rounds=True)
    scores = draw.operand((batch * heads, time, time), x.dtype)
    return Step(f"{prefix}_selfatt_valatt", {"heads": heads}, [x, scores], rounds=True)
