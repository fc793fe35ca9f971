"""NumPy's steps that move or pick elements, as MXNet 2.0 saves them."""

import numpy as np

from operators.cases import WITH_BOOL, Node
from random_graphs.step import Step, numpy_step


class _Flattening(Step):
    """Takes copies, since MXNet overwrites its operands' shapes for all the graph to see."""

    def on(self, sources):
        return super().on([Node("_npi_copy", source) for source in sources])


@numpy_step(dtypes=WITH_BOOL, weight=2)
def reshape(draw, x):
    shapes = [(-1,), x.shape[::-1], (1, -1, draw.divisor(x.size))]
    options = [("_np_reshape", {"newshape": draw.choice(shapes)})]
    options += [(f"_npi_atleast_{draw.randint(1, 3)}d", {"num_args": 1})]
    if x.ndim > 1:
        options += [("_npx_reshape", {"newshape": draw.choice([(-2, -1), (-5, -4)])})]
    if x.ndim < 5:
        sizes = (draw.size() if size == 1 else size for size in (1, *x.shape))
        options += [("_npi_broadcast_to", {"shape": tuple(sizes)})]
    return Step(*draw.choice(options), [x])


@numpy_step(rank=(1, 5), weight=3)
def reorder(draw, x):
    options = [
        ("_npi_transpose", {"axes": tuple(draw.sample(range(x.ndim), x.ndim))}),
        ("_npi_moveaxis", {"source": draw.axis(x), "destination": draw.axis(x)}),
        ("_npi_rollaxis", {"axis": draw.axis(x), "start": draw.randint(0, x.ndim)}),
        ("_npi_flip", {"axis": (draw.randrange(x.ndim),)}),
        ("_npi_roll", {"shift": draw.randint(-7, 7), "axis": draw.choice([None, draw.axis(x)])}),
        ("_npi_tril", {"k": draw.randint(-2, 2)}),
        ("_npi_triu", {"k": draw.randint(-2, 2)}),
    ]
    if x.ndim > 1:
        axes = tuple(draw.sample(range(x.ndim), 2))
        options += [("_npi_rot90", {"k": draw.randint(-1, 4), "axes": axes})]
        options += [
            ("_npi_diagonal", {"offset": draw.randint(-1, 1), "axis1": axes[0], "axis2": axes[1]})
        ]
    return Step(*draw.choice(options), [x])


@numpy_step(rank=(0, 4), weight=2)
def join(draw, x):
    name = draw.choice(["stack", "hstack", "vstack", "dstack", "column_stack", "concatenate"])
    attrs = {"num_args": 2}
    if name == "stack":
        attrs["axis"] = draw.randint(-x.ndim - 1, x.ndim)
    if name == "concatenate":
        attrs["dim"] = draw.choice([None, *range(x.ndim)])
    kind = _Flattening if attrs.get("dim", 0) is None else Step
    return kind(f"_npi_{name}", attrs, [draw.operand(x.shape, x.dtype), x])


@numpy_step(rank=(1, 4), dtypes=WITH_BOOL)
def pad(draw, x):
    widths = tuple((draw.randrange(3), draw.randrange(3)) for _ in x.shape)
    mode = draw.choice(["constant", "edge", "reflect", "symmetric", "maximum", "minimum"])
    attrs = {"mode": mode, "pad_width": widths if x.ndim > 1 else widths[0]}
    return Step("_npi_pad", attrs, [x])


@numpy_step(rank=(1, 4), weight=2)
def edit(draw, x):
    axis = draw.randrange(x.ndim)
    place = draw.randrange(-x.shape[axis], x.shape[axis])
    options = [
        ("_npi_delete", {"axis": axis, "int_ind": place}),
        ("_npi_delete", {"axis": axis, "start": place, "stop": None, "step": draw.choice([2, -2])}),
        ("_npi_insert_scalar", {"int_ind": place, "val": 3}),
        ("_npi_repeats", {"repeats": (draw.randint(1, 3),), "axis": draw.choice([None, 0])}),
    ]
    op, attrs = draw.choice(options)
    return (_Flattening if op == "_npi_insert_scalar" else Step)(op, attrs, [x])


@numpy_step(rank=(1, 4))
def update_rows(draw, x):
    rows = np.array([draw.sample(range(len(x)), draw.randint(1, len(x)))], "int64")
    operands = [x, rows, draw.operand((rows.size, *x.shape[1:]), x.dtype)]
    if draw.flag():
        return Step("_npx_index_update", {}, operands)
    return Step("_npx_index_add", {}, operands, rounds=True, opset=16)


@numpy_step(rank=(1, 4))
def differences(draw, x):
    if draw.flag():
        return Step("_npi_diff", {"n": draw.randint(1, 2), "axis": draw.axis(x)}, [x], rounds=True)
    # With one number added, MXNet may work in place, and then reads what it has overwritten.
    attrs = draw.choice([{}, {"to_begin_scalar": 1, "to_end_scalar": 2}])
    return Step("_npi_ediff1d", attrs, [x], rounds=True)


@numpy_step(rank=(1, 4))
def percentile(draw, x):
    between = draw.choice(["linear", "lower", "higher", "midpoint"])
    attrs = {"q_scalar": draw.choice([0, 37, 83, 100]), "interpolation": between}
    attrs |= {"axis": draw.choice([None, draw.axis(x)]), "keepdims": draw.flag()}
    return Step("_npi_percentile", attrs, [x], rounds=True)
