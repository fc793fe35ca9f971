"""NumPy's operators that rearrange, join, split and repeat elements."""

import numpy as np

from operators.cases import BATCH, NUMERIC, WITH_BOOL
from operators.inputs import Edges, Random, Values
from operators.numpy_cases import both, first, flattened, second

SCALAR = Random(())
WITH_NANS = Values([[np.nan, 1, 3], [2, np.nan, -1], [0, 5, 4]])


def joined(op, *shapes, attrs="", make=first, **options):
    return make(op, f"num_args={len(shapes)} {attrs}", *map(Random, shapes), **options)


RESHAPES = [
    both("_np_reshape", "newshape=(4,-1) order=C", Random(2, 3, 4), dtypes=WITH_BOOL),
    both("_np_reshape", "newshape=(3,2) order=F", Random(2, 3)),
    first("_np_reshape", "newshape=()", Random(1, 1)),
    first("_np_reshape", "newshape=-1", SCALAR),
    first("_np_reshape", "newshape=(3,0)", Random(0, 2)),
    first("_np_reshape", "newshape=(5,)", Random(2, 3), invalid="cannot reshape"),
    both("_npx_reshape", "newshape=(-2,-1)", Random(2, 3, 4), dtypes=WITH_BOOL),
    (
        first("_npx_reshape", f"newshape={codes}", Random(2, 1, 6, 4))
        for codes in (
            "(-2,-3,-4)",
            "(-5,-5)",
            "(-2,-2,-6,-1,3,-2)",
            "(2,-3,-6,2,-1,4) order=C",
            "(-1,-2) reverse=True",
            "(-4,-5) reverse=True",
            "(-4,2,-1,-6) reverse=True",
        )
    ),
    first("_npx_reshape", "newshape=(0,5)", Random(2, 0)),
    first("_npx_reshape", "newshape=(-3,-4)", Random(2, 3), invalid="dropped"),
    both("_np_copy", Edges(), dtypes=WITH_BOOL),
    both("_np_copy", SCALAR),
    both("_np_squeeze", "axis=(0,-1)", Random(1, 3, 1, 1), dtypes=WITH_BOOL),
    both("_np_squeeze", "axis=None", Random(1, 0, 1, 2), symbolic=None),
    both("_np_squeeze", Random(1, 1)),
    both("_np_squeeze", "axis=0", SCALAR),
    (
        joined(f"_np_atleast_{rank}d", (), (2,), (2, 0), (2, 3, 4), make=both, outputs=4)
        for rank in (1, 2, 3)
    ),
    (joined(f"_np_atleast_{rank}d", (3,), make=both, dtypes=WITH_BOOL) for rank in (1, 2, 3)),
    both("_npi_broadcast_to", "shape=(4,2,3)", Random(2, 1), dtypes=WITH_BOOL),
    first("_npi_broadcast_to", "shape=(2,-2,5)", Random(3, 1)),
    first("_npi_broadcast_to", "shape=(2,3)", SCALAR),
    first("_npi_broadcast_to", "shape=(0,3)", Random(1, 3)),
    first("_npi_broadcast_to", "shape=(2,4)", Random(3), invalid="if not 1"),
]

REORDERINGS = [
    both("_np_transpose", "axes=(1,-1,0)", Random(2, 3, 4), dtypes=WITH_BOOL),
    (both("_np_transpose", "axes=None", Random(shape)) for shape in [(2, 3, 4), (), (0, 2)]),
    both("_np_moveaxis", "source=0 destination=-1", Random(2, 3, 4), dtypes=NUMERIC),
    both("_np_moveaxis", "source=(3,0) destination=(1,-2)", Random(2, 3, 4, 5)),
    both("_np_moveaxis", "source=(0,1) destination=(1,1)", Random(2, 3), invalid="twice"),
    second("_npi_rollaxis", "axis=2", Random(2, 3, 4), dtypes=NUMERIC),
    (
        second("_npi_rollaxis", f"axis={axis} start={start}", Random(2, 3, 4))
        for axis, start in [(0, 3), (0, -1), (-1, 1), (1, 1)]
    ),
    both("_npi_flip", "axis=(0,2)", Random(2, 3, 4), dtypes=NUMERIC),
    (first("_npi_flip", "axis=None", Random(shape)) for shape in [(2, 3), (), (0, 2)]),
    (second("_npi_flip", f"axis={axis}", Random(2, 3)) for axis in ("()", "(1,0,-1)")),
    both("_np_roll", "shift=2 axis=None", Random(2, 3), dtypes=NUMERIC),
    (
        both("_np_roll", attrs, Random(3, 4))
        for attrs in (
            "shift=-13",
            "shift=(1,-9) axis=(0,-1)",
            "shift=4 axis=(0,1)",
        )
    ),
    (both("_np_roll", "shift=1", Random(shape)) for shape in [(), (0, 2)]),
    both("_npi_rot90", "axes=(0,1)", Random(2, 3), dtypes=NUMERIC),
    (first("_npi_rot90", f"k={k} axes=(-1,0)", Random(2, 3, 4)) for k in (1, 2, 3, 4, -1)),
    first("_npi_rot90", "axes=(0,1)", Random(0, 3)),
]

