"""Operators that read or write by index."""

from operators.cases import ALL, FLOATS, NUMERIC, Case, Node
from operators.inputs import Edges, Indices, Random, Values, Weight

ROWS = "input_dim=5 output_dim=3"
SLICES = [
    ("begin=(1,None) end=(3,None)", (2, 5)),
    ("begin=(None,-1) end=(None,0) step=(2,-3)", (2, 2)),
]


def wild(*shape, **options):
    """Fractional indices, many of them out of range."""
    return Random(*shape, low=-7, high=9, **options)


def distinct_pairs(**options):
    return Values([[0, 2, 1, 2], [3, 0, 1, 1]], weight=True, **options)


CASES = [
    *(
        Case(
            "take",
            f"mode={mode}",
            Random(4, 3),
            wild(2, 5),
            dtypes=NUMERIC,
            symbolic=ALL,
        )
        for mode in ("clip", "wrap")
    ),
    *(
        Case("take", f"axis={axis} mode={mode}", Random(2, 4, 3), wild(6), symbolic=ALL)
        for axis in (1, -1)
        for mode in ("clip", "wrap")
    ),
    Case("take", "mode=raise", Weight(4, 3), Indices(5, below=4, dtype="int32")),
    Case(
        "Embedding",
        f"{ROWS} dtype={{dtype}}",
        wild(2, 6, dtype="float32"),
        Weight(5, 3),
        dtypes=NUMERIC,
    ),
    Case("Embedding", ROWS, wild(7), Weight(5, 3, dtype="float32"), dtypes=NUMERIC),
    Case(
        "Embedding",
        f"{ROWS} sparse_grad=True",
        Indices(2, 4, below=5),
        Weight(5, 3),
        symbolic=ALL,
    ),
    Case(
        "_contrib_SparseEmbedding",
        ROWS,
        (ids := Indices(2, 4, below=5)),
        (table := Weight(5, 3)),
        derived=Node(
            "_contrib_SparseEmbedding",
            ROWS,
            ids,
            Node("cast_storage", "stype=row_sparse", table),
        ),
    ),
    Case("pick", Random(6, 4), wild(6), dtypes=NUMERIC, symbolic=ALL),
    Case(
        "pick",
        "axis=1 keepdims=True mode=wrap",
        Random(2, 4, 3),
        wild(2, 3),
        symbolic=ALL,
    ),
    Case("pick", "axis=0", Random(4, 3), wild(1, 3, dtype="int32")),
    Case("pick", Random(4), wild(1)),
    Case("batch_take", Random(6, 4), wild(6, dtype="int32"), dtypes=NUMERIC, symbolic=ALL),
    Case("one_hot", "depth=4", wild(2, 6), dtypes=NUMERIC, symbolic=ALL),
    Case(
        "one_hot",
        "depth=3 on_value=5.5 off_value=1 dtype={dtype}",
        wild(9, dtype="float32"),
        dtypes=NUMERIC,
    ),
    Case(
        "gather_nd",
        Random(3, 4),
        Indices(2, 5, low=-3, below=3),
        dtypes=NUMERIC,
        symbolic=None,
    ),
    Case("gather_nd", Random(3, 4, 2), Random(1, 2, 6, low=-3, high=2), dtypes=FLOATS),
    Case("gather_nd", Random(5, 2), Values([[-1e-9, -0.5, 1 - 2**-24]]), symbolic=None),
    Case(
        "gather_nd",
        Random(3, 4, 5, axes="NHW"),
        Indices(2, 6, below=3, dtype="int32", axes=".K"),
    ),
    Case("scatter_nd", "shape=(3,4)", Random(4), distinct_pairs(), dtypes=NUMERIC),
    Case("scatter_nd", "shape=(3,4,2)", Random(4, 2), distinct_pairs(dtype="int32")),
    Case("scatter_nd", "shape=(3,2)", Random(2, 2), Values([[2.9, 0.5]]), symbolic=None),
    Case(
        "_scatter_set_nd",
        "shape=(3,4)",
        (target := Random(3, 4)),
        (updates := Random(4)),
        (pairs := distinct_pairs()),
        dtypes=NUMERIC,
        # MXNet runs it only in place, which a graph's input does not allow.
        derived=Node(
            "where",
            Node("scatter_nd", "shape=(3,4)", Node("ones_like", updates), pairs),
            Node("scatter_nd", "shape=(3,4)", updates, pairs),
            target,
        ),
    ),
    Case(
        "_contrib_index_copy",
        Random(5, 3),
        Values([4, 0], weight=True),
        Random(2, 3),
        dtypes=NUMERIC,
    ),
    *(
        Case(
            "_slice_assign",
            attrs,
            Random(4, 5),
            Random(shape),
            dtypes=NUMERIC,
            symbolic=None,
        )
        for attrs, shape in SLICES
    ),
    *(
        Case(
            "_slice_assign_scalar",
            f"{attrs} scalar=7.5",
            Random(4, 5),
            dtypes=NUMERIC,
            symbolic=ALL,
        )
        for attrs, _ in SLICES
    ),
    Case(
        "where",
        Indices(3, 4, below=2),
        Random(3, 4),
        Random(3, 4),
        dtypes=NUMERIC,
        symbolic=ALL,
    ),
    Case(
        "where",
        Values([0, 2, 0], dtype="int32"),
        Random(3, 3),
        Random(3, 3),
        symbolic=ALL,
    ),
    Case("where", Edges(), Random(17), Random(17), dtypes=FLOATS),
    Case("_contrib_boolean_mask", Random(5, 2), Values([1, 0, 0, 1, 1]), dtypes=NUMERIC),
    Case("_contrib_boolean_mask", Random(3), Values([0, 1, 1], dtype="bool")),
    Case("_contrib_index_array", Random(2, 3, 4), dtypes=NUMERIC, symbolic=ALL),
    Case("_contrib_index_array", "axes=(-1,0)", Random(2, 3, 4), symbolic=ALL),
    Case(
        "_ravel_multi_index",
        "shape=(4,5,3)",
        Random(3, 6, low=0, high=2, axes=".N"),
        dtypes=NUMERIC,
    ),
    Case("_unravel_index", "shape=(4,5,3)", Random(6, low=0, high=59), dtypes=NUMERIC),
    Case("_unravel_index", "shape=(-1,4)", Indices(6, low=-9, below=99)),
]
