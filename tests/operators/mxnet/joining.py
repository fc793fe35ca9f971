"""Operators that make a larger tensor out of their inputs."""

from operators.cases import ALL, FLOATS, NUMERIC, WITH_BOOL, Case
from operators.inputs import Random, Weight

CASES = [
    Case("Concat", "num_args=2", Random(2, 3), Random(2, 4), dtypes=NUMERIC, symbolic=ALL),
    Case(
        "Concat",
        "num_args=3 dim=0",
        Random(2, 5),
        Weight(1, 5),
        Random(3, 5),
        symbolic=ALL,
    ),
    Case("Concat", "num_args=2 dim=-1", Random(2, 3, 1), Random(2, 3, 4)),
    Case("Concat", "num_args=1", Random(2, 3)),
    Case("Concat", "num_args=2", Random(2, 3), Random(3, 3), invalid="joined"),
    Case("stack", "num_args=2", Random(2, 3), Random(2, 3), dtypes=NUMERIC, symbolic=ALL),
    Case("stack", "num_args=3 axis=-1", Random(2, 4), Random(2, 4), Random(2, 4)),
    Case("stack", "num_args=1 axis=1", Random(2, 4)),
    Case("tile", "reps=(2,3)", Random(2, 3), dtypes=WITH_BOOL, symbolic=ALL),
    *(
        Case("tile", f"reps={reps}", Random(2, 3), symbolic=ALL)
        for reps in ("2", "(2,1,3)", "(1,1)")
    ),
    Case("repeat", "repeats=2", Random(2, 3), dtypes=NUMERIC, symbolic=ALL),
    Case("repeat", "repeats=0 axis=1", Random(2, 3)),
    *(Case("repeat", f"repeats=3 axis={axis}", Random(2, 4), symbolic=ALL) for axis in (0, -1)),
    *(
        Case(
            "Pad",
            f"mode={mode} pad_width={widths}",
            Random(shape),
            dtypes=FLOATS,
            symbolic=ALL,
        )
        for mode in ("constant", "edge", "reflect")
        for shape, widths in [
            ((2, 3, 4, 5), "(0,0,0,0,1,2,3,0)"),
            ((1, 2, 3, 4, 5), "(0,0,0,0,2,1,0,1,1,3)"),
        ]
    ),
    Case(
        "Pad",
        "mode=constant constant_value=-1.5 pad_width=(0,0,0,0,1,1,1,1)",
        Random(2, 1, 2, 3),
    ),
    *(
        Case("Pad", f"mode={mode} pad_width=(0,0,0,0,2,-3,-1,2)", Random(2, 1, 4, 5), symbolic=ALL)
        for mode in ("constant", "edge", "reflect")
    ),
]
