"""NumPy's products of tensors, traces and polynomials."""

from numpy import inf

from operators.cases import ALL, FLOATS, HALF_AS_SINGLE, NUMERIC
from operators.inputs import Edges, Random, Values, Weight
from operators.numpy_cases import SERIES, numpy_case, renamed
from operators.tolerances import SUMS

DOTS = [
    ((4,), (4,)),
    ((2, 3, 4), (4,)),
    ((4,), (4, 5)),
    ((2, 3, 4), (4, 5)),
    ((4,), (2, 4, 3)),
    ((2, 3, 4), (5, 4, 6)),
    ((), (2, 3)),
    ((2, 3), ()),
    ((2, 0), (0, 3)),
    ((0, 2), (2, 3)),
]
MATMULS = [
    ((4,), (4,)),
    ((2, 3, 4), (4,)),
    ((4,), (2, 4, 3)),
    ((2, 1, 3, 4), (5, 4, 6)),
    ((2, 0), (0, 3)),
    ((0, 3, 2), (2, 3)),
]
TENSORDOTS = [
    ("a_axes_summed=(2,0) b_axes_summed=(0,1)", (2, 3, 4), (4, 2, 5)),
    ("a_axes_summed=(-1,0) b_axes_summed=(-1,-2)", (2, 3), (2, 3)),
    ("a_axes_summed=() b_axes_summed=()", (2, 3), (4,)),
    ("a_axes_summed=() b_axes_summed=()", (), (4,)),
]
COUNTED_TENSORDOTS = [(0, (2,), (3, 4)), (1, (2, 3), (3, 4)), (2, (2, 3, 4), (3, 4)), (0, (3,), ())]
EINSUMS = [
    ("bhqd,bhkd->bhqk", (2, 3, 4, 5), (2, 3, 6, 5)),
    ("ij,jk,kl->li", (2, 3), (3, 4), (4, 5)),
    ("ba", (2, 3)),
    ("aB,Bc", (2, 3), (3, 4)),
    ("ii", (3, 3)),
    ("iji->ij", (3, 2, 3)),
    ("ijk->j", (2, 3, 4)),
    ("i,j", (2,), (3,)),
    ("i,i", (3,), (3,)),
    ("...ij,...jk", (2, 1, 3, 4), (5, 4, 2)),
    ("i...,i->...", (2, 3, 4), (2,)),
    ("ij,ij->j", (1, 3), (2, 3)),
    ("ij,jk->ik", (1, 3), (3, 1)),
    (",ij", (), (2, 3)),
    ("ij,jk", (2, 0), (0, 3)),
]
KRONS = [((2, 3), (4, 2)), ((3,), (2, 2, 2)), ((2, 1, 3), (2,)), ((), (3,)), ((0, 2), (2, 2))]
CROSSES = [
    ({}, (3,), (3,)),
    ({}, (2,), (2,)),
    ({}, (4, 2), (4, 3)),
    ({}, (4, 1, 3), (1, 5, 2)),
    ("axisc=0", (4, 2), (2,)),
    ("axisa=0 axisb=1 axisc=1", (3, 4, 5), (4, 3, 5)),
]
TRACES = [{}, "offset=1 axis1=2 axis2=0", "offset=-1 axis1=-2 axis2=-1", "offset=9"]


def product(op, attrs, *shapes, **options):
    options = {"within": SUMS, "symbolic": ALL} | options
    return numpy_case(op, attrs, *(Random(shape) for shape in shapes), **options)


def einsum(subscripts, *shapes, optimize=0, **options):
    attrs = {"subscripts": subscripts, "num_args": len(shapes), "optimize": optimize}
    return product("_npi_einsum", attrs, *shapes, **options)


def cases_of_series(mxnet):
    dot, trace = renamed("dot", mxnet), renamed("trace", mxnet)
    floats = {"dtypes": FLOATS, "widened": HALF_AS_SINGLE, "mxnet": mxnet}
    yield from (product(dot, {}, *shapes, mxnet=mxnet) for shapes in DOTS)
    yield from (product(op, {}, (2, 3), (3, 4), **floats) for op in (dot, "_npi_matmul"))
    yield product("_npi_tensordot", *TENSORDOTS[0], **floats)
    yield product("_npi_tensordot_int_axes", "axes=1", (2, 3), (3,), **floats)
    yield einsum("ij, jk -> ik", (2, 3), (3, 4), dtypes=NUMERIC, mxnet=mxnet)
    yield einsum(*EINSUMS[1], optimize=1, mxnet=mxnet)
    yield product(trace, {}, (3, 3), dtypes=NUMERIC, mxnet=mxnet)
    yield from (product(trace, attrs, (3, 4, 5), mxnet=mxnet) for attrs in TRACES)
    yield product("_npi_polyval", {}, (4,), (2, 3), dtypes=NUMERIC, mxnet=mxnet)


CASES = [
    *(case for mxnet in SERIES for case in cases_of_series(mxnet)),
    numpy_case("_np_dot", Random(2, 3), Weight(3, 4), within=SUMS),
    product("_np_dot", {}, (2, 3), (2, 3), invalid="inner size"),
    *(product("_npi_matmul", {}, *shapes) for shapes in MATMULS),
    product("_npi_matmul", {}, (), (3,), invalid="rank 1 or more"),
    *(product("_npi_tensordot", *form) for form in TENSORDOTS),
    *(product("_npi_tensordot_int_axes", f"axes={n}", a, b) for n, a, b in COUNTED_TENSORDOTS),
    *(einsum(*form) for form in EINSUMS),
    einsum("ij->ik", (2, 3), invalid="new or repeated"),
    einsum("ijk", (2, 3), invalid="must have rank 3"),
    *(product("_npi_kron", {}, *shapes, mxnet=2) for shapes in KRONS),
    product("_npi_kron", {}, (2, 2), (3,), dtypes=NUMERIC, mxnet=2),
    *(product("_npi_cross", *form, symbolic=None, mxnet=2) for form in CROSSES),
    numpy_case("_npi_cross", Random(4, 3), Random(4, 3), dtypes=NUMERIC, within=SUMS, mxnet=2),
    numpy_case("_npi_cross", Values([1, 2]), Values([inf, 1, 3]), symbolic=None, mxnet=2),
    product("_npi_cross", {}, (4,), (4,), mxnet=2, invalid="2 or 3 components"),
    numpy_case("_npi_polyval", Weight(3), Edges(), within=SUMS),
    numpy_case("_npi_polyval", Weight(40), Random(5, low=-1, high=1), within=SUMS),
    product("_npi_polyval", {}, (2,), ()),
    product("_npi_polyval", {}, (0,), (3,)),
]
