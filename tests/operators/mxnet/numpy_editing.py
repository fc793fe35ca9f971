"""NumPy's operators that pick, remove, insert and overwrite elements by their places."""

from operators.cases import BATCH, FLOATS, NUMERIC, WITH_BOOL, Node
from operators.inputs import Edges, Indices, Random, Values
from operators.numpy_cases import both, first, flattened, second
from operators.tolerances import SUMS


def places(values, dtype="int64", **options):
    return Values(values, dtype=dtype, **options)


def overwritable(*shape):
    """Assignments only work in place, which MXNet never does on a graph's input."""
    return Node("_npi_flip", "axis=0", Random(*shape))


def mask(values=(True, False, True), **options):
    return Values(values, dtype="bool", **options)


def filled_diagonal(attrs, shape, rows, values, **options):
    x = Random(shape)
    same = Node("_npx_index_update", x, places([rows, rows]), Values(values))
    return second("_npi_fill_diagonal", attrs, x, derived=same, **options)


def flat_part(part):
    return lambda outputs: [outputs[0].ravel()[part]]


SLICES = [
    "start=1 stop=None step=2",
    "start=None stop=None step=-2",
    "start=-9 stop=9 step=3",
    "start=9 stop=-9 step=-3",
    "start=2 stop=3 step=1",
    "start=3 stop=1 step=1",
]

# MXNet 1.x runs no graph with this operator, for want of its gradient.
DELETIONS = [
    second("_npi_delete", "int_ind=1 axis=1", Random(2, 4), dtypes=NUMERIC),
    (second("_npi_delete", f"int_ind={index}", Random(2, 3)) for index in (0, -1, -4)),
    second("_npi_delete", "int_ind=0 axis=0", Random(1, 3)),
    second("_npi_delete", "int_ind=3 axis=0", Random(3), invalid="at least"),
    (second("_npi_delete", bounds, "axis=-1", Random(2, 5)) for bounds in SLICES),
    second("_npi_delete", "axis=0", Random(5, 2), places([3, -1, 0, 3, 9, 1])),
    second("_npi_delete", Random(2, 3), places([[1, 4]], "int32", weight=True)),
    second("_npi_delete", "axis=1", Random(2, 3), places([])),
]

INSERTIONS = [
    both("_npi_insert_scalar", "int_ind=1 val=2.5", Random(2, 3), dtypes=NUMERIC),
    first("_npi_insert_scalar", "int_ind=-1", Random(2, 3), Random(4)),
    first("_npi_insert_scalar", "int_ind=3 axis=1", Random(2, 3), Random(2), symbolic=BATCH),
    first("_npi_insert_scalar", "int_ind=0 axis=1", Random(2, 3), Random(4, 2)),
    first("_npi_insert_scalar", "int_ind=1 axis=0", Random(2, 3), Random(1, 1, 3, dtype="int32")),
    first("_npi_insert_scalar", "int_ind=0 val=1", Random(0)),
    both("_npi_insert_slice", SLICES[0], "axis=0", Random(5, 3), Random(2, 3), dtypes=NUMERIC),
    (
        first("_npi_insert_slice", bounds, "axis=-1", Random(2, 5), Random(2, 1))
        for bounds in SLICES
    ),
    first("_npi_insert_slice", SLICES[4], Random(2, 2), Random(3)),
    first("_npi_insert_slice", SLICES[4], "val=7", Random(2, 2)),
    both(
        "_npi_insert_tensor",
        "axis=1",
        Random(2, 3),
        Random(2, 4),
        places([3, -2, 1, 0]),
        dtypes=NUMERIC,
    ),
    first("_npi_insert_tensor", "axis=1", Random(2, 3), Random(2, 2), places(1)),
    first(
        "_npi_insert_tensor",
        "axis=1",
        Random(2, 3),
        Random(4, 2),
        places(1),
        refused="scalar place",
    ),
    first("_npi_insert_tensor", "axis=0", Random(2, 3), Random(4, 3), places([-1])),
    first("_npi_insert_tensor", Random(2, 3), Random(()), places([5, 0], weight=True)),
    first("_npi_insert_tensor", "val=7", Random(2, 3), places([1])),
]

