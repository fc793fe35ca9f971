"""Operators on sparse storage and devices."""

from operators.cases import ALL, FLOATS, NUMERIC, Case, Node
from operators.inputs import Random, Values
from operators.tolerances import SUMS, ULPS

X = Random(3, 4)
HOLED = Values([[0, 0, 0], [1, 0, -2], [0, 0, 0], [0, 3, 4]])
DEPENDS_ON_STORAGE = "which elements a sparse array stores"


def stored(x, stype="row_sparse"):
    return Node("cast_storage", f"stype={stype}", x)


CASES = [
    # MXNet runs these two only where it has put them itself.
    *(Case(op, X, derived=Node("_copy", X)) for op in ("_copyto", "_CrossDeviceCopy")),
    *(
        Case("cast_storage", f"stype={stype}", HOLED, dtypes=NUMERIC)
        for stype in ("default", "row_sparse", "csr")
    ),
    Case("dot", stored(HOLED, "csr"), Random(3, 2), within=SUMS, covers="cast_storage"),
    Case("_plus_scalar", "scalar=2", stored(HOLED), covers="cast_storage"),
    Case("_sparse_retain", stored(HOLED), Values([0, 3]), dtypes=NUMERIC),
    Case("_sparse_retain", stored(Random(5, 2, 3)), Values([1, 2, 4], dtype="int64"), symbolic=ALL),
    *(
        Case(
            "_square_sum", f"axis={axis} keepdims={keep}", stored(HOLED), within=SUMS, symbolic=ALL
        )
        for axis in (0, 1)
        for keep in (False, True)
    ),
    Case("_square_sum", "axis=1", stored(X), within=SUMS, dtypes=NUMERIC),
    Case("_scatter_elemwise_div", X, X, dtypes=FLOATS, within=ULPS),
    Case("_scatter_elemwise_div", stored(HOLED), Random(4, 3), refused=DEPENDS_ON_STORAGE),
    *(
        case
        for op in ("_scatter_plus_scalar", "_scatter_minus_scalar")
        for case in (
            Case(op, "scalar=2 is_int=True", X, dtypes=NUMERIC),
            Case(op, "scalar=2", stored(HOLED, "csr"), refused=DEPENDS_ON_STORAGE),
        )
    ),
]
