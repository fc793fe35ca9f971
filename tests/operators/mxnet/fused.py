"""Convolutions and dense layers with the steps that MXNet's oneDNN backend fuses into them."""

from operators.cases import Case
from operators.fused_layers import RELU, fused_steps
from operators.inputs import Random
from operators.quantized_cases import (
    EIGHT_BITS,
    calibrated,
    floats,
    quantized_case,
    span,
    steps,
    stored_steps,
)
from operators.tolerances import SUMS

PREFIXES = {1: "_sg_mkldnn", 2: "_sg_onednn"}
NARROW = calibrated(-4.3, 5.1)
SUMS_ONLY = ""
FLOAT_OUTPUT = "enable_float_output=True"

CLIP = ("clip", "a_min=0 a_max=2")
LEAKY = ("LeakyReLU", "act_type=leaky slope=0.2")
GELU = ("LeakyReLU", "act_type=gelu")
ELU = ("LeakyReLU", "act_type=elu slope=0.7")
SIGMOID, TANH, SOFTRELU = (("Activation", f"act_type={k}") for k in ("sigmoid", "tanh", "softrelu"))
SMOOTH = (SIGMOID, TANH, SOFTRELU, GELU, ELU)
NORM = "fix_gamma=False eps=0.01"
NOT_FUSED = "does not fuse"
SAME = "kernel=(3,3) pad=(1,1)"


def in_float32(outputs):
    """Some of oneDNN's kernels round int32 sums to float32 and back, and others do not."""
    return [output.astype("float32") for output in outputs]


def fused_case(op, output, flags, inputs, **options):
    """`output` is None for a layer of floats, and else the attributes of a quantised one."""
    if output is None:
        return Case(op, flags, *inputs, within=SUMS, **options)
    if output == FLOAT_OUTPUT:
        options = {"outputs": 1, "within": SUMS} | options
    return quantized_case(op, "quantized=true", output, flags, *inputs, **options)


def convolution(
    output,
    attrs=SAME,
    *,
    data=(2, 4, 4, 5),
    weight=(4, 4, 3, 3),
    bias=1,
    addend=None,
    mxnet=1,
    dtypes=EIGHT_BITS,
    flags="",
    fed_range=False,
    refused=None,
    **fused,
):
    """`addend` is a dtype, and `bias` the size of the bias."""
    attrs = f"num_filter={weight[0]} no_bias={not bias} {attrs}"
    own_flags, subgraphs = fused_steps("Convolution", attrs, add=bool(addend), **fused)
    draw = Random if output is None else steps
    inputs = [draw(*data), floats(*weight, low=-0.4, high=0.4)]
    inputs += [floats(weight[0], low=-bias, high=bias)] if bias else []
    if "norm" in fused:
        inputs += [*(floats(weight[0]) for _ in range(3)), floats(weight[0], low=0.5, high=2)]
    inputs += [draw(*data, dtype=addend)] if addend else []
    if output is not None:
        inputs += span(0, 3.1, fed=fed_range) + (span(0, 2.3) if addend else [])
    options = {"dtypes": "float32" if output is None else dtypes, "subgraphs": subgraphs}
    op = f"{PREFIXES[mxnet]}_conv"
    return fused_case(
        op, output, flags or own_flags, inputs, mxnet=mxnet, refused=refused, **options
    )


def dense(
    output,
    attrs="",
    *,
    data=(6, 12),
    bias=1,
    bias_dtype="int8",
    per_channel=False,
    fed_range=False,
    addend=None,
    act=None,
    mxnet=1,
    **options,
):
    attrs = f"num_hidden=7 no_bias={not bias} {attrs}"
    flags, subgraphs = fused_steps("FullyConnected", attrs, act=act, add=bool(addend))
    inputs, ranges = (
        [Random(*data) if output is None else steps(*data)],
        span(0, 3.1, fed=fed_range),
    )
    if output is None or per_channel:
        inputs += [floats(7, 12, low=-0.6, high=0.6), *([floats(7)] if bias else [])]
    else:
        inputs += [
            stored_steps(7, 12),
            *([steps(7, dtype=bias_dtype, weight=True)] if bias else []),
        ]
        ranges += span(-0.6, 0.6) + (span(-bias, bias) if bias else [])
    if per_channel:
        flags["channel_wise_quantize"] = "True"
    if addend:
        inputs.append((Random if addend == "float32" else steps)(data[0], 7, dtype=addend))
        ranges += span(0, 2.3) if addend in EIGHT_BITS else []
    inputs += [] if output is None else ranges
    op = f"{PREFIXES[mxnet]}_fully_connected"
    return fused_case(op, output, flags, inputs, mxnet=mxnet, subgraphs=subgraphs, **options)


