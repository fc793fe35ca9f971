"""The fused steps of attention."""

from operators.cases import ALL, FLOATS, HALF_AS_SINGLE, NUMERIC, Case
from operators.inputs import Random, Values
from operators.tolerances import SUMS, ULPS


def interleaved(name, heads, *inputs, **options):
    op = f"_contrib_interleaved_matmul_{name}"
    options |= {"dtypes": FLOATS, "widened": HALF_AS_SINGLE | {"float64": "float32"}}
    return Case(op, f"heads={heads}", *inputs, within=SUMS.at("float32"), **options)


def attention_cases(heads, width):
    def projections(time, count, axes):
        return Random(time, 2, heads * count * width, axes=axes)

    own, other = projections(5, 3, "TN."), projections(4, 2, "SN.")
    return [
        interleaved("selfatt_qk", heads, own),
        interleaved("selfatt_valatt", heads, own, Random(2 * heads, 5, 5, axes="BTT")),
        interleaved("encdec_qk", heads, projections(5, 1, "TN."), other),
        interleaved("encdec_valatt", heads, other, Random(2 * heads, 5, 4, axes="BTS")),
    ]


def window_cases(w, symmetric):
    def case(name, *inputs, **options):
        attrs = f"w={w} symmetric={symmetric}"
        return Case(f"_contrib_sldwin_atten_{name}", attrs, *inputs, mxnet=2, **options)

    def tokens(width):
        return Random(2, 7, 3, width, axes="NT..")

    dilations = Values([1, 2, 3], dtype="int32")
    scores = tokens(1 + w * (2 if symmetric else 1))
    return [
        case("score", tokens(4), tokens(4), dilations, within=SUMS),
        case("context", scores, tokens(4), dilations, within=SUMS),
        case("mask_like", scores, dilations, Values([7, 4], dtype="int32", axes="N")),
    ]


CASES = [
    Case("_contrib_div_sqrt_dim", Random(2, 3, 7), dtypes=NUMERIC, symbolic=ALL, within=ULPS),
    *attention_cases(heads=3, width=2),
    *attention_cases(heads=1, width=5),
    *window_cases(2, symmetric=True),
    *window_cases(3, symmetric=False),
    *window_cases(0, symmetric=True),
]
