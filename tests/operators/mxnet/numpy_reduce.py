"""NumPy's reductions."""

from numpy import inf, nan

from operators.cases import ALL, FLOATS, NUMERIC, WITH_BOOL
from operators.inputs import Random, Values
from operators.mxnet.reduce import SPECIAL_ROWS
from operators.numpy_cases import SERIES, numpy_case, renamed
from operators.tolerances import EXACT, SUMS, ULPS

AXES = [{}, "axis=None keepdims=True", "axis=()", "axis=(2,0)", "axis=-1 keepdims=True"]
SPECIAL = Values([*SPECIAL_ROWS, [nan, -inf, -inf], [nan, inf, inf]])


def cases_of(op, mxnet, within):
    options = {"within": within, "mxnet": mxnet}
    yield numpy_case(op, "axis=1", Random(2, 3, 4), dtypes=WITH_BOOL, **options)
    yield numpy_case(op, "axis=1", SPECIAL, within=ULPS, mxnet=mxnet)
    yield numpy_case(op, Values(2.5), **options)
    for axes in AXES:
        yield numpy_case(op, axes, Random(2, 3, 4), symbolic=ALL, **options)


def conversions_of(op, mxnet):
    options = {"within": SUMS, "mxnet": mxnet}
    x = Random(2, 5, low=1, high=9)
    yield numpy_case(op, "axis=1 dtype=int32", x, dtypes=("float32", "int8"), **options)
    yield numpy_case(op, "axis=1 dtype=float64", x, dtypes=("float16", "uint8"), **options)
    yield numpy_case(op, Random(7, low=90, high=120), dtypes=("int8", "int32"), **options)


def empties_of(op, mxnet, axes=(0, 1)):
    for axis in axes:
        yield numpy_case(op, f"axis={axis}", Random(2, 0), mxnet=mxnet)


def searches_of(op, mxnet):
    yield numpy_case(op, "axis=1", Random(2, 5, 3), dtypes=WITH_BOOL, mxnet=mxnet)
    yield numpy_case(op, "axis=-1", SPECIAL, dtypes=FLOATS, mxnet=mxnet)
    for attrs in ({}, "axis=0 keepdims=True", "axis=None keepdims=True"):
        yield numpy_case(op, attrs, Random(2, 5, 3), symbolic=ALL, mxnet=mxnet)
    yield numpy_case(op, Values(2.5), mxnet=mxnet)
    yield numpy_case(op, "axis=1", Random(0, 3), mxnet=mxnet)
    yield numpy_case(op, "axis=0", Random(0, 3), mxnet=mxnet, invalid="elements to choose from")
    # Positions that the dtype cannot hold.
    far = Values([*[1] * 2049, 0, 1, 2])
    yield numpy_case(op, far, dtypes=("int8", "uint8", "float16"), mxnet=mxnet)


def running_sums_of(op, mxnet):
    options = {"within": SUMS, "mxnet": mxnet}
    yield numpy_case(op, "axis=1", Random(2, 5, 3, high=99), dtypes=WITH_BOOL, **options)
    for attrs in ({}, "axis=2 dtype=int32", "axis=0 dtype=float64"):
        yield numpy_case(op, attrs, Random(2, 5, 3), symbolic=ALL, **options)
    yield numpy_case(op, "axis=1", SPECIAL, **options)
    yield numpy_case(op, Values(2.5), **options)
    yield from empties_of(op, mxnet)


def averages_of(mxnet):
    op, options = "_npi_average", {"within": SUMS, "mxnet": mxnet, "outputs": 2}
    x, weights = Random(2, 3, 4), Random(2, 3, 4, low=1, high=4)
    yield numpy_case(op, "axis=1 returned=True", x, weights, dtypes=NUMERIC, **options)
    for axis in ("None", "(0,-1)"):
        attrs = f"axis={axis} returned=True"
        yield numpy_case(op, attrs, x, weights, symbolic=ALL, **options)
        yield numpy_case(op, attrs, "weighted=False", x, symbolic=ALL, **options)
    for axis, size in [(1, 3), (-1, 4)]:
        yield numpy_case(op, f"axis={axis} returned=True", x, Random(size, low=1), **options)
    yield numpy_case(op, "axis=0 weighted=False", x, dtypes=NUMERIC, within=SUMS, mxnet=mxnet)
    yield numpy_case(op, x, Random(4), mxnet=mxnet, invalid="exactly one axis")


def cases_of_series(mxnet):
    for op in (renamed("sum", mxnet), renamed("prod", mxnet), "_npi_mean"):
        yield from cases_of(op, mxnet, SUMS)
        yield from conversions_of(op, mxnet)
        # MXNet 1.x fails where the result is empty too.
        yield from empties_of(op, mxnet, (1,) if mxnet == 1 else (0, 1))
    for name in ("max", "min", "all", "any"):
        yield from cases_of(renamed(name, mxnet), mxnet, EXACT)
    for name in ("all", "any"):
        yield from empties_of(renamed(name, mxnet), mxnet)
    for op in ("_npi_var", "_npi_std"):
        yield from cases_of(op, mxnet, SUMS)
        yield from conversions_of(op, mxnet)
        yield numpy_case(op, "axis=0 ddof=1", Random(5, 3), within=SUMS, mxnet=mxnet)
    yield from searches_of("_npi_argmax", mxnet)
    yield from searches_of("_npi_argmin", mxnet)
    yield from running_sums_of(renamed("cumsum", mxnet), mxnet)
    yield from averages_of(mxnet)


CASES = [
    *(case for mxnet in SERIES for case in cases_of_series(mxnet)),
    numpy_case("_np_sum", "axis=0", Values(2.5)),
    numpy_case("_np_sum", "dtype=float32", Random(9), dtypes="bool"),
    numpy_case("_np_sum", "initial=1", Random(3), invalid="does not implement initial"),
    numpy_case("_np_sum", "axis=(1,-1)", Random(2, 3), invalid="listed twice"),
    numpy_case("_np_max", "axis=1", Random(2, 0), invalid="elements to choose from"),
]
