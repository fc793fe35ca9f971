"""Loads and binds saved models in real MXNet."""

import json

import mxnet as mx


def load_symbol(path, stand_ins):
    """Also turns on NumPy shape semantics, if the graph was saved with them."""
    graph = json.loads(path.read_text())
    mx.util.set_np_shape("is_np_shape" in graph.get("attrs", {}))
    for node in graph["nodes"]:
        if node["op"] in stand_ins:
            replacement = {"op": stand_ins[node["op"]], "name": node["name"]}
            inputs = node["inputs"][:1]
            node.clear()
            node.update(replacement, inputs=inputs)
    return mx.sym.load_json(json.dumps(graph) if stand_ins else path.read_text())


def load_weights(path):
    saved = mx.nd.load(str(path)) or {}
    return {name.removeprefix("arg:").removeprefix("aux:"): a for name, a in saved.items()}


def save_weights(path, symbol, weights):
    states = set(symbol.list_auxiliary_states())
    mx.nd.save(str(path), {f"{'aux' if n in states else 'arg'}:{n}": a for n, a in weights.items()})


def infer_shapes(symbol, known):
    """The shape of every variable."""
    arguments, _, states = symbol.infer_shape_partial(**known)
    names = symbol.list_arguments() + symbol.list_auxiliary_states()
    return dict(zip(names, arguments + states, strict=True))


def bind(symbol, weights, sample, label_shapes):
    """An executor over these very weights, with zeros for the labels."""
    arrays = weights | {name: mx.nd.array(a, dtype=a.dtype) for name, a in sample.items()}
    if labels := set(symbol.list_inputs()) - arrays.keys():
        shapes = infer_shapes(symbol, {name: a.shape for name, a in sample.items()} | label_shapes)
        arrays |= {name: mx.nd.zeros(shapes[name]) for name in labels}
    return symbol.bind(
        mx.cpu(),
        args={name: arrays[name] for name in symbol.list_arguments()},
        aux_states={name: arrays[name] for name in symbol.list_auxiliary_states()},
        grad_req="null",
    )
