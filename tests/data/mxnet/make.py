"""Writes the files in this folder with real MXNet. Run it once with 1.9.1 and once with 2.0."""

import json
import os

import mxnet as mx
import numpy as np

MATRIX = np.array([[0, 1, 0], [0, 0, 0], [2, 0, 3]], "float32")

# Operators whose outputs are several, or are not called "output": name, inputs, attributes.
OPERATORS = [
    ("relu", 1, {}),
    ("make_loss", 1, {}),
    ("sort", 1, {}),
    ("moments", 1, {}),
    ("split", 1, {"num_outputs": 1}),
    ("split", 1, {"num_outputs": 3}),
    ("_split_v2", 1, {"indices": (0, 2, 5)}),
    ("_split_v2", 1, {"indices": (), "sections": 2}),
    *(("topk", 1, {"ret_typ": kind}) for kind in ("value", "indices", "mask", "both")),
    *(("BatchNorm", 5, {"output_mean_var": shown}) for shown in (False, True)),
    ("LayerNorm", 3, {"output_mean_var": True}),
    ("GroupNorm", 3, {"output_mean_var": True}),
    ("RNN", 3, {"mode": "gru", "state_size": 2, "num_layers": 1}),
    (
        "RNN",
        3,
        {"mode": "gru", "state_size": 2, "num_layers": 1, "state_outputs": True},
    ),
    (
        "RNN",
        4,
        {"mode": "lstm", "state_size": 2, "num_layers": 1, "state_outputs": True},
    ),
    ("_contrib_Proposal", 3, {"output_score": True}),
    ("_contrib_box_nms", 1, {}),
    ("_contrib_quantize_v2", 1, {}),
    ("_contrib_quantized_flatten", 3, {}),
    ("_sample_multinomial", 1, {"get_prob": True}),
    ("_npi_unique", 1, {"return_index": True, "return_counts": True}),
    ("_npi_average", 1, {"returned": True, "weighted": False}),
    ("_npi_matmul", 2, {}),
]


def sparse_arrays():
    matrix = mx.nd.array(MATRIX)
    return {
        "arg:rows": matrix.tostype("row_sparse"),
        "arg:csr": matrix.tostype("csr"),
        "arg:no_rows": mx.nd.sparse.zeros("row_sparse", (3, 3)),
        "arg:no_values": mx.nd.sparse.zeros("csr", (3, 3)),
        "aux:dense": matrix.astype("float16"),
    }


def numpy_arrays():
    return {
        "arg:scalar": mx.np.array(7, dtype="int64"),
        "arg:empty": mx.np.zeros((2, 0)),
        "aux:flags": mx.np.array([True, False], dtype="bool"),
    }


def write_output_names():
    rows = []
    for op, count, attrs in OPERATORS:
        attrs = {key: str(value) for key, value in attrs.items()}
        nodes = [{"op": "null", "name": f"input{i}", "inputs": []} for i in range(count)]
        inputs = [[i, 0] for i in range(count)]
        nodes.append({"op": op, "name": op, "attrs": attrs, "inputs": inputs})
        graph = {"nodes": nodes, "arg_nodes": list(range(count)), "heads": [[count, 0]]}
        outputs = mx.sym.load_json(json.dumps(graph)).get_internals().list_outputs()[count:]
        rows.append(json.dumps({"op": op, "inputs": count, "attrs": attrs, "outputs": outputs}))
    with open("output_names.json", "w") as file:
        file.write("[\n" + ",\n".join(rows) + "\n]\n")


def write_detector():
    """A single-shot detector with its training heads, and what it finds in a picture."""
    sym = mx.sym
    classes, anchors_per_cell = 3, 2
    body = sym.Convolution(sym.var("data"), kernel=(3, 3), stride=(2, 2), num_filter=4, name="body")
    body = sym.relu(body, name="features")

    def head(name, width):
        maps = sym.Convolution(body, kernel=(1, 1), num_filter=anchors_per_cell * width, name=name)
        return sym.flatten(sym.transpose(maps, axes=(0, 2, 3, 1)))

    offsets = head("offsets", 4)
    scores = sym.transpose(head("scores", classes).reshape((0, -1, classes)), axes=(0, 2, 1))
    anchors = sym.contrib.MultiBoxPrior(body, sizes=(0.3, 0.6), name="anchors")
    target = sym.contrib.MultiBoxTarget(anchors, sym.var("label"), scores, name="target")
    probabilities = sym.SoftmaxOutput(scores, target[2], multi_output=True, name="cls_prob")
    boxes = sym.contrib.MultiBoxDetection(probabilities, offsets, anchors, name="detection")
    heads = [
        probabilities,
        sym.MakeLoss(sym.smooth_l1(target[1] * (offsets - target[0]), scalar=1), name="loc_loss"),
        sym.MakeLoss(target[2], grad_scale=0, name="cls_label"),
        sym.MakeLoss(boxes, grad_scale=0, name="det_out"),
    ]
    net = sym.Group(heads)
    random = np.random.default_rng(0)
    shapes = net.infer_shape(data=(1, 3, 9, 9), label=(1, 1, 5))[0]
    arrays = {
        name: mx.nd.array(random.normal(0, 0.4, shape))
        for name, shape in zip(net.list_arguments(), shapes, strict=True)
    }
    arrays["label"][:] = -1
    outputs = net.bind(mx.cpu(), arrays).forward()
    np.savez("ssd-run.npz", data=arrays["data"].asnumpy(), boxes=outputs[3].asnumpy())
    weights = {name: array for name, array in arrays.items() if name not in ("data", "label")}
    mx.model.save_checkpoint("ssd", 0, net, weights, {})


