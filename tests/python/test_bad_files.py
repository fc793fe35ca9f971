"""Each bad or oversized file gets exit status 2 and a message that names it and the cause.

The real command reads them, under a cap on its memory and time.
"""

import gzip
import json
import re
import struct
import tarfile

import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper

from support.archives import saved, write_files, zipped
from support.capped import SANITIZED, rejection
from support.control_flow import foreach, while_loop
from support.mxnet_files import Node, Variable, params_bytes, symbol_json

HUGE = 1 << 40
X = np.ones((2, 3), np.float32)
DATA = Variable("data", "__shape__=(2,3)")
DENSE = Node("FullyConnected", DATA, Variable("weight"), "num_hidden=2 no_bias=1")
PAST_ELEMENTS = "past the limit of 4294967296 elements"
NO_MEMORY = "need.* memory"

EXPORT = ("export", "net-symbol.json", "-o", "out.onnx")
INSPECT = ("inspect", "net-symbol.json")
CHECK = ("check", "net-symbol.json", "net.onnx")
RUN = ("run", "net-symbol.json", "--sample", "x.npy", "-o", "out.npz")
RUN_ONNX = ("run", "net.onnx", "--sample", "x.npy", "-o", "out.npz")


def onnx_node(op, inputs, outputs="y", **attributes):
    return helper.make_node(op, inputs.split(" "), outputs.split(), **attributes)


def onnx_graph(nodes, inputs="", outputs="y", **constants):
    def untyped(names):
        return [helper.make_empty_tensor_value_info(name) for name in names.split()]

    tensors = [numpy_helper.from_array(np.asarray(x), name) for name, x in constants.items()]
    return helper.make_graph(nodes, "graph", untyped(inputs), untyped(outputs), tensors)


def onnx_file(*nodes, stored=(), **constants):
    """A model from `data`, which is like X, to `y`."""
    graph = onnx_graph(nodes, **constants)
    graph.input.append(helper.make_tensor_value_info("data", TensorProto.FLOAT, X.shape))
    graph.initializer.extend(stored)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)]).SerializeToString()


GOOD_FILES = {
    "net-symbol.json": symbol_json([Node("_copy", DATA)]),
    "net.onnx": onnx_file(onnx_node("Identity", "data")),
    "x.npy": saved(np.save, X),
}


@pytest.fixture
def assert_rejected(folder):
    """Runs each command on the good files, with `content` in the file `name`."""

    def run(name, content, cause, *commands, beside=None):
        if cause == NO_MEMORY and SANITIZED:
            pytest.skip("needs the cap on memory")
        files = GOOD_FILES | (beside or {}) | {name: content}
        write_files(folder, files)
        for arguments in commands:
            message = rejection(*arguments, "--threads", 1, cwd=folder)
            assert name in message, (arguments, message)
            assert re.search(cause, message), (arguments, message)
            assert {path.name for path in folder.iterdir()} == set(files)

    return run


def table(cases):
    """Each case is a function that makes the file, and a pattern for the cause."""
    return pytest.mark.parametrize(("make", "cause"), cases.values(), ids=cases)


# Graphs


def raw_symbol(*nodes, heads=([1, 0, 0],)):
    return json.dumps({"nodes": [{"op": "null", "name": "data"}, *nodes], "heads": heads})


def relu(*inputs):
    return {"op": "relu", "name": "relu", "inputs": inputs}


def nested_subgraphs(depth):
    x = Node("relu", Variable("data"))
    for _ in range(depth):
        x = Node("_CachedOp", Variable("data"), subgraphs=[[x]])
    return symbol_json([x])


def with_data(*arguments):
    """A graph that adds the sum of that node to its input."""
    return symbol_json([Node("broadcast_add", DATA, Node("sum", Node(*arguments)))])


def doubled(times):
    x = Node("_ones", "shape=(4096,)")
    for _ in range(times):
        x = Node("Concat", x, Node("negative", x), "dim=0")
    return with_data("_copy", x)


def many_splits():
    splits = [Node("SliceChannel", DATA, "num_outputs=100000") for _ in range(11)]
    return symbol_json(splits)


def many_inputs():
    return symbol_json([Node("add_n", DATA, *(Variable() for _ in range(2000)))])