def convolutions(mxnet):
    def case(*arguments, **options):
        return convolution(*arguments, mxnet=mxnet, **options)

    def unsigned(*arguments, **options):
        return case(*arguments, dtypes="uint8", **options)

    for output in (None, NARROW, SUMS_ONLY):
        yield case(output)
        yield case(output, norm=NORM, act=RELU, bias=0)
        yield unsigned(output, norm="", act=CLIP)
        yield unsigned(output, act=LEAKY)
    for act in SMOOTH:
        yield case(None, act=act)
        yield unsigned(NARROW, act=act)
    yield case(None, addend="float32", norm=NORM, act_after=RELU)
    yield case(None, addend="float32", act=TANH)
    for addend in EIGHT_BITS:
        yield unsigned(NARROW, addend=addend, norm=NORM, act_after=RELU)
        yield case(NARROW, addend=addend)
        yield unsigned(SUMS_ONLY, addend=addend, act_after=RELU)
    yield unsigned(NARROW, addend="int8", act=CLIP, refused=NOT_FUSED)
    yield unsigned(NARROW, addend="int8", act_after=LEAKY)
    yield unsigned(NARROW, act=RELU, flags="with_relu=true")
    yield case(NARROW, fed_range=True)
    yield unsigned(calibrated(-3e6, 3e6), bias=3e6)
    yield case(NARROW, "kernel=(2,3) stride=(2,1) dilate=(1,2)", weight=(5, 4, 2, 3))
    yield case(NARROW, f"{SAME} num_group=4", weight=(4, 1, 3, 3), act=RELU)
    yield case(NARROW, f"{SAME} num_group=2", weight=(8, 4, 3, 3), data=(2, 8, 3, 3))
    yield case(NARROW, f"{SAME} num_group=2", weight=(32, 16, 3, 3), data=(1, 32, 2, 2))
    yield case(NARROW, f"{SAME} num_group=4", weight=(8, 1, 3, 3))
    yield case(NARROW, f"{SAME} num_group=32", weight=(128, 4, 3, 3), data=(1, 128, 1, 2))
    yield case(SUMS_ONLY, f"{SAME} num_group=2", weight=(6, 2, 3, 3))
    yield case(None, f"{SAME} num_group=2", weight=(6, 2, 3, 3))
    yield case(NARROW, "kernel=(2,2,2)", data=(2, 4, 3, 3, 4), weight=(4, 4, 2, 2, 2))
    yield case(None, "kernel=(3,)", data=(2, 4, 7), weight=(4, 4, 3), act=RELU)
    if mxnet == 2:
        yield case(FLOAT_OUTPUT)
        yield unsigned(FLOAT_OUTPUT, norm=NORM, act=CLIP)
        yield case(FLOAT_OUTPUT, addend="int8", act_after=RELU)
        yield case(None, adds_data=True)
        yield case(NARROW, adds_data=True, act_after=RELU)
        yield unsigned(NARROW, addend="int8", act_after=GELU)
        yield unsigned(NARROW, addend="uint8", act_after=SOFTRELU)


def dense_layers(mxnet):
    def case(*arguments, **options):
        return dense(*arguments, mxnet=mxnet, **options)

    for output in (None, NARROW, SUMS_ONLY, FLOAT_OUTPUT):
        yield case(output)
        yield case(output, data=(3, 2, 6), act=RELU, bias=0)
        yield case(output, "flatten=False", data=(3, 2, 12))
    for act in (*SMOOTH, CLIP, LEAKY, ("square",), ("abs",), ("exp",)):
        yield case(None, act=act)
        yield case(NARROW, act=act, dtypes="int8")
    yield case(FLOAT_OUTPUT, act=GELU)
    yield case(NARROW, per_channel=True)
    yield case(NARROW, per_channel=True, act=RELU, bias=0)
    yield case(FLOAT_OUTPUT, "flatten=False", data=(3, 2, 12), per_channel=True)
    # A bias this large makes MXNet coarsen the weights.
    yield case(SUMS_ONLY, bias=3e5, defined=in_float32)
    yield case(SUMS_ONLY, bias=3e5, fed_range=True, defined=in_float32)
    yield case(NARROW, fed_range=True)
    if mxnet == 2:
        yield case(NARROW, bias_dtype="int32")
        yield case(None, addend="float32")
        yield case(None, addend="float32", act=RELU)
        yield case(FLOAT_OUTPUT, addend="float32")
        yield case(NARROW, addend="int8")
        yield case(NARROW, addend="uint8", refused="garbles")
        yield case(SUMS_ONLY, addend="int8")
        yield case(NARROW, addend="uint8", act=RELU, refused=NOT_FUSED)


CASES = [case for mxnet in PREFIXES for case in (*convolutions(mxnet), *dense_layers(mxnet))]
