"""The faults. Each changes one node of a file, in a body too, and leaves the anchors as they are.

A kind of fault is a function that yields the ways to plant it in a node. A way is a function of a
`random.Random`, which changes the node and says what it did.
"""

from functools import partial

import numpy as np
import onnx
from onnx import AttributeProto, helper, numpy_helper

_COMMUTATIVE = {"Add", "Mul", "Sum", "Max", "Min", "And", "Or", "Xor", "Equal"}
_AXIS_ATTRIBUTES = {"axis", "axes", "perm"}
_AXIS_INPUTS = {"Squeeze": 1, "Unsqueeze": 1, "CumSum": 1, "Slice": 3}
# ONNX gives these a meaning only at 0 and 1.
_FLAGS = set(
    """
    keepdims noop_with_empty_axes allowzero select_last_index largest sorted upper exclusive reverse
    fmod transA transB ceil_mode count_include_pad align_corners linear_before_reset
    center_point_box detect_negative detect_positive exclude_outside antialias
    """.split()
)
_SIBLINGS = [
    pair.split("/")
    for pair in """
    Less/LessOrEqual Greater/GreaterOrEqual Equal/GreaterOrEqual Floor/Ceil Round/Floor Add/Sub
    Mul/Div Max/Min And/Or Or/Xor BitwiseAnd/BitwiseOr BitwiseOr/BitwiseXor IsNaN/IsInf Abs/Relu
    Neg/Abs Not/Identity Sin/Cos Sinh/Cosh Asin/Acos Tan/Tanh Atan/Tanh Asinh/Acosh Atanh/Asin
    Erf/Tanh Sign/Tanh Exp/Softplus Log/Sqrt Sqrt/Reciprocal Sigmoid/HardSigmoid HardSwish/Relu
    Elu/LeakyRelu Selu/Elu Softsign/Tanh Softmax/LogSoftmax ArgMax/ArgMin ReduceMax/ReduceMin
    ReduceSum/ReduceMean ReduceProd/ReduceSum ReduceL1/ReduceL2 ReduceSumSquare/ReduceL2
    ReduceLogSumExp/ReduceMax MaxPool/AveragePool GlobalMaxPool/GlobalAveragePool
    Gather/GatherElements DepthToSpace/SpaceToDepth
    """.split()
]


def nodes_of(graph):
    for node in graph.node:
        yield node
        for attribute in node.attribute:
            if attribute.type == AttributeProto.GRAPH:
                yield from nodes_of(attribute.g)


def _numbers_in(attribute):
    value = helper.get_attribute_value(attribute)
    array = numpy_helper.to_array(value) if attribute.type == AttributeProto.TENSOR else value
    is_graph = attribute.type == AttributeProto.GRAPH
    return np.array([] if is_graph else array)


def _set_attribute(attribute, array):
    is_tensor = attribute.type == AttributeProto.TENSOR
    value = numpy_helper.from_array(array) if is_tensor else array.tolist()
    attribute.CopyFrom(helper.make_attribute(attribute.name, value))


def _set_input(model, node, slot, array):
    """Other readers keep the right constant, and so does the anchor of a weight."""
    node.input[slot] += "_faulty"
    model.graph.initializer.append(numpy_helper.from_array(array, node.input[slot]))


def constants_of(model, node):
    """Yields a name, an array and a setter for each numeric attribute and constant input."""
    for attribute in node.attribute:
        array = _numbers_in(attribute)
        if array.size and array.dtype.kind in "iuf" and attribute.name != "to":
            yield attribute.name, array, partial(_set_attribute, attribute)
    axis_slot = 1 if node.op_type.startswith("Reduce") else _AXIS_INPUTS.get(node.op_type)
    for tensor in model.graph.initializer:
        for slot in (i for i, name in enumerate(node.input) if name == tensor.name):
            array = numpy_helper.to_array(tensor)
            if array.size and array.dtype.kind in "iuf":
                name = "axes" if slot == axis_slot else f"input {slot}"
                yield name, array, partial(_set_input, model, node, slot)


def _change(name, array, assign, changed, random):
    """Of several elements, it changes one or all."""
    result = array.copy()
    where = random.choice([random.randrange(array.size), slice(None)])
    with np.errstate(all="ignore"):
        result.reshape(-1)[where] = changed(array.reshape(-1)[where], random)
    assign(result)
    first = where if isinstance(where, int) else 0
    extent = "" if array.size == 1 else f" ({1 if where == first else 'all'} of {array.size})"
    return f"{name}{extent} is {result.flat[first]} for {array.flat[first]}"


def swapped_operands(model, node):
    def swap(first, random):
        node.input[first], node.input[first + 1] = node.input[first + 1], node.input[first]
        return f"inputs {first} and {first + 1}"

    if node.op_type not in _COMMUTATIVE:
        for first in range(len(node.input) - 1):
            if len({"", *node.input[first : first + 2]}) == 3:
                yield partial(swap, first)


def wrong_axis(model, node):
    def move(name, array, assign, random):
        axes = array.copy().reshape(-1)
        at = random.randrange(axes.size)
        if name == "perm":
            axes[at], axes[at - 1] = axes[at - 1], axes[at]
        else:
            axes[at] += random.choice([-1, 1])
        assign(axes.reshape(array.shape))
        return f"{name} is {axes} for {array}"

    for name, array, assign in constants_of(model, node):
        if name in _AXIS_ATTRIBUTES:
            yield partial(move, name, array, assign)


def dropped_attribute(model, node):
    def drop(attribute, random):
        name = attribute.name
        node.attribute.remove(attribute)
        return name

    required = onnx.defs.get_schema(node.op_type, node.domain).attributes
    for attribute in node.attribute:
        if attribute.name not in required or not required[attribute.name].required:
            yield partial(drop, attribute)


def off_by_one(model, node):
    def step(values, random):
        return (values.astype(np.int64) + random.choice([-1, 1])).astype(values.dtype)

    def flip(values, random):
        return 1 - values

    for name, array, assign in constants_of(model, node):
        if array.dtype.kind in "iu" and name not in _AXIS_ATTRIBUTES:
            yield partial(_change, name, array, assign, flip if name in _FLAGS else step)


def nudged_constant(model, node):
    def nudge(values, random):
        share = random.choice([-0.1, -0.01, 0.01, 0.1])
        return np.where(values == 0, share, values * (1 + share))

    for name, array, assign in constants_of(model, node):
        if array.dtype.kind == "f":
            yield partial(_change, name, array, assign, nudge)


def sibling_operator(model, node):
    def replace(sibling, random):
        node.op_type = sibling
        return sibling

    for pair in _SIBLINGS:
        if node.op_type in pair:
            yield partial(replace, pair[1 - pair.index(node.op_type)])


KINDS = (
    swapped_operands,
    wrong_axis,
    dropped_attribute,
    off_by_one,
    nudged_constant,
    sibling_operator,
)


def plant(right, kind, random):
    """A file with one fault of the kind, and what that is. None if the kind has no place in it."""
    model = onnx.load_from_string(right)
    ways = [(node, way) for node in nodes_of(model.graph) for way in kind(model, node)]
    if not ways:
        return None
    node, way = random.choice(ways)
    description = f"{node.op_type} {node.name}: {way(random)}"
    return model.SerializeToString(), description
