"""The operators on quantised tensors."""

from operators.cases import ALL
from operators.inputs import Indices
from operators.quantized_cases import (
    calibrated,
    floats,
    quantized_case,
    span,
    steps,
    stored_steps,
)
from operators.tolerances import ULPS


def unary(name, attrs, *shape, **options):
    op = name if name.startswith("_") else f"_contrib_quantized_{name}"
    return quantized_case(op, attrs, steps(*shape), *span(0, 3), **options)


def pooling(attrs, **options):
    return unary("pooling", attrs, 2, 3, 7, 8, **options)


def concat(dim, *parts, **options):
    """Each part is a dtype and the ends of a range."""
    return quantized_case(
        "_contrib_quantized_concat",
        f"dim={dim} num_args={len(parts)}",
        *(steps(2, 3, 4, 5, dtype=dtype) for dtype, _, _ in parts),
        *(end for _, low, high in parts for end in span(low, high)),
        dtypes="float32",
        **options,
    )


def operands(right):
    return steps(2, 3, 4, 5), steps(2, 3, 4, 5, dtype=right), *span(0, 3.1), *span(0, 1.7)


def multiply(attrs, **options):
    op = "_contrib_quantized_elemwise_mul"
    return quantized_case(op, attrs, *operands("int8"), dtypes="int8", **options)


def batch_norm(attrs, **options):
    vectors = floats(3), floats(3), floats(3), floats(3, low=0.5, high=2)
    inputs = steps(2, 3, 4, 5), *vectors, *span(0, 3.1)
    return quantized_case(
        "_contrib_quantized_batch_norm", attrs, calibrated(-2, 2.3), *inputs, **options
    )


def layer(name, attrs, data, weight, **options):
    tensors, ranges = [steps(*data), stored_steps(*weight)], [*span(0, 3.1), *span(-0.4, 0.4)]
    if "no_bias=True" not in attrs:
        tensors.append(stored_steps(weight[0]))
        ranges += span(-0.9, 0.9)
    return quantized_case(f"_contrib_quantized_{name}", attrs, *tensors, *ranges, **options)


def convolution(attrs, weight, data=(2, 4, 6, 7), **options):
    return layer("conv", f"num_filter={weight[0]} {attrs}", data, weight, **options)


def dense(attrs, data, features, **options):
    return layer("fully_connected", f"num_hidden=5 {attrs}", data, (5, features), **options)


def embedding(**options):
    inputs = Indices(2, 3, below=7), stored_steps(7, 4), *span(-2, 2)
    attrs = "input_dim=7 output_dim=4"
    return quantized_case(
        "_contrib_quantized_embedding", attrs, *inputs, dtypes="float32", **options
    )


CASES = [
    unary("act", "act_type=relu", 2, 3, 4, 5, symbolic=ALL),
    unary("act", "act_type=relu", 3, 20, mxnet=2),
    unary("act", "act_type=tanh", 3, 20, dtypes="int8", invalid="must be relu"),
    unary("flatten", "", 2, 3, 4, symbolic=ALL),
    unary("flatten", "", 2, 3, 4, 5, mxnet=2),
    unary("reshape", "shape=(0,-1,2)", 2, 3, 4, mxnet=2),
    unary("reshape", "shape=(-1,0) reverse=True", 2, 3, 4, mxnet=2),
    unary("transpose", "axes=(0,2,1)", 2, 3, 4, mxnet=2, symbolic=ALL),
    unary("transpose", "", 2, 3, 4, mxnet=2),
    unary("_npx_quantized_reshape", "newshape=(-2,-5)", 2, 3, 4, mxnet=2, numpy=True),
    unary("_npx_quantized_reshape", "newshape=(-1,-2) reverse=True", 2, 3, 4, mxnet=2, numpy=True),
    unary("_npx_quantized_transpose", "axes=(1,0,2)", 2, 3, 4, mxnet=2, numpy=True),
    embedding(),
    embedding(mxnet=2),
    #
    *(
        pooling(f"pool_type={kind} {window}")
        for kind in ("max", "avg")
        for window in (
            "kernel=(3,3) stride=(2,2) pad=(1,1)",
            "kernel=(3,3) stride=(2,2) pooling_convention=full",
            "kernel=(1,1) global_pool=True",
        )
    ),
    pooling("pool_type=avg kernel=(2,2) stride=(2,2)"),
    pooling("pool_type=avg kernel=(3,3) pad=(1,1) count_include_pad=False"),
    pooling("pool_type=avg kernel=(3,3) stride=(2,2) pooling_convention=full", mxnet=2),
    pooling("pool_type=max kernel=(2,3) stride=(2,1)", symbolic=ALL),
    pooling("pool_type=sum kernel=(2,2)", dtypes="int8", invalid="max or avg"),
    unary("pooling", "pool_type=max kernel=(2,2,2)", 2, 3, 4, 5, 3),
    #
    concat(1, ("uint8", 0, 3), ("uint8", 0, 3)),
    concat(1, ("uint8", 0, 3.1), ("uint8", 0, 1.7), ("uint8", 0, 2.3)),
    concat(2, ("int8", -3.1, 3.1), ("int8", -1.7, 1.7)),
    concat(0, ("int8", -1.7, 1.7), ("uint8", 0, 3.1)),
    concat(3, ("uint8", 0, 1.7), ("int8", -3.1, 2), mxnet=2),
    #
    *(
        quantized_case("_contrib_quantized_elemwise_add", bounds, *operands(right), mxnet=mxnet)
        for bounds in (calibrated(-3, 3.7), "")
        for right in ("int8", "uint8")
        for mxnet in (1, 2)
    ),
    multiply(""),
    multiply(calibrated(-5.3, 5.3)),
    multiply(calibrated(-2, 2), mxnet=2),
    multiply("enable_float_output=True", outputs=1, within=ULPS),
    #
    batch_norm(""),
    batch_norm("fix_gamma=False eps=0.1"),
    batch_norm("fix_gamma=False", mxnet=2),
    #
    convolution("kernel=(3,3)", (5, 4, 3, 3)),
    convolution("kernel=(3,2) stride=(2,1) pad=(1,0) no_bias=True", (4, 4, 3, 2)),
    convolution("kernel=(2,2) dilate=(2,2)", (4, 4, 2, 2), mxnet=2),
    convolution("kernel=(2,2,2)", (4, 2, 2, 2, 2), data=(2, 2, 3, 4, 5)),
    dense("", (3, 8), 8),
    dense("no_bias=True", (3, 2, 4), 8),
    dense("flatten=False", (3, 2, 4), 4),
    dense("", (3, 8), 8, mxnet=2),
]
