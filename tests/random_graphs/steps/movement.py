"""Steps that move or pick elements."""

import numpy as np

from operators.cases import FLOATS
from random_graphs.step import BOTH, Step, step


@step(weight=2)
def reshape(draw, x):
    shapes = [(-1,), (0, -1), (-1, x.shape[-1])]
    if x.ndim > 1:
        shapes += [(-3, -2), (*x.shape[:0:-1], -1)]
    if x.ndim < 5:
        shapes += [(-2, 1), (-4, -1, 1 + (x.shape[0] % 2 == 0), -2)]
    return Step("Reshape", {"shape": draw.choice(shapes)}, [x])


@step(weight=3)
def rearrange(draw, x):
    options = [
        ("transpose", {"axes": tuple(draw.sample(range(x.ndim), x.ndim))}),
        ("SwapAxis", {"dim1": draw.axis(x), "dim2": draw.axis(x)}),
        ("reverse", {"axis": (draw.randrange(x.ndim),)}),
        ("Flatten", {}),
    ]
    if ones := [axis for axis, size in enumerate(x.shape) if size == 1]:
        options += [("squeeze", {"axis": draw.choice(ones)})]
    return Step(*draw.choice(options), [x])


@step(rank=(1, 4), weight=3)
def grow(draw, x):
    options = [
        ("expand_dims", {"axis": draw.randint(-x.ndim - 1, x.ndim)}),
        ("tile", {"reps": tuple(draw.randint(1, 2) for _ in range(draw.randint(1, 3)))}),
        ("repeat", {"repeats": draw.randint(1, 3), "axis": draw.choice([None, draw.axis(x)])}),
        ("broadcast_to", {"shape": tuple(draw.size() if n == 1 else 0 for n in x.shape)}),
    ]
    return Step(*draw.choice(options), [x])


@step(weight=3, modes=BOTH)
def cut(draw, x):
    def bounds(size):
        first, last = sorted([draw.randrange(size), draw.randrange(size)])
        return draw.choice(
            [(first, last + 1, 1), (first - size, None, 2), (last, None, -1), (None, None, -2)]
        )

    if draw.flag():
        begin, end, stride = zip(*map(bounds, x.shape[: draw.randint(1, x.ndim)]), strict=True)
        return Step("slice", {"begin": begin, "end": end, "step": stride}, [x])
    axis = draw.axis(x)
    size = x.shape[axis]
    if draw.flag():
        return Step("slice_axis", {"axis": axis, "begin": -draw.randint(1, size), "end": None}, [x])
    parts = draw.divisor(size)
    squeezes = parts == size and x.ndim > 1 and draw.flag()
    attrs = {"axis": axis, "num_outputs": parts, "squeeze_axis": squeezes}
    return Step("SliceChannel", attrs, [x], output=draw.randrange(parts))


@step(rank=(1, 4), weight=2)
def join(draw, x):
    axis, shape = draw.axis(x), list(x.shape)
    if draw.flag(0.3):
        return Step("stack", {"axis": axis, "num_args": 2}, [x, draw.operand(shape, x.dtype)])
    shape[axis] = draw.size()
    return Step("Concat", {"dim": axis, "num_args": 2}, [draw.operand(shape, x.dtype), x])


@step(rank=(4, 5), dtypes=FLOATS, weight=2)
def pad(draw, x):
    widths = [draw.randrange(min(size, 3)) for size in x.shape[2:] for _ in range(2)]
    attrs = {
        "mode": draw.choice(["constant", "edge", "reflect"]),
        "pad_width": (0,) * 4 + (*widths,),
    }
    return Step("Pad", attrs | {"constant_value": draw.choice([0, 0, 1.5])}, [x])