BAD_GRAPHS = {
    "cycle": (lambda: raw_symbol(relu([2, 0]), relu([1, 0])), "a cycle through node #1"),
    "node that reads itself": (lambda: raw_symbol(relu([1, 0])), "a cycle through node #1"),
    "negative node": (lambda: raw_symbol(relu([-1, 0])), "node #-1"),
    "node past 32 bits": (lambda: raw_symbol(relu([1 << 32, 0])), "node #4294967296"),
    "node past 64 bits": (lambda: raw_symbol(relu([1 << 63, 0])), "expected a whole number"),
    "output of a variable": (lambda: raw_symbol(relu([0, 1])), "a variable, so it has no output 1"),
    "output of an operator": (lambda: raw_symbol(relu([0, 0]), heads=[[1, 7]]), "no output 7"),
    "head out of range": (lambda: raw_symbol(heads=[[5, 0]]), "heads: .*node #5"),
    "head of one number": (lambda: raw_symbol(heads=[[0]]), r"heads: expected \[node, output\]"),
    "no heads": (lambda: raw_symbol(heads=[]), "no outputs"),
    "operator without inputs": (
        lambda: raw_symbol(relu(), heads=[[0, 0], [1, 0]]),
        "too few inputs",
    ),
    "deep JSON": (lambda: '{"op": 0, "nodes": ' + "[" * 10**5 + "]" * 10**5 + "}", "too deep"),
    "deep subgraphs": (lambda: nested_subgraphs(33), "nested more than 32 deep"),
    "too many nodes": (
        lambda: '{"nodes": [' + "0," * 10**6 + '{"op": 0}]}',
        "past the limit of 1000000 nodes",
    ),
    "too many inputs": (many_inputs, "past the limit of 2000 inputs"),
    "too many outputs in all": (many_splits, "past the limit of 1000000 nodes and outputs"),
    "SliceChannel": (
        lambda: with_data("SliceChannel", DATA, f"num_outputs={HUGE}"),
        "outputs are past the limit",
    ),
    "_split_v2": (
        lambda: with_data("_split_v2", DATA, f"sections={HUGE} indices=() num_outputs=1"),
        "outputs are past the limit",
    ),
    "RNN layers": (
        lambda: with_data(
            "RNN",
            *(Node("_ones", "shape=(1,1,1)") for _ in range(3)),
            f"mode=gru state_size=1 num_layers={1 << 30}",
        ),
        "num_layers|parameter",
    ),
    "size that overflows": (
        lambda: with_data("_zeros", f"shape=({HUGE},{HUGE})"),
        "past the limit|overflows",
    ),
    "_zeros": (lambda: with_data("_zeros", f"shape=({HUGE},)"), PAST_ELEMENTS),
    "_arange": (lambda: with_data("_arange", "start=0 stop=1e15"), "limit"),
    "_linspace": (lambda: with_data("_linspace", f"start=0 stop=1 num={HUGE}"), "limit"),
    "_eye": (lambda: with_data("_eye", "N=2000000000"), PAST_ELEMENTS),
    "tile": (
        lambda: with_data("tile", Node("_ones", "shape=(1,1)"), "reps=(1000000,1000000)"),
        PAST_ELEMENTS,
    ),
    "repeat": (
        lambda: with_data("repeat", Node("_ones", "shape=(1000,)"), "repeats=2000000000"),
        PAST_ELEMENTS,
    ),
    "Pad": (
        lambda: with_data(
            "Pad",
            Node("_ones", "shape=(1,1,1,1)"),
            "mode=constant pad_width=(0,0,0,0,999999,0,999999,0)",
        ),
        PAST_ELEMENTS,
    ),
}


@table(BAD_GRAPHS)
def test_graph(assert_rejected, make, cause):
    assert_rejected("net-symbol.json", make(), cause, EXPORT, INSPECT, CHECK, RUN)


def nested_conditions(depth):
    """Each condition holds a loop, and is translated twice."""
    x = Variable()
    goes_on = Node("sum", x)
    for _ in range(depth):
        outer = Variable()
        loop = while_loop(goes_on, [], [Node("sin", x)], {x: outer}, max_iterations=2)
        x, goes_on = outer, Node("sum", loop)
    return symbol_json([while_loop(goes_on, [], [Node("sin", x)], {x: DATA}, max_iterations=2)])


