"""Conversions between floats and quantised tensors."""

import numpy as np

from operators.cases import ALL, Case, Node
from operators.inputs import Edges, Random, Values
from operators.quantized_cases import EIGHT_BITS, calibrated, quantized_case, span, steps
from operators.tolerances import ULPS

V2 = "_contrib_quantize_v2"
ASYMMETRIC = "_contrib_quantize_asym"
DEQUANTIZE = "_contrib_dequantize"
# With a range that makes one step 1, these lie on ties.
HALVES = np.arange(-130, 260, 6.5)


def from_floats(op, *arguments, **options):
    return quantized_case(op, *arguments, dtypes="float32", **options)


def requantize(attrs, **options):
    sums = Random(3, 40, low=-90000, high=70000)
    return quantized_case(
        "_contrib_requantize", attrs, sums, *span(-1e5, 1e5), dtypes="int32", **options
    )


def dequantize(*arguments, **options):
    return Case(DEQUANTIZE, *arguments, **{"dtypes": EIGHT_BITS, "within": ULPS} | options)


def outputs_of(node):
    return node[0], node[1], node[2]


QUANTIZED = Node(V2, calibrated(-1.7, 1.9), Random(3, 40))
RESTORED = Node(DEQUANTIZE, *outputs_of(QUANTIZED))

CASES = [
    *(
        from_floats(V2, f"out_type={out_type}", bounds, Random(2, 3, 4, 5))
        for out_type in ("auto", "int8", "uint8")
        for bounds in (calibrated(-1.7, 1.2), calibrated(0, 1.9), "")
    ),
    from_floats(V2, calibrated(0.5, 1.5), Random(3, 40), symbolic=ALL),
    from_floats(V2, Random(3, 40, low=-3, high=1), symbolic=ALL),
    from_floats(V2, calibrated(-127.5, 127.5), Values(HALVES)),
    from_floats(V2, "out_type=auto", calibrated(0, 255.5), Values(HALVES)),
    *(
        from_floats(V2, calibrated(-reach, reach), Values([-reach, 0, reach]))
        for reach in (0.1, 2.117904, 2.64, 3, 7.77, 123.68)
    ),
    from_floats(V2, calibrated(-3, 3), Edges(keep=lambda x: abs(x) < 10)),
    from_floats(V2, calibrated(-3, 3), Values([np.nan, -np.inf, np.inf, 1])),
    from_floats(V2, "out_type=auto", calibrated(0, 3), Values([np.nan, -np.inf, np.inf, 1])),
    from_floats(V2, Values(np.zeros((2, 3)))),
    from_floats(V2, "out_type=auto", calibrated(0, 0), Values([-1, 0, 1])),
    from_floats(V2, calibrated(-1.3, 1.3), RESTORED),
    from_floats(V2, calibrated(-2.3, 2.3), Values(HALVES * (2.3 / 127.5), weight=True)),
    from_floats(V2, "out_type=auto", calibrated(-1.7, 1.2), Random(3, 40), mxnet=2),
    from_floats(V2, "out_type=uint8", Random(3, 40, low=0), mxnet=2),
    quantized_case(V2, "out_type={dtype}", steps(3, 4)),
    quantized_case(V2, "out_type={dtype}", calibrated(0, 3), steps(3, 4)),
    from_floats(V2, calibrated(0, 3), Random(3, 4), "out_type=int4", invalid="int4"),
    #
    dequantize(steps(2, 3, 4, 5), *span(0, 3.3), symbolic=ALL),
    dequantize("out_type=float32", steps(3, 40), *span(-5, 2)),
    dequantize(steps(3, 40), *span(-0.7, 2, fed=True)),
    dequantize(steps(3, 4), *span(0, 0)),
    dequantize(steps(3, 40), *span(-1, 2), mxnet=2),
    dequantize(*outputs_of(QUANTIZED), dtypes="float32"),
    dequantize(*outputs_of(Node(V2, Random(3, 40))), dtypes="float32"),
    dequantize(Random(3, 4), *span(-1, 1), dtypes="int32", invalid="int8 or uint8"),
    #
    *(
        from_floats("_contrib_quantize", attrs, Random(3, 40), *bounds)
        for attrs in ("", "out_type=int8")
        for bounds in (span(0, 1.9), span(-1.8, 1.1, fed=True))
    ),
    from_floats("_contrib_quantize", "out_type=int8", Random(3, 40), *span(-1, 2), mxnet=2),
    #
    *(
        requantize(f"out_type={out_type} {bounds}")
        for out_type in ("auto", "int8", "uint8")
        for bounds in (calibrated(-3.1, 2), calibrated(0, 2.9), "")
    ),
    requantize(calibrated(-3.1, 2), mxnet=2),
    quantized_case("_contrib_requantize", Values([0, 0]), *span(-1, 1), dtypes="int32"),
    #
    from_floats(ASYMMETRIC, calibrated(-1.2, 1.7), Random(3, 4, 10), symbolic=ALL),
    from_floats(ASYMMETRIC, Random(3, 4, 10)),
    from_floats(ASYMMETRIC, Random(3, 40), invalid="rank 3"),
    quantized_case(ASYMMETRIC, steps(3, 4, 5), invalid="must be float32"),
]