SCALAR_ASSIGN = "_npi_boolean_mask_assign_scalar"
TENSOR_ASSIGN = "_npi_boolean_mask_assign_tensor"
CHECKERED = [[True, False, True], [False, True, True]]
ASSIGNMENTS = [
    first(SCALAR_ASSIGN, "value=2.5 start_axis=0", overwritable(3, 2), mask(), dtypes=NUMERIC),
    first(SCALAR_ASSIGN, "value=-inf start_axis=1", overwritable(4, 2, 3), mask(CHECKERED)),
    first(SCALAR_ASSIGN, "value=1 start_axis=0", overwritable(3), Values([0, 1, 1])),
    first(
        TENSOR_ASSIGN,
        "start_axis=0",
        overwritable(3, 4),
        mask(weight=True),
        Random(2, 4),
        dtypes=NUMERIC,
        symbolic=None,
    ),
    first(TENSOR_ASSIGN, "start_axis=1", overwritable(5, 2, 3), mask(CHECKERED), Random(5, 4)),
    (
        first(TENSOR_ASSIGN, "start_axis=0", overwritable(3, 4), mask(), Random(shape))
        for shape in [(), (4,), (1, 4)]
    ),
    first(TENSOR_ASSIGN, "start_axis=0", overwritable(3, 4), mask([False] * 3), Random(0, 4)),
    filled_diagonal("val=(2.5,)", (5, 3), [0, 1, 2], [2.5] * 3, dtypes=FLOATS),
    # In a graph MXNet writes the diagonal alone, and leaves the rest of its output undefined.
    (
        second("_npi_fill_diagonal", attrs, Random(shape), dtypes=NUMERIC, defined=flat_part(part))
        for attrs, shape, part in [
            ("val=(1,2.5) wrap=True", (8, 3), slice(None, None, 4)),
            ("val=(1,2.5) wrap=False", (8, 3), slice(None, 9, 4)),
            ("val=(1,2,3,4)", (3, 3, 3), slice(None, None, 13)),
        ]
    ),
    (
        [
            second(
                op, Random(3, 4), places([[2, 0, 2, 1, 2]]), Random(5, 4), dtypes=NUMERIC, **options
            ),
            second(
                op,
                Random(3, 4, 5),
                Indices(2, 6, below=3, dtype="int32", axes=".K"),
                Random(5),
                **options,
            ),
            second(op, Random(3, 4), places([[0, 2], [3, 1]], weight=True), Random(2), **options),
            second(op, Random(3, 4), places([2, 0]), Random(2, 1), **options),
            second(op, Random(3), places(1), Random(()), **options),
        ]
        for op, options in [
            ("_npx_index_add", {"opset": 16, "within": SUMS}),
            ("_npx_index_update", {}),
        ]
    ),
]

SELECTIONS = [
    second("_npi_advanced_indexing", Random(3, 2), mask(), dtypes=WITH_BOOL),
    second("_npi_advanced_indexing", Random(3), mask([False] * 3)),
    (
        second("_npi_advanced_indexing", Random(3, 2), Indices(shape, below=3, dtype=dtype))
        for shape, dtype in [((4,), "int8"), ((2, 4), "int32"), ((), "int64")]
    ),
    second("_npi_advanced_indexing", Random(3), Indices(2, below=3), invalid="integers"),
    second(
        "_npi_advanced_indexing_multiple",
        Random(3, 4, 5),
        places([[2, 0, -1], [3, -4, 1]], axes=".K"),
        dtypes=WITH_BOOL,
    ),
    second(
        "_npi_advanced_indexing_multiple",
        Random(3, 4),
        Indices(2, 5, 6, below=3, dtype="int32"),
        symbolic=BATCH,
    ),
    both("_npx_nonzero", Indices(2, 3, 4, below=2), dtypes=WITH_BOOL),
    first("_npx_nonzero", Edges()),
    (first("_npx_nonzero", Values(values)) for values in (3, 0, [[], []], [0, 0])),
    both("_npx_constraint_check", {"msg": "must be positive"}, mask([[True] * 3] * 2)),
    first("_npx_constraint_check", mask(True)),
]

CASES = flattened(DELETIONS, INSERTIONS, ASSIGNMENTS, SELECTIONS)
