"""NumPy's steps that compute, as MXNet 2.0 saves them."""

from operators.cases import FLOATS, INTEGERS, WITH_BOOL
from random_graphs.step import WIDE, Step, numpy_step

EXACT_UNARY = "negative absolute sign floor ceil trunc fix rint logical_not isfinite".split()
ROUNDED_UNARY = """square sqrt cbrt exp expm1 log log1p log2 log10 sin cos tan arcsin arccos arctan
    sinh cosh tanh arcsinh arccosh arctanh degrees radians""".split()
TESTS = "equal not_equal less less_equal greater greater_equal logical_and logical_or".split()
PROMOTING = ["add", "subtract", "multiply", "true_divide", "mod", "floor_divide"]
DIVIDING = ("true_divide", "mod", "floor_divide", "fmod")
ON_FLOATS = ["power", "copysign", "arctan2", "fmod", "fmax", "fmin", "logaddexp"]


def _broadcasting_with(draw, x):
    shape = [draw.size() if size == 1 else draw.choice([size, size, 1]) for size in x.shape]
    return shape[draw.randint(0, x.ndim) :]


@numpy_step(weight=4)
def unary(draw, x):
    name = draw.choice(EXACT_UNARY + ROUNDED_UNARY)
    return Step(f"_npi_{name}", {}, [x], rounds=name in ROUNDED_UNARY)


@numpy_step(weight=5)
def binary(draw, x):
    name = draw.choice([*PROMOTING, *PROMOTING, *TESTS, *ON_FLOATS * (x.dtype.kind == "f")])
    dtype = draw.choice(WITH_BOOL) if name in PROMOTING and draw.flag(0.4) else x.dtype
    operands = [x, draw.operand(_broadcasting_with(draw, x), dtype)]
    draw.shuffle(operands)
    if name in DIVIDING and not operands[1].all():
        return None
    return Step(f"_npi_{name}", {}, operands, rounds=name not in TESTS)


@numpy_step(weight=3)
def with_scalar(draw, x):
    name = draw.choice([*PROMOTING, "rsubtract", *TESTS, *ON_FLOATS * (x.dtype.kind == "f")])
    if name == "copysign":
        return None  # MXNet cannot bind it in a graph.
    scalar = draw.choice([1, 2, 3, 7, 0.5, 1.3, 2.75] + [-2, -0.7] * (x.dtype.kind != "u"))
    attrs = {"scalar": scalar, "is_int": isinstance(scalar, int)}
    return Step(f"_npi_{name}_scalar", attrs, [x], rounds=name not in TESTS)


@numpy_step(dtypes=INTEGERS, weight=2)
def on_bits(draw, x):
    name = draw.choice(["bitwise_and", "bitwise_or", "bitwise_xor", "gcd", "lcm"])
    other = draw.operand(_broadcasting_with(draw, x), x.dtype)
    return Step(f"_npi_{name}", {}, [x, other], opset=18)


@numpy_step(dtypes=WITH_BOOL, weight=2)
def where(draw, x):
    condition = draw.operand(_broadcasting_with(draw, x), "bool")
    if draw.flag():
        return Step("_npi_where", {}, [condition, x, draw.operand(x.shape, x.dtype)])
    return Step("_npi_where_lscalar", {"scalar": 2}, [x, draw.fresh(x.shape, "float32")])


@numpy_step(dtypes=WITH_BOOL, weight=2)
def cast(draw, x):
    return Step("Cast", {"dtype": draw.choice([*FLOATS, "int32", "int64", "bool"])}, [x])


@numpy_step(rank=(1, 5), weight=4)
def reduce(draw, x):
    name = draw.choice(["sum", "prod", "max", "min", "all", "any"])
    if x.dtype.kind == "f" and draw.flag():
        name = draw.choice(["mean", "var", "std"])
    attrs = {"axis": draw.axes(x) or None, "keepdims": draw.flag()}
    return Step(f"_npi_{name}", attrs, [x], rounds=name not in ("max", "min"))


@numpy_step(rank=(1, 5), weight=2)
def along_axis(draw, x):
    name = draw.choice(["argmax", "argmin", "cumsum"])
    attrs = {"axis": draw.choice([None, *range(x.ndim)])}
    return Step(f"_npi_{name}", attrs, [x], rounds=name == "cumsum")


@numpy_step(rank=(1, 4), dtypes=WIDE, weight=4)
def product(draw, x):
    inner = x.shape[-1]
    matrix = (inner, draw.size())
    options = [
        ("_npi_dot", {}, draw.choice([(inner,), matrix, (2, *matrix)])),
        ("_npi_matmul", {}, draw.choice([(inner,), matrix, x.shape[:-2] + matrix])),
        ("_npi_tensordot_int_axes", {"axes": 1}, matrix),
        ("_npi_einsum", {"subscripts": "...i,ij->j...", "num_args": 2, "optimize": 0}, matrix),
        ("_npi_kron", {}, draw.shape(1, 2)),
    ]
    op, attrs, shape = draw.choice(options)
    return Step(op, attrs, [x, draw.operand(shape, x.dtype)], rounds=True)


@numpy_step(rank=(2, 5))
def trace(draw, x):
    first, second = draw.sample(range(x.ndim), 2)
    attrs = {"offset": draw.randint(-1, 1), "axis1": first, "axis2": second}
    return Step("_npi_trace", attrs, [x], rounds=True)