@step(rank=(1, 4), weight=3, modes=BOTH)
def index(draw, x):
    axis = draw.axis(x)
    size = x.shape[axis]
    dtype = draw.choice(["float32", "int32", "int64"])
    attrs = {"axis": axis, "mode": draw.choice(["clip", "wrap"])}
    if draw.flag():
        return Step("take", attrs, [x, draw.indices(draw.shape(1, 2), -size, 2 * size, dtype)])
    if draw.flag() and x.ndim > 1:
        indices = draw.indices(np.delete(x.shape, axis), -size, 2 * size, dtype)
        return Step("pick", attrs | {"keepdims": draw.flag()}, [x, indices])
    depth = draw.randint(1, x.ndim)
    indices = draw.indices((depth, draw.size()), 0, min(x.shape[:depth]), dtype)
    return Step("gather_nd", {}, [x, indices])


@step(rank=(1, 3), modes=BOTH)
def look_up(draw, x):
    rows = draw.randint(2, 6)
    if draw.flag():
        return Step("one_hot", {"depth": rows, "off_value": draw.choice([0, -1])}, [x])
    table = draw.fresh((rows, draw.size()), "float32")
    return Step("Embedding", {"input_dim": rows, "output_dim": table.shape[1]}, [x, table])


@step()
def like_another(draw, x):
    options = [
        ("reshape_like", x.shape[::-1]),
        ("slice_like", [draw.randint(1, size) for size in x.shape]),
        ("broadcast_like", [draw.size() if size == 1 else size for size in x.shape]),
    ]
    op, shape = draw.choice(options)
    return Step(op, {}, [x, draw.operand(shape, x.dtype)])


@step()
def of_shape(draw, x):
    if draw.flag():
        return None  # Kept rare, since what follows no longer depends on the data.
    options = [
        (op, {}) for op in ("shape_array", "size_array", "ones_like", "_contrib_index_array")
    ]
    options += [("_contrib_arange_like", {"axis": draw.choice([None, draw.axis(x)]), "start": 1})]
    return Step(*draw.choice(options if x.ndim < 5 else options[:3]), [x])


@step(rank=(1, 4))
def diagonal(draw, x):
    if x.ndim == 1:
        return Step("diag", {"k": draw.randint(-2, 2)}, [x]) if x.size < 30 else None
    first, second = draw.sample(range(x.ndim), 2)
    k = draw.randint(1 - x.shape[first], x.shape[second] - 1)
    return Step("diag", {"k": k, "axis1": first, "axis2": second}, [x])


@step(rank=(4, 4), weight=3)
def blocks(draw, x):
    options = ["depth_to_space"] * (x.shape[1] % 4 == 0)
    options += ["space_to_depth"] * (x.shape[2] % 2 == x.shape[3] % 2 == 0)
    return Step(draw.choice(options), {"block_size": 2}, [x]) if options else None


@step()
def assign(draw, x):
    begin = tuple(map(draw.randrange, x.shape))
    attrs = {"begin": begin, "end": (None,) * x.ndim}
    if draw.flag():
        return Step("_slice_assign_scalar", attrs | {"scalar": 3}, [x])
    part = draw.operand([size - first for size, first in zip(x.shape, begin, strict=True)], x.dtype)
    return Step("_slice_assign", attrs, [x, part])


@step()
def place_rows(draw, x):
    rows = len(x) + draw.randrange(3)
    places = np.array(draw.sample(range(rows), len(x)), draw.choice(["float32", "int32"]))
    shape = (rows, *x.shape[1:])
    if draw.flag():
        return Step("scatter_nd", {"shape": shape}, [x, places[None]])
    return Step("_contrib_index_copy", {}, [draw.operand(shape, x.dtype), places, x])


@step(rank=(2, 5), weight=2)
def sequence(draw, x):
    op = draw.choice(["SequenceMask", "SequenceLast", "SequenceReverse"])
    axis = 0 if op == "SequenceReverse" else draw.randrange(2)
    lengths = draw.indices(x.shape[1 - axis], 1, x.shape[axis] + 1, "int32")
    attrs = {"axis": axis, "use_sequence_length": True}
    return Step(op, attrs | ({"value": 2} if op == "SequenceMask" else {}), [x, lengths])
