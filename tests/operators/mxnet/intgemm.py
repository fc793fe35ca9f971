"""The operators of the intgemm library, which only MXNet 2.0's wheel has."""

from operators.cases import Case, Node
from operators.inputs import Indices, Random, Values, Weight
from operators.quantized_cases import floats
from operators.tolerances import SUMS

LARGEST = "_contrib_intgemm_maxabsolute"
PREPARE_DATA = "_contrib_intgemm_prepare_data"
PREPARE = "_contrib_intgemm_prepare_weight"
TAKE = "_contrib_intgemm_take_weight"
MULTIPLY = "_contrib_intgemm_fully_connected"
HIDDEN = "depends on the processor"


def scalar(value):
    return Values([value], dtype="float32", weight=True)


def integers(*shape, **options):
    return Random(*shape, low=-127, high=127, dtype="int8", **options)


def product(attrs, data, weight, *rest, **options):
    return Case(MULTIPLY, "num_hidden=8", attrs, data, weight, *rest, mxnet=2, **options)


def from_floats(rows=8):
    return Node(PREPARE, floats(rows, 64), scalar(0.9))


def from_integers():
    return Node(PREPARE, "already_quantized=True", integers(8, 64, weight=True))


SUMS_ONLY = "out_type=int32 no_bias=True"
TAKEN = Node(TAKE, from_floats(24), Indices(8, below=24, dtype="int32", weight=True))

CASES = [
    Case(LARGEST, Random(3, 37, low=-3), mxnet=2),
    Case(LARGEST, Random(2, 3, 4, high=5), mxnet=2),
    Case(PREPARE_DATA, Random(3, 37), scalar(1.7), mxnet=2),
    Case(PREPARE_DATA, (data := Random(3, 64)), Node(LARGEST, data), mxnet=2),
    product("", Random(3, 64), from_floats(), scalar(0.01), Weight(8), within=SUMS),
    product("no_bias=True", integers(3, 64), from_integers(), scalar(0.01), within=SUMS),
    product("flatten=False", Random(3, 2, 64), from_floats(), scalar(2), Weight(8), within=SUMS),
    product("out_type=int32", integers(3, 64), from_integers(), Weight(8, dtype="int32")),
    product(SUMS_ONLY, Random(3, 64), from_floats()),
    product(SUMS_ONLY, integers(3, 64), integers(8, 64, weight=True), refused=HIDDEN),
    product(SUMS_ONLY, integers(3, 64), from_floats(), covers=PREPARE),
    product(SUMS_ONLY, integers(3, 64), from_integers(), covers=PREPARE),
    Case(PREPARE, Random(8, 64), scalar(2), mxnet=2, refused=HIDDEN),
    product(SUMS_ONLY, integers(3, 64), TAKEN, covers=TAKE),
]