def open_sizes_in_a_row():
    nodes = []
    for last in range(0, 4000, 2):
        nodes.append({"op": "_zeros", "name": "", "attrs": {"shape": "(0,)"}, "inputs": []})
        nodes.append({"op": "elemwise_add", "name": "", "inputs": [[last, 0], [last + 1, 0]]})
    return raw_symbol(*nodes, heads=[[4000, 0]])


@table(
    {
        "constant that doubles": (lambda: doubled(40), PAST_ELEMENTS),
        "nested conditions": (lambda: nested_conditions(30), "translation past its limit"),
        "open sizes": (open_sizes_in_a_row, "sizes that it leaves open"),
    }
)
def test_graph_that_grows_in_translation(assert_rejected, make, cause):
    assert_rejected("net-symbol.json", make(), cause, EXPORT)


@table(
    {
        "_zeros": (lambda: with_data("_zeros", "shape=(65536,65536)"), NO_MEMORY),
        "_arange": (lambda: with_data("_arange", "start=0 stop=4e9"), NO_MEMORY),
        "_eye": (lambda: with_data("_eye", "N=65536"), NO_MEMORY),
    }
)
def test_constant_within_the_limits_but_not_the_memory(assert_rejected, make, cause):
    assert_rejected("net-symbol.json", make(), cause, EXPORT, CHECK, RUN)


# Loops


def repeated(step, start, steps):
    state = Variable()
    forever = Node("ones_like", Node("sum", state))
    return while_loop(forever, [], [step(state)], {state: start}, max_iterations=steps)


def costly_loops():
    """A billion products of matrices, in loops of which none is long."""

    def nest(depth, start):
        if depth == 0:
            return Node("dot", start, start)
        return repeated(lambda state: nest(depth - 1, state), start, 1000)

    return with_data("_copy", nest(3, Node("_zeros", "shape=(256,256)")))


def long_foreach():
    row, rows = Variable(), Node("_zeros", "shape=(1000001,1)")
    return with_data("_copy", foreach([Node("sin", row)], [], {row: rows}, {}))


PAST_STEPS = "loop is past the limit of 1000000 steps"
PAST_TIME = "loop is past the limit on time"


def test_long_foreach(assert_rejected):
    assert_rejected("net-symbol.json", long_foreach(), PAST_STEPS, EXPORT, CHECK, RUN)


def test_nested_loops_of_costly_steps(assert_rejected):
    assert_rejected("net-symbol.json", costly_loops(), PAST_TIME, EXPORT)


def onnx_loop(trips, condition):
    body = onnx_graph([], "trip go state", "go state")
    loop = onnx_node("Loop", f"{trips} {condition} data", body=body)
    return onnx_file(loop, huge=HUGE, yes=True)


def test_endless_onnx_loop(assert_rejected):
    assert_rejected("net.onnx", onnx_loop("", "yes"), "loop is past the limit", RUN_ONNX)


# Weights


def record(shape, data=b"", *, storage=0, dtype=0, indices=()):
    """One array as MXNet 1.x saves it. A sparse one has arrays of indices."""

    def sizes(shape):
        return struct.pack(f"<i{len(shape)}q", len(shape), *shape)

    header = struct.pack("<Ii", 0xF993FAC9, storage) + (sizes([0]) if storage else b"")
    header += sizes(shape) + struct.pack("<iii", 1, 0, dtype)
    header += b"".join(struct.pack("<i", 6) + sizes([len(each)]) for each in indices)
    return header + data + b"".join(np.array(each, np.int64).tobytes() for each in indices)


def params(array, *, arrays=1, names=1, name_length=10):
    trailer = struct.pack("<QQ", names, name_length) + b"arg:weight"
    return struct.pack("<QQQ", 0x112, 0, arrays) + array + trailer


def npy(shape, descr="<f4", data=b""):
    header = repr({"descr": descr, "fortran_order": False, "shape": shape}).encode()
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + data


WEIGHT = record(X.shape, X.tobytes())
ROW = X[0].tobytes()
CUT = "cut short or damaged"
BESIDE_DENSE = {"net-symbol.json": symbol_json([DENSE])}