JOINS = [
    joined("_npi_concatenate", (2, 4), (3, 4), dtypes=WITH_BOOL),
    joined("_npi_concatenate", (2, 4), (2, 0), (2, 1), attrs="axis=-1"),
    joined("_npi_concatenate", (2, 4), (3,), attrs="axis=None"),
    joined("_npi_concatenate", (2, 4), (2, 3), make=second, dtypes=WITH_BOOL),
    joined("_npi_concatenate", (2, 4), (0, 4), attrs="dim=0", make=second),
    joined("_npi_concatenate", (2, 4), (3,), attrs="dim=None", make=second),
    joined("_npi_stack", (2, 3), (2, 3), attrs="axis=-1", make=both, dtypes=NUMERIC),
    joined("_npi_stack", (), (), ()),
    joined("_npi_stack", (0, 2), (0, 2), attrs="axis=1"),
    joined("_npi_hstack", (2, 3), (2, 4), make=both, dtypes=NUMERIC),
    joined("_npi_hstack", (2,), (), (0,), (3,)),
    joined("_npi_vstack", (2, 4), (3, 4), make=both, dtypes=NUMERIC),
    joined("_npi_vstack", (4,), (0, 4), (2, 4)),
    joined("_npi_vstack", (), ()),
    joined("_npi_dstack", (2, 3), (2, 3, 4), make=both, dtypes=NUMERIC),
    (joined("_npi_dstack", shape, shape) for shape in [(), (3,)]),
    joined("_npi_column_stack", (2, 3), (2, 4), make=both, dtypes=NUMERIC),
    (joined("_npi_column_stack", shape, shape) for shape in [(), (1,), (2, 3, 4)]),
    second("_npi_column_stack", "num_args=2", Random(3), Random(3, 2)),
]

SPLITS = [
    both("_npi_hsplit", "indices=() sections=2", Random(3, 4), outputs=2, dtypes=NUMERIC),
    first("_npi_hsplit", "indices=(0,2,2) axis=1", Random(5), outputs=3),
    first("_npi_hsplit", "indices=() sections=2", Random(2, 3), outputs=2),
    first("_npi_hsplit", "indices=() sections=2 squeeze_axis=True", Random(3, 2), outputs=2),
    first("_npi_dsplit", "indices=() sections=2 axis=2 squeeze_axis=1", Random(4, 3, 2), outputs=2),
    both("_npi_dsplit", "indices=() sections=2 axis=2", Random(2, 3, 4), outputs=2, dtypes=NUMERIC),
    first("_npi_dsplit", "indices=(0,1,3) axis=2", Random(2, 3, 4, 2), outputs=3),
]

PADS = [
    first("_npi_pad", "pad_width=((1,0),(2,3)) constant_value=2.5", Random(2, 3), dtypes=WITH_BOOL),
    second("_npi_pad", "pad_width=((1,0),(2,3)) constant_values=-7", Random(2, 3)),
    first("_npi_pad", "pad_width=((1,1),(0,0))", Random(0, 3)),
    both("_npi_pad", "mode=reflect pad_width=(2,1) reflect_type=odd", Random(4)),
    (
        [
            first(
                "_npi_pad", f"mode={mode} pad_width=((1,2),(3,0))", Random(3, 4), dtypes=WITH_BOOL
            ),
            second("_npi_pad", f"mode={mode} pad_width=(9,8) reflect_type=even", Random(3)),
            first(
                "_npi_pad",
                f"mode={mode} pad_width=((0,0),(2,3),(1,1))",
                Random(2, 1, 4),
                symbolic=BATCH,
            ),
        ]
        for mode in ("edge", "reflect", "symmetric", "maximum", "minimum")
    ),
    (
        first("_npi_pad", f"mode={mode} pad_width=((1,1),(1,1))", WITH_NANS)
        for mode in ("maximum", "minimum")
    ),
    second("_npi_repeats", "repeats=(2,) axis=0", Random(2, 3), dtypes=NUMERIC),
    second("_npi_repeats", "repeats=(2,0,3) axis=0", Random(3, 2)),
    second("_npi_repeats", "repeats=(1,2,0,3) axis=None", Random(2, 2)),
    second("_npi_repeats", "repeats=(3,)", SCALAR),
    second("_npi_repeats", "repeats=(0,) axis=0", Random(2, 3)),
    second("_npi_repeats", "repeats=(1,) axis=1", Random(2, 2), refused="only along axis 0"),
]

DIAGONALS = [
    both("_np_diag", Random(3), dtypes=NUMERIC),
    (both("_np_diag", f"k={k}", Random(shape)) for k in (2, -1) for shape in [(3,), (3, 4)]),
    both("_np_diag", "k=5", Random(2, 3)),
    both("_np_diagonal", Random(3, 4), dtypes=NUMERIC),
    both("_np_diagonal", "offset=-1 axis1=-1 axis2=0", Random(2, 3, 4)),
    both("_np_diagonal", "offset=1 axis1=1 axis2=2", Random(2, 3, 4)),
    both("_np_diagflat", Random(2, 2), dtypes=NUMERIC),
    (both("_np_diagflat", f"k={k}", Random(3, 1, 2)) for k in (1, -2)),
    (
        [
            make(op, Random(3, 4), dtypes=WITH_BOOL),
            (make(op, f"k={k}", Random(2, 4, 3)) for k in (1, -2, 9)),
            make(op, "k=-1", Random(3)),
            make(op, Random(0, 3)),
            make(op, Edges()),
        ]
        for make, op in [(first, "_npi_tril"), (second, "_npi_triu")]
    ),
]

CASES = flattened(RESHAPES, REORDERINGS, JOINS, SPLITS, PADS, DIAGONALS)
