"""NumPy's operators that make a tensor from attributes and shapes alone."""

from operators.cases import FLOATS, NUMERIC, WITH_BOOL, Node
from operators.inputs import Edges, Random
from operators.numpy_cases import both, first, flattened, second
from operators.tolerances import ULPS, UNIT_ULPS

TYPED = "dtype={dtype}"
KINDS = ("int", "uint", "double")
PAST_DOUBLES = 2**53 + 1


def full(kind, value, attrs, **options):
    values = {f"{other}_value": value if other == kind else 0 for other in KINDS}
    return second("_npi_full", attrs, values, {"value_type": KINDS.index(kind)}, **options)


def linspace(kind, start, stop, attrs, **options):
    ends = {
        f"{end}_{other}": value if other == kind else 0
        for end, value in [("start", start), ("stop", stop)]
        for other in KINDS
    }
    return second("_npi_linspace", attrs, ends, {"value_type": KINDS.index(kind)}, **options)


FILLS = [
    (
        [
            both(op, "shape=(2,3)", TYPED, dtypes=WITH_BOOL),
            first(op, "shape=()"),
            second(op, "shape=(0,2) dtype=None"),
            first("elemwise_add", Random(2, 3), Node(op, "shape=(-1,3)"), covers=op),
        ]
        for op in ("_npi_zeros", "_npi_ones")
    ),
    first("_npi_full", "shape=(2,) value=2.7", TYPED, dtypes=WITH_BOOL),
    full("double", 2.7, f"shape=(2,3) {TYPED}", dtypes=WITH_BOOL),
    full("int", -PAST_DOUBLES, "shape=() dtype=int64"),
    full("uint", 2**63 + 1, "shape=(2,) dtype=uint64"),
    full("int", 3, "shape=(0,2) dtype=None"),
    both("_npi_full_like", "fill_value=2.5", Edges(), dtypes=WITH_BOOL),
    first(
        "_npi_full_like", "fill_value=-3", TYPED, Random(2, 3, dtype="float32"), dtypes=WITH_BOOL
    ),
    (second("_npi_full_like", "fill_value=inf dtype=None", Random(s)) for s in [(), (2, 0)]),
]

RANGES = [
    both("_npi_arange", "start=1.5 stop=9 step=1.7", TYPED, dtypes=NUMERIC),
    both("_npi_arange", "start=7 stop=-2 step=-2", TYPED, dtypes=NUMERIC),
    second("_npi_arange", "start=0 stop=4 repeat=1 infer_range=0 dtype=None"),
    first("_npi_arange", "start=4 stop=1"),
    first("_npi_arange", "start=4"),
    first("_npi_linspace", "start=1 stop=9.5 num=7", TYPED, dtypes=NUMERIC),
    linspace("double", 0.1, 9.7, f"num=7 {TYPED}", dtypes=WITH_BOOL),
    linspace("int", 3, -1, "num=6 endpoint=False dtype=None"),
    linspace("int", PAST_DOUBLES, PAST_DOUBLES + 64, "num=3 dtype=int64"),
    (linspace("uint", 3, 8, f"num={num}") for num in (0, 1, 2)),
    both("_npi_logspace", "start=0 stop=2 num=5", TYPED, dtypes=NUMERIC, within=ULPS),
    first("_npi_logspace", "start=3 stop=-1 num=6 endpoint=False base=2.5", within=ULPS),
    (first("_npi_logspace", f"start=1 stop=2 num={num}") for num in (0, 1)),
]

MATRICES = [
    both("_npi_eye", "N=3 M=None", TYPED, dtypes=WITH_BOOL),
    (first("_npi_eye", attrs) for attrs in ("N=3 M=5 k=1", "N=4 M=2 k=-1", "N=2 M=0", "N=0")),
    both("_npi_identity", "shape=(3,3)", TYPED, dtypes=WITH_BOOL),
    first("_npi_identity", "shape=(0,0)"),
    second("_npi_tri", "N=3", TYPED, dtypes=WITH_BOOL),
    (second("_npi_tri", attrs) for attrs in ("N=3 M=5 k=1", "N=4 M=2 k=-2", "N=2 M=0")),
    (
        second("_npi_tril_indices", f"n={n} m={m} k={k}", outputs=2)
        for n, m, k in [(3, 3, 0), (5, 3, 1), (3, 6, 2), (6, 2, -2), (2, 2, 7), (2, 3, -4)]
    ),
    both("_npi_diag_indices_from", Random(3, 3), dtypes=NUMERIC),
    first("_npi_diag_indices_from", Random(2, 2, 2)),
    first("_npi_diag_indices_from", Random(2, 3), invalid="shape"),
    both("_npi_indices", "dimensions=(2,3)", TYPED, dtypes=NUMERIC),
    (both("_npi_indices", f"dimensions={sizes}") for sizes in ("(2,1,3)", "(4,)", "(2,0)")),
]

WINDOWS = [
    [
        both(op, "M=12", TYPED, dtypes=(*FLOATS, "int32"), within=UNIT_ULPS),
        (first(op, f"M={length}") for length in (1, 0, -2)),
    ]
    for op in ("_npi_hanning", "_npi_hamming", "_npi_blackman")
]

CASES = flattened(FILLS, RANGES, MATRICES, WINDOWS)
