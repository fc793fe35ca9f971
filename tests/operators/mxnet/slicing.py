"""Operators that take parts of a tensor."""

from operators.cases import ALL, NUMERIC, WITH_BOOL, Case, Node
from operators.inputs import Random

SLICES = [
    "begin=(1,) end=(None,)",
    "begin=(None,-4) end=(-1,100)",
    "begin=(-100,0,1) end=(2,None,6) step=(1,2,3)",
    "begin=(None,None) end=(None,None) step=(-1,-2)",
    "begin=(2,100) end=(0,-4) step=(-1,-1)",
    "begin=(None,-2) end=(None,-100) step=(None,-3)",
    "begin=(-1,-3,-2) end=(None,0,1) step=(-2,-1,-2)",
    "begin=(0,1) end=(4,2) step=()",
]

CASES = [
    Case("slice", "begin=(0,1) end=(2,4)", Random(3, 5), dtypes=WITH_BOOL),
    *(Case("slice", attrs, Random(4, 5, 7), symbolic=ALL) for attrs in SLICES),
    Case("slice", "begin=(-9,) end=(None,) step=(-1,)", Random(4, 2), numpy=True),
    Case(
        "slice_axis",
        "axis=-1 begin=1 end=None",
        Random(2, 4),
        dtypes=NUMERIC,
        symbolic=ALL,
    ),
    *(
        Case(
            "slice_axis",
            f"axis=1 begin={begin} end={end}",
            Random(2, 6, 3),
            symbolic=ALL,
        )
        for begin, end in [(0, 2), (-1, None), (-4, -1), (1, -2), (-5, 3), (0, None)]
    ),
    Case("slice_axis", "axis=1 begin=0 end=9", Random(2, 4), invalid="at least 9"),
    Case("slice_like", Random(4, 5), Random(2, 3), dtypes=NUMERIC, symbolic=ALL),
    Case("slice_like", "axes=(2,3)", Random(1, 1, 8, 8), Random(1, 1, 3, 5), symbolic=ALL),
    Case("slice_like", "axes=(-1,)", Random(4, 5), Random(7, 3, 2), symbolic=ALL),
    Case(
        "SliceChannel",
        "num_outputs=3",
        Random(2, 6, 4),
        outputs=3,
        dtypes=NUMERIC,
        symbolic=ALL,
    ),
    Case(
        "SliceChannel",
        "num_outputs=2 axis=-1 squeeze_axis=True",
        Random(3, 2),
        outputs=2,
    ),
    Case("SliceChannel", "num_outputs=1 axis=0", Random(3, 2)),
    Case(
        "Flatten",
        Node("SliceChannel", "num_outputs=3", Random(1, 3, 2, 2))[1],
        covers="SliceChannel",
    ),
    Case("SliceChannel", "num_outputs=4", Random(2, 6), invalid="split"),
    Case(
        "_split_v2",
        "indices=(0,1,4)",
        Random(2, 7),
        outputs=3,
        dtypes=NUMERIC,
        symbolic=ALL,
    ),
    Case(
        "_split_v2",
        "indices=() sections=3 axis=0",
        Random(8, 2),
        outputs=3,
        symbolic=ALL,
    ),
    Case(
        "_split_v2",
        "indices=() sections=2 axis=-1 squeeze_axis=True",
        Random(3, 2),
        outputs=2,
    ),
    Case("reverse", "axis=1", Random(2, 3, 4), dtypes=NUMERIC, symbolic=ALL),
    Case("reverse", "axis=(0,2)", Random(2, 3, 4), symbolic=ALL),
    *(Case("diag", f"k={k}", Random(3), dtypes=NUMERIC, symbolic=ALL) for k in (0, 2, -1)),
    *(Case("diag", f"k={k}", Random(3, 5), dtypes=NUMERIC, symbolic=ALL) for k in (0, 3, -1)),
    Case("diag", "k=1 axis1=-1 axis2=1", Random(2, 5, 3, 4), symbolic=ALL),
]
