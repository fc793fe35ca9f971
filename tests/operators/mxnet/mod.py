"""The remainder that takes the divisor's sign, and is 0 for a zero divisor."""

from operators.cases import ALL, FLOATS, NUMERIC, Case
from operators.inputs import COLUMN, ROW, Edges, Random, Values, Weight

BROADCASTS = [
    ((3, 3, 3), (3,)),
    ((4, 5, 6, 7), (7,)),
    ((5,), (2, 3, 5)),
    ((2, 1, 3), (4, 1)),
    ((2, 3), (1,)),
]

CASES = [
    Case("broadcast_mod", Edges(COLUMN), Edges(ROW), dtypes=NUMERIC, symbolic=ALL),
    Case("broadcast_mod", Edges(COLUMN), Edges(ROW, weight=True), dtypes=NUMERIC),
    *(
        Case("broadcast_mod", Random(a, low=-50, high=50), Random(b), dtypes=NUMERIC, symbolic=ALL)
        for a, b in BROADCASTS
    ),
    Case("broadcast_mod", Weight(2, 3), Random(2, 3), dtypes=NUMERIC),
    # MXNet divides in double, which rounds these.
    Case("broadcast_mod", Values([2**53 + 1, -(2**60) - 3]), Values([[2], [-7]]), dtypes="int64"),
    Case("_mod", Random(4, 5, low=-50, high=50), Random(4, 5), dtypes=NUMERIC, symbolic=ALL),
    Case("_mod", Edges(), Edges(), dtypes=NUMERIC),
    *(
        Case(op, f"scalar={scalar}", Edges(), dtypes=dtypes)
        for op in ("_mod_scalar", "_rmod_scalar")
        for scalars, dtypes in [
            (("3", "0", "2.5"), NUMERIC),
            (("-3", "-1"), (*FLOATS, "int8", "int32", "int64")),
            (("0.1", "inf"), FLOATS),
        ]
        for scalar in scalars
    ),
    *(
        Case(op, "scalar=7 is_int=True", Random(3, 4, low=-50, high=50), dtypes=NUMERIC)
        for op in ("_mod_scalar", "_rmod_scalar")
    ),
]
