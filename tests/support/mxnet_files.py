"""Writes MXNet's symbol and params files without MXNet."""

import json
import re
import struct

import numpy as np

VERSIONS = {1: 10901, 2: 20000}
DTYPE_FLAGS = (
    "float32 float64 float16 uint8 int32 int8 int64 bool int16 uint16 uint32 uint64".split()
)
_LIST_MAGIC = 0x112
_CLASSIC_ARRAY_MAGIC = 0xF993FAC9
_NUMPY_ARRAY_MAGIC = 0xF993FACA


def parse_attrs(text):
    """Splits "kernel=(3, 3) no_bias=True" into raw strings by name."""
    _, *parts = re.split(r"(?:^|\s+)(\w+)=", text.strip())
    return dict(zip(parts[::2], parts[1::2], strict=True))


class Variable:
    """A graph input. One without a name is named after its position."""

    def __init__(self, name=None, attrs=""):
        self.name = name
        self.attrs = parse_attrs(attrs)


class Node:
    """An operator on variables, nodes or `node[i]`. Strings and dicts are its attributes.

    Each of `subgraphs` is a list of outputs, over variables of its own.
    """

    def __init__(self, op, *arguments, name=None, subgraphs=()):
        self.op = op
        self.name = name
        self.subgraphs = subgraphs
        self.attrs = {}
        self.inputs = []
        for argument in arguments:
            if isinstance(argument, str):
                self.attrs |= parse_attrs(argument)
            elif isinstance(argument, dict):
                self.attrs |= {key: str(value) for key, value in argument.items()}
            else:
                self.inputs.append(argument)

    def __getitem__(self, index):
        return (self, index)

    __iter__ = None


def _entry(value):
    return value if isinstance(value, tuple) else (value, 0)


def name_nodes(heads, prefix=""):
    """Maps each node and variable under `heads` to its name, in MXNet's depth-first order."""
    names = {}
    pending = [(_entry(head)[0], False) for head in reversed(heads)]
    while pending:
        node, has_named_inputs = pending.pop()
        if node in names:
            continue
        is_operator = isinstance(node, Node)
        if is_operator and not has_named_inputs:
            pending += [(node, True), *((_entry(each)[0], False) for each in node.inputs[::-1])]
        else:
            names[node] = node.name or f"{prefix}{'node' if is_operator else 'in'}{len(names)}"
    return names


def _graph(heads, prefix=""):
    names = name_nodes(heads, prefix)
    ids = {node: index for index, node in enumerate(names)}

    def entries(values):
        return [[ids[node], index, 0] for node, index in map(_entry, values)]

    def describe(node, name):
        fields = {"op": "null", "name": name, "attrs": node.attrs, "inputs": []}
        if isinstance(node, Node):
            fields |= {"op": node.op, "inputs": entries(node.inputs)}
            if node.subgraphs:
                fields["subgraphs"] = [
                    _graph(body, f"{name}_{index}_") for index, body in enumerate(node.subgraphs)
                ]
        return fields

    return {
        "nodes": [describe(node, name) for node, name in names.items()],
        "arg_nodes": [index for node, index in ids.items() if isinstance(node, Variable)],
        "heads": entries(heads),
    }


def symbol_json(heads, *, mxnet=1, numpy=False):
    """The symbol file that MXNet 1.9.1 or 2.0 would save for these outputs."""
    attrs = {"mxnet_version": ["int", VERSIONS[mxnet]]}
    if numpy:
        attrs["is_np_shape"] = ["int", 1]
    return json.dumps(_graph(heads) | {"attrs": attrs})


def params_parts(arrays, *, numpy=False):
    """The pieces of the params file that holds `arrays` under the names given ("arg:fc_weight")."""
    magic = _NUMPY_ARRAY_MAGIC if numpy else _CLASSIC_ARRAY_MAGIC
    yield struct.pack("<QQQ", _LIST_MAGIC, 0, len(arrays))
    for array in map(np.asarray, arrays.values()):
        dense, cpu = 0, (1, 0)
        flag = DTYPE_FLAGS.index(array.dtype.name)
        layout = f"<Iii{array.ndim}qiii"
        yield struct.pack(layout, magic, dense, array.ndim, *array.shape, *cpu, flag)
        yield array.tobytes()
    yield struct.pack("<Q", len(arrays))
    yield from (struct.pack("<Q", len(name.encode())) + name.encode() for name in arrays)


def params_bytes(arrays, *, numpy=False):
    return b"".join(params_parts(arrays, numpy=numpy))


def save_model(prefix, heads, weights=None, *, mxnet=1, numpy=False):
    """Writes PREFIX-symbol.json, and PREFIX-0000.params if there are weights. Returns the first."""
    symbol = prefix.with_name(f"{prefix.name}-symbol.json")
    symbol.write_text(symbol_json(heads, mxnet=mxnet, numpy=numpy))
    if weights:
        arrays = {f"arg:{name}": array for name, array in weights.items()}
        prefix.with_name(f"{prefix.name}-0000.params").write_bytes(
            params_bytes(arrays, numpy=numpy)
        )
    return symbol