BAD_PARAMS = {
    "count of arrays": (lambda: params(WEIGHT, arrays=2**64 - 1), "array 2 of"),
    "count of names": (lambda: params(WEIGHT, names=2**64 - 1), "1 arrays but"),
    "length of a name": (lambda: params(WEIGHT, name_length=2**64 - 1), CUT),
    "rank": (lambda: params(record([1] * 33)), "rank 33"),
    "negative size": (lambda: params(record([-2, -3], X.tobytes())), "negative size"),
    "size that overflows": (lambda: params(record([1 << 32, 1 << 32])), PAST_ELEMENTS),
    "size without data": (lambda: params(record([1 << 16, 1 << 16])), CUT),
    "element type": (lambda: params(record(X.shape, dtype=99)), "element type 99"),
    "storage type": (lambda: params(record(X.shape, storage=3)), "storage type 3"),
    "huge sparse array": (
        lambda: params(record([1 << 30, 3], ROW, storage=1, indices=[[0]])),
        "past the limit of 1 GiB",
    ),
    "row out of range": (lambda: params(record(X.shape, ROW, storage=1, indices=[[2]])), "index 2"),
    "negative row": (lambda: params(record(X.shape, ROW, storage=1, indices=[[-1]])), "index -1"),
    "column out of range": (
        lambda: params(record(X.shape, ROW, storage=2, indices=[[0, 1, 3], [0, 1, 3]])),
        "index 3",
    ),
    "rows out of order": (
        lambda: params(record(X.shape, ROW, storage=2, indices=[[0, 3, 2], [0, 1, 2]])),
        "out of order",
    ),
    "row given twice": (
        lambda: params(record(X.shape, 2 * ROW, storage=1, indices=[[1, 1]])),
        "two values for one place",
    ),
    "another model's": (lambda: params_bytes({"arg:other": X}), 'holds "other"'),
    "NPZ with a huge array": (lambda: zipped({"weight.npy": npy((HUGE, HUGE))}), PAST_ELEMENTS),
    "NPZ of text": (lambda: saved(np.savez, weight=np.array(["a"])), "holds text"),
}


@table(BAD_PARAMS)
def test_params(assert_rejected, make, cause):
    assert_rejected("net-0000.params", make(), cause, EXPORT, CHECK, RUN, beside=BESIDE_DENSE)


@pytest.mark.parametrize("weight", [X.T, X[0], X[:0], X[:, :, None]], ids=lambda x: str(x.shape))
def test_weight_that_does_not_fit_its_layer(assert_rejected, weight):
    beside = {"net-0000.params": params_bytes({"arg:weight": weight}, numpy=True)}
    symbol = symbol_json([DENSE])
    commands = EXPORT, INSPECT, CHECK, RUN
    assert_rejected("net-symbol.json", symbol, "FullyConnected.*weight", *commands, beside=beside)


# Samples and archives

BAD_ARRAYS = {
    "empty": (lambda: b"", "not a NumPy array"),
    "header past the end": (lambda: b"\x93NUMPY\2\0\xff\xff\xff\xff{", CUT),
    "size that overflows": (lambda: npy((HUGE, HUGE)), PAST_ELEMENTS),
    "size without data": (lambda: npy((1 << 16, 1 << 16)), CUT),
    "negative size": (lambda: npy((-2, -3), data=X.tobytes()), "negative size"),
    "huge strings": (lambda: npy((1 << 31,), "<U2147483648"), "size overflows"),
    "objects": (lambda: saved(np.save, np.array([{}])), r"element type is \|O"),
    "deep header": (lambda: npy("(" * 30000 + ")" * 30000), "shape"),
    "NPZ with a huge array": (lambda: zipped({"data.npy": npy((HUGE,))}), PAST_ELEMENTS),
    "NPZ with another file": (lambda: zipped({"data.npy": b"text"}), "data: not a NumPy array"),
}


@table(BAD_ARRAYS)
def test_sample(assert_rejected, make, cause):
    assert_rejected("x.npy", make(), cause, (*EXPORT, "--sample", "x.npy"), RUN, RUN_ONNX)


def tar_header(name, size):
    member = tarfile.TarInfo(name)
    member.size = size
    return member.tobuf()


def gzipped_zeros(*megabytes):
    """Streams of gzip can be joined, so one megabyte is compressed only once."""
    zeros = gzip.compress(bytes(1 << 20))
    return b"".join(gzip.compress(tar_header("a", size << 20)) + zeros * size for size in megabytes)