def write_mixed_precision():
    """A network as AMP converts it, and its outputs. The CPU cannot run float16 layers, so those
    come from the float32 network, whose weights are exact in both narrow types."""
    from mxnet.contrib import amp

    sym = mx.sym
    stem = sym.Convolution(sym.var("data"), kernel=(3, 3), num_filter=16, name="stem")
    stem = sym.Activation(sym.BatchNorm(stem, fix_gamma=False, name="bn"), act_type="relu")
    branch = sym.Convolution(stem, kernel=(1, 1), num_filter=16, name="branch")
    pooled = sym.Pooling(stem + branch, kernel=(2, 2), stride=(2, 2), pool_type="max")
    hidden = sym.FullyConnected(pooled, num_hidden=72, name="hidden")
    mixed = sym.broadcast_mul(hidden, sym.softmax(hidden))
    net = sym.softmax(sym.FullyConnected(mixed, num_hidden=5, name="last"), name="prob")

    random = np.random.default_rng(0)
    data = mx.nd.array(random.uniform(-2, 2, (3, 3, 6, 6)))

    def draw(name, shape):
        steps = random.integers(-127, 128, shape) / 512
        is_factor = name.endswith(("gamma", "var"))
        return mx.nd.array(np.round(steps * 64) / 64 + 1 if is_factor else steps)

    argument_shapes, _, state_shapes = net.infer_shape(data=data.shape)
    arguments, states = (
        {name: draw(name, shape) for name, shape in zip(names, shapes, strict=True)}
        for names, shapes in [
            (net.list_arguments()[1:], argument_shapes[1:]),
            (net.list_auxiliary_states(), state_shapes),
        ]
    )
    output = net.bind(mx.cpu(), arguments | {"data": data}, aux_states=states).forward()[0]
    np.savez("amp-run.npz", data=data.asnumpy(), prob=output.asnumpy())
    for dtype in ("float16", "bfloat16"):
        converted = amp.convert_model(
            net, dict(arguments), dict(states), target_dtype=dtype, cast_optional_params=True
        )
        mx.model.save_checkpoint(f"amp-{dtype}", 0, *converted, remove_amp_cast=False)


class Translator(mx.gluon.HybridBlock):
    """Reads with foreach, chooses with cond and writes with while_loop."""

    def __init__(self):
        super().__init__()
        self.embed = mx.gluon.nn.Embedding(10, 3)
        self.reader = mx.gluon.rnn.GRUCell(4, input_size=3)
        self.writer = mx.gluon.rnn.GRUCell(4, input_size=3)
        self.scores = mx.gluon.nn.Dense(10, in_units=4)

    def hybrid_forward(self, sym, words):
        def write(step, word, state):
            state, _ = self.writer(self.embed(word), [state])
            word = sym.argmax(self.scores(state), axis=1)
            return word, [step + 1, word, state]

        blank = sym.zeros_like(words.max(axis=0)).expand_dims(1).tile((1, 4))
        _, (read,) = sym.contrib.foreach(self.reader, self.embed(words), [blank])
        state = sym.contrib.cond(read.sum() > 0, lambda: read * 2, lambda: -read)
        start = [sym.zeros((1,)), words.max(axis=0), state]
        written, (*_, state) = sym.contrib.while_loop(
            lambda step, *_: step < 4, write, start, max_iterations=4
        )
        return written, state


def write_translator():
    mx.random.seed(0)
    net = Translator()
    net.initialize(mx.init.Uniform(1.5))
    net.hybridize()
    words = mx.nd.array(np.random.default_rng(0).integers(0, 10, (5, 3)))
    written, state = (output.asnumpy() for output in net(words))
    np.savez("translator-run.npz", data=words.asnumpy(), written=written, state=state)
    net.export("translator")


def main():
    os.chdir(os.path.dirname(os.path.abspath(__file__)))
    if mx.__version__.startswith("1."):
        mx.nd.save("sparse.params", sparse_arrays())
        write_output_names()
        write_detector()
        write_mixed_precision()
        write_translator()
        mx.npx.set_np()
        mx.npx.save("numpy.params", numpy_arrays())
    else:
        # The sparse members of an NPZ file have no Python function of their own.
        arrays = sparse_arrays()
        del arrays["arg:no_rows"], arrays["arg:no_values"]
        mx.base.check_call(
            mx.base._LIB.MXNDArraySave(
                b"sparse.npz",
                len(arrays),
                mx.base.c_handle_array(arrays.values()),
                mx.base.c_str_array(arrays),
            )
        )
        mx.npx.set_np()
        mx.npx.savez("numpy.npz", **numpy_arrays())


if __name__ == "__main__":
    main()
