"""The fused products of two activations: self-attention's, and batch_dot."""

from operators.cases import Node, Variable
from operators.inputs import Random
from operators.mxnet.fused import FLOAT_OUTPUT, PREFIXES, SUMS_ONLY, fused_case
from operators.quantized_cases import calibrated, span, steps

OUTPUTS = (None, calibrated(-9.1, 7), SUMS_ONLY, FLOAT_OUTPUT)
BATCH, TIME, HEADS, WIDTH = 2, 5, 3, 36


def product(name, output, attrs, operands, mxnet, **options):
    """Each operand is a shape, and the keywords of its input."""
    if output is None:
        inputs = [Random(*shape, axes=own.get("axes")) for shape, own in operands]
    else:
        inputs = [steps(*shape, **own) for shape, own in operands]
        inputs += [*span(0, 3.1), *span(0, 1.7)][: 2 * len(operands)]
    return fused_case(f"{PREFIXES[mxnet]}_{name}", output, attrs, inputs, mxnet=mxnet, **options)


def attention(output, mxnet):
    if mxnet == 1:
        packed = (TIME, BATCH, WIDTH), {"axes": "TN."}
        weights = (BATCH * HEADS, TIME, TIME), {"axes": "MTT", "dtype": "uint8"}
        operands = [packed, weights]
    else:
        packed = (BATCH, TIME, WIDTH), {"axes": "NT."}
        weights = (BATCH, HEADS, TIME, TIME), {"axes": "N.TT", "dtype": "uint8"}
        operands = [weights, packed]
    options = {} if output is None else {"dtypes": "int8"}
    attrs = f"heads={HEADS}"
    for name, own in (("selfatt_qk", [packed]), ("selfatt_valatt", operands)):
        # MXNet 1.x takes the shapes from the operator that the node replaces.
        plain = Node(f"_contrib_interleaved_matmul_{name}", attrs, *(Variable() for _ in own))
        subgraphs = [[plain]] if mxnet == 1 else []
        yield product(name, output, attrs, own, mxnet, subgraphs=subgraphs, **options)


def batch_dot(output, attrs, left, right):
    return product("batch_dot", output, attrs, [(left, {}), (right, {"dtype": "int8"})], 2)


CASES = [
    *(case for output in OUTPUTS for mxnet in PREFIXES for case in attention(output, mxnet)),
    *(batch_dot(output, "", (2, 3, 4), (2, 4, 5)) for output in OUTPUTS),
    *(batch_dot(output, "transpose_a=True", (2, 4, 3), (2, 4, 5)) for output in OUTPUTS[:2]),
    *(batch_dot(output, "transpose_b=True", (2, 2, 3, 4), (2, 2, 5, 4)) for output in OUTPUTS[:2]),
]