def zip_that_declares(size):
    honest = zipped({"net-0000.params": bytes(12345)})
    return honest.replace(struct.pack("<I", 12345), struct.pack("<I", size))


BAD_ARCHIVES = {
    "tar that declares 5 GB": (lambda: tar_header("a", 5 << 30) + bytes(1024), "unpacks to more"),
    "zip that declares 3 GB": (lambda: zip_that_declares(3 << 30), "unpacks to more"),
    "zip that declares too little": (lambda: zip_that_declares(1), CUT),
    "one member of zeros": (lambda: gzipped_zeros(2000), "unpacks to more"),
    "members of zeros": (lambda: gzipped_zeros(64, 1000), "unpacks to more"),
    "archives in archives": (
        lambda: zipped({"a.tar.gz": gzipped_zeros(2000)}),
        "a.tar.gz: .*unpacks to more",
    ),
    "too many members": (
        lambda: gzip.compress(tar_header("a", 0) * 1000) * 101,
        "more than 100000 members",
    ),
}


@table(BAD_ARCHIVES)
def test_archive(assert_rejected, make, cause):
    assert_rejected("model.bin", make(), cause, ("export", "model.bin"))


# ONNX files


def stored_as(**fields):
    tensor = TensorProto(name="w", data_type=TensorProto.FLOAT, **fields)
    return onnx_file(onnx_node("Add", "data w"), stored=[tensor])


def external(location):
    entries = [{"key": "location", "value": location}]
    return stored_as(data_location=TensorProto.EXTERNAL, external_data=entries)


def nested_branches(depth):
    """Protobuf's own writer would refuse to go this deep."""

    def field(number, content):
        length = bytes(len(content) >> shift & 127 | (shift < 21) << 7 for shift in (0, 7, 14, 21))
        return bytes([number << 3 | 2]) + length + content

    graph = b""
    for _ in range(depth):
        graph = field(1, field(5, field(6, graph)))
    return b"\x08\x08" + field(7, graph) + field(8, b"\x10\x11")


BAD_ONNX_FILES = {
    "empty": (lambda: b"", "not an ONNX model"),
    "cycle": (
        lambda: onnx_file(onnx_node("Relu", "y", "z"), onnx_node("Relu", "z")),
        "read before it is computed",
    ),
    "undefined value": (lambda: onnx_file(onnx_node("Relu", "z")), 'nothing gives a value to "z"'),
    "deep subgraphs": (lambda: nested_branches(2000), "not an ONNX model"),
    "size that overflows": (lambda: stored_as(dims=[HUGE, HUGE], raw_data=b"1234"), PAST_ELEMENTS),
    "size without data": (lambda: stored_as(dims=[1 << 32], raw_data=b"1234"), "but found 4"),
    "data outside the folder": (lambda: external(".."), "in or below the model's folder"),
    "missing data": (lambda: external("absent"), "No such file"),
    "ConstantOfShape": (
        lambda: onnx_file(onnx_node("ConstantOfShape", "shape"), shape=[HUGE]),
        PAST_ELEMENTS,
    ),
    "ConstantOfShape past the memory": (
        lambda: onnx_file(onnx_node("ConstantOfShape", "shape"), shape=[1 << 32]),
        NO_MEMORY,
    ),
    "strings past the memory": (
        lambda: onnx_file(onnx_node("Expand", "text shape"), text=["a"], shape=[1 << 31]),
        NO_MEMORY,
    ),
    "Range": (
        lambda: onnx_file(onnx_node("Range", "one end one"), one=1, end=HUGE),
        "past the limit",
    ),
    "Expand": (
        lambda: onnx_file(onnx_node("Expand", "data shape"), shape=[HUGE, 1, 1]),
        PAST_ELEMENTS,
    ),
    "Tile": (
        lambda: onnx_file(onnx_node("Tile", "data times"), times=[1 << 20, 1 << 20]),
        PAST_ELEMENTS,
    ),
    "Pad": (
        lambda: onnx_file(onnx_node("Pad", "data pads"), pads=[1 << 20] * 4),
        PAST_ELEMENTS,
    ),
    "long loop": (lambda: onnx_loop("huge", ""), PAST_STEPS),
}


@table(BAD_ONNX_FILES)
def test_onnx_file(assert_rejected, make, cause):
    assert_rejected("net.onnx", make(), cause, CHECK, RUN_ONNX)
