"""Arithmetic, reductions and sorting."""

import numpy as np

from operators.cases import FLOATS, NUMERIC
from random_graphs.step import WIDE, Step, step

EXACT_UNARY = "abs negative sign relu floor ceil round rint trunc fix logical_not _copy".split()
ROUNDED_UNARY = """square sqrt rsqrt cbrt rcbrt exp expm1 log log1p log2 log10 reciprocal sin cos
    tan arcsin arccos arctan sinh cosh tanh arcsinh arccosh arctanh erf erfinv gamma gammaln sigmoid
    softsign degrees radians""".split()
COMPARISONS = "equal not_equal greater greater_equal lesser lesser_equal".split()
COMPARISONS += ["logical_and", "logical_or", "logical_xor"]


@step(weight=2)
def exact_unary(draw, x):
    return Step(draw.choice(EXACT_UNARY), {}, [x])


@step(dtypes=FLOATS, weight=4)
def rounded_unary(draw, x):
    return Step(draw.choice(ROUNDED_UNARY), {}, [x], rounds=True)


@step(weight=3)
def with_scalar(draw, x):
    rounding = ["plus", "minus", "rminus", "mul", "div", "mod"]
    if x.dtype.kind == "f":
        rounding += ["rdiv", "rmod", "power", "rpower", "hypot"]
    name = draw.choice([*rounding, *rounding, "maximum", "minimum", *COMPARISONS])
    scalar = draw.choice([1, 2, 3, 7, 0.5, 1.3, 2.75] + [-2, -0.7] * (x.dtype.kind != "u"))
    attrs = {"scalar": scalar, "is_int": isinstance(scalar, int)}
    if x.dtype.kind != "f" and scalar < 1 and name in COMPARISONS:
        return None
    return Step(f"_{name}_scalar", attrs, [x], rounds=name in rounding)


@step(weight=4)
def broadcast(draw, x):
    rounding = ["add", "sub", "mul", "div", "mod"] + ["power", "hypot"] * (x.dtype.kind == "f")
    name = draw.choice([*rounding, *rounding, "maximum", "minimum", *COMPARISONS])
    shape = [draw.size() if size == 1 else draw.choice([size, size, 1]) for size in x.shape]
    operands = [x, draw.operand(shape[draw.randrange(x.ndim) :], x.dtype)]
    draw.shuffle(operands)
    if name in ("div", "mod") and not operands[1].all():
        return None
    return Step(f"broadcast_{name}", {}, operands, rounds=name in rounding)


@step(weight=2)
def same_shape(draw, x):
    other = draw.operand(x.shape, x.dtype)
    op = draw.choice(["elemwise_add", "elemwise_sub", "elemwise_mul", "_maximum", "add_n"])
    if op == "add_n":
        return Step(op, {"num_args": 3}, [x, other, x], rounds=True)
    return Step(op, {}, [other, x], rounds=op != "_maximum")


@step()
def clip(draw, x):
    low = draw.choice([0, 1] if x.dtype.kind == "u" else [-2, -0.5, 0, 1])
    return Step("clip", {"a_min": low, "a_max": low + draw.choice([0.75, 2, 6])}, [x])


def _holds(limits, x):
    return limits.min <= x.min().item() and x.max().item() <= limits.max


@step(weight=2)
def cast(draw, x):
    dtype = np.dtype(draw.choice(NUMERIC))
    if dtype.kind != "f" and not _holds(np.iinfo(dtype), x):
        return None
    return Step("Cast", {"dtype": dtype.name}, [x])


@step()
def where(draw, x):
    condition = draw.indices(draw.choice([x.shape, x.shape[:1]]), 0, 2, x.dtype)
    return Step("where", {}, [condition, x, draw.operand(x.shape, x.dtype)])


@step(weight=3)
def reduce(draw, x):
    op = draw.choice(["sum", "mean", "prod", "max", "min", "nansum", "nanprod"])
    attrs = {"axis": draw.axes(x), "keepdims": draw.flag(), "exclude": draw.flag(0.2)}
    return Step(op, attrs, [x], rounds=op not in ("max", "min"))


@step(dtypes=FLOATS)
def norm(draw, x):
    attrs = {"ord": draw.choice([1, 2]), "axis": draw.axis(x), "keepdims": draw.flag()}
    return Step("norm", attrs, [x], rounds=True)


@step()
def position_of_extreme(draw, x):
    attrs = {"axis": draw.axis(x), "keepdims": draw.flag()}
    return Step(draw.choice(["argmax", "argmin"]), attrs, [x])


@step(weight=2)
def order(draw, x):
    axis = draw.axis(x)
    attrs = {"axis": axis, "is_ascend": draw.flag()}
    has_ties = not np.diff(np.sort(x, axis), axis=axis).all()
    kind = draw.choice(["value"] if has_ties else ["value", "indices", "mask"])
    if kind != "mask" and x.dtype != np.float16 and draw.flag():
        return Step("sort" if kind == "value" else "argsort", attrs, [x])
    return Step("topk", attrs | {"k": draw.randint(1, x.shape[axis]), "ret_typ": kind}, [x])


@step(dtypes=FLOATS)
def piecewise(draw, x):
    options = [
        ("smooth_l1", {"scalar": draw.choice([0.5, 1, 3])}),
        ("hard_sigmoid", {"alpha": draw.choice([0.2, 1.5]), "beta": 0.4}),
        ("_contrib_quadratic", {"a": 0.5, "b": -2, "c": draw.choice([0, 1.25])}),
        ("_contrib_div_sqrt_dim", {}),
    ]
    return Step(*draw.choice(options), [x], rounds=True)


@step()
def passing(draw, x):
    options = [("BlockGrad", {}), ("cast_storage", {"stype": "default"})]
    options += [("_contrib_gradientmultiplier", {"scalar": 2}), ("_contrib_round_ste", {})]
    return Step(*draw.choice(options), [x])


@step(dtypes=WIDE)
def moments(draw, x):
    attrs = {"axes": (draw.randrange(x.ndim),), "keepdims": draw.flag()}
    # The mean only: MXNet's variance reads it, and it stays unwritten unless something uses it.
    return Step("moments", attrs, [x], rounds=True)


@step(dtypes=WIDE)
def density(draw, x):
    shape = x.shape[: draw.randint(1, x.ndim)]
    name, count = draw.choice([("normal", 2), ("exponential", 1), ("gamma", 2), ("poisson", 1)])
    if name in ("gamma", "poisson") and x.min() <= 0:
        return None
    parameters = [np.abs(draw.fresh(shape, x.dtype)) + 0.5 for _ in range(count)]
    return Step(f"_random_pdf_{name}", {"is_log": draw.flag()}, [x, *parameters], rounds=True)
