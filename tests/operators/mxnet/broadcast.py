"""Operators that repeat a tensor along its axes of size 1."""

from operators.cases import ALL, WITH_BOOL, Case
from operators.inputs import Random, Weight

CASES = [
    Case(
        "broadcast_axis",
        "axis=1 size=3",
        Random(2, 1, 4),
        dtypes=WITH_BOOL,
        symbolic=ALL,
    ),
    Case("broadcast_axis", "axis=(2,0) size=(3,5)", Random(1, 2, 1), symbolic=ALL),
    Case("broadcast_axis", Random(2, 1)),
    Case("broadcast_axis", "axis=1 size=3", Random(2, 2), invalid="a broadcast axis"),
    Case("broadcast_axis", "axis=(0,1) size=3", Random(1, 1), invalid="one for each axis"),
    Case("broadcast_to", "shape=(0,3,0)", Random(2, 1, 4), dtypes=WITH_BOOL, symbolic=ALL),
    Case("broadcast_to", "shape=(5,2,3)", Random(1, 2, 1)),
    Case("broadcast_to", "shape=(0,0)", Random(2, 1)),
    Case("broadcast_to", "shape=(2,2,3)", Random(2, 1), invalid="rank 3"),
    Case("broadcast_to", "shape=(4,3)", Random(2, 1), invalid="if not 1"),
    Case(
        "broadcast_like",
        Random(2, 1, 1),
        Random(2, 3, 4),
        dtypes=WITH_BOOL,
        symbolic=ALL,
    ),
    Case("broadcast_like", Weight(1, 3), Random(2, 3)),
    Case("broadcast_like", Random(2, 1), Random(2, 3, dtype="int32")),
    Case(
        "broadcast_like",
        "lhs_axes=(0,-1) rhs_axes=(-1,1)",
        Random(1, 2, 1),
        Random(3, 4, 5, 6),
        symbolic=ALL,
    ),
    Case("broadcast_like", "lhs_axes=(0,)", Random(1, 1), Random(2, 3)),
    Case("broadcast_like", Random(2, 3), Random(2, 1), invalid="if not 1"),
]
