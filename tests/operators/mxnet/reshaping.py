"""Operators that give the same elements another shape or order."""

from operators.cases import ALL, NUMERIC, WITH_BOOL, Case, Node
from operators.inputs import Random, Values, Weight

RESHAPES = [
    ((2, 3, 4), "shape=(4,0,2)"),
    ((2, 3, 4), "shape=(6,1,-1)"),
    ((2, 3, 4), "shape=(-1,)"),
    ((2, 3, 4), "shape=(0,-1)"),
    ((2, 3, 4), "shape=(-2,1,1)"),
    ((2, 3, 4), "shape=(-3,0)"),
    ((2, 3, 4, 5), "shape=(-3,-3)"),
    ((2, 3, 4), "shape=(0,0,-4,2,-1)"),
    ((6, 3, 4), "shape=(-4,-1,2,-2)"),
    ((2, 3, 4), "shape=(-4,1,2,0,0)"),
    ((10, 5, 4), "shape=(-1,0) reverse=True"),
    ((2, 3, 4), "shape=(-2,2,-1,-4) reverse=1"),
    ((2, 3, 4), "target_shape=(4,0)"),
    ((2, 3, 4), "target_shape=(7,0,2) keep_highest=True"),
]

CASES = [
    *(
        Case("_contrib_dynamic_reshape", Random(2, 3, 4), codes, mxnet=2)
        for codes in (
            Values([-3, -4, 2, -1], weight=True),
            Values([0, 6, -1]),
            Values([4, 0, 2], dtype="int32"),
        )
    ),
    Case("Reshape", "shape=(0,-1,2)", Random(2, 3, 4), dtypes=WITH_BOOL),
    *(Case("Reshape", attrs, Random(shape), symbolic=ALL) for shape, attrs in RESHAPES),
    Case("Reshape", "shape=(3,-1)", Node("Reshape", "shape=(-3,0)", Random(2, 3, 4))),
    Case("Reshape", "shape=(-1,2)", Weight(3, 4)),
    Case("Reshape", "shape=(0,0,0)", Random(2, 3), invalid="codes"),
    Case("reshape_like", Random(2, 6), Random(3, 4), dtypes=NUMERIC, symbolic=ALL),
    *(
        Case("reshape_like", attrs, Random(a), Random(b), symbolic=ALL)
        for attrs, a, b in [
            ("lhs_begin=0 lhs_end=1 rhs_begin=0 rhs_end=2", (6, 7), (2, 3, 4)),
            ("lhs_begin=-1 lhs_end=None rhs_begin=1 rhs_end=None", (5, 12), (7, 3, 4)),
            ("lhs_begin=1 lhs_end=-1 rhs_begin=-2 rhs_end=-1", (5, 2, 3, 4), (7, 6, 8)),
        ]
    ),
    *(Case("Flatten", Random(shape), symbolic=ALL) for shape in [(3,), (2, 3), (2, 3, 4, 5)]),
    Case("Flatten", Random(2, 3, 4), dtypes=NUMERIC),
    *(
        Case("expand_dims", f"axis={axis}", Random(2, 3), dtypes=NUMERIC, symbolic=ALL)
        for axis in (0, 2, -1, -3)
    ),
    Case("squeeze", Random(1, 3, 1, 2), dtypes=NUMERIC, symbolic=None),
    Case("squeeze", Random(1, 1)),
    *(Case("squeeze", f"axis={axis}", Random(2, 1, 3, 1)) for axis in ("1", "(-1,1)")),
    Case("squeeze", "axis=0", Random(2, 3), invalid="axis 0"),
    Case("transpose", Random(2, 3, 4), dtypes=NUMERIC, symbolic=ALL),
    Case("transpose", "axes=(0,2,3,1)", Random(2, 3, 4, 5), symbolic=ALL),
    Case("transpose", "axes=(1,0,2)", Node("transpose", "axes=(0,2,1)", Random(2, 3, 4))),
    Case("SwapAxis", "dim1=0 dim2=2", Random(2, 3, 4), dtypes=NUMERIC, symbolic=ALL),
    Case("SwapAxis", "dim1=-1 dim2=1", Random(2, 3, 4)),
    Case("SwapAxis", Random(2, 3)),
    Case(
        "depth_to_space",
        "block_size=2",
        Random(2, 8, 3, 5),
        dtypes=NUMERIC,
        symbolic=ALL,
    ),
    Case("depth_to_space", "block_size=3", Random(1, 9, 2, 4)),
    Case(
        "space_to_depth",
        "block_size=2",
        Random(2, 3, 4, 6),
        dtypes=NUMERIC,
        symbolic=ALL,
    ),
    Case("space_to_depth", "block_size=3", Random(1, 2, 3, 6)),
    Case("shape_array", Random(2, 3, 4), dtypes=NUMERIC, symbolic=ALL),
    Case("size_array", Random(2, 3, 4), dtypes=NUMERIC, symbolic=ALL),
]
