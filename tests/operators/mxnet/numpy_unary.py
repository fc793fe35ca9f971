"""NumPy's functions of one tensor, element by element."""

from operators.cases import FLOATS, NUMERIC, WITH_BOOL, Node
from operators.inputs import Edges, Random, Values
from operators.numpy_cases import SERIES, numpy_case
from operators.tolerances import EXACT, ULPS, UNIT_ULPS

# These keep an integer dtype in both series.
KEEPING = {
    **dict.fromkeys(["_npi_negative", "_npi_absolute", "_npi_sign", "_npi_square"], EXACT),
    "_npi_reciprocal": ULPS,
    "_npx_relu": EXACT,
    "_npx_sigmoid": UNIT_ULPS,
}
# These turn it into a float type in 2.0.
ROUNDINGS = ["floor", "ceil", "trunc", "fix", "rint"]
REAL = {
    **dict.fromkeys([*ROUNDINGS, "degrees", "radians"], EXACT),
    **dict.fromkeys(["sqrt", "cbrt", "exp", "expm1", "log", "log1p", "log2", "log10"], ULPS),
    **dict.fromkeys(["sin", "cos", "tan", "arcsin", "arccos", "arctan"], ULPS),
    **dict.fromkeys(["sinh", "cosh", "tanh", "arcsinh", "arccosh", "arctanh"], ULPS),
}
TESTS = ["isinf", "isposinf", "isneginf", "isfinite"]

WHOLE = Values([-20, -3, -1, 0, 1, 2, 3, 8, 11, 100])
TIES = Values([0.5, 1.5, 2.5, -0.5, -1.5, -2.5, 0.125, 0.375, 1.005, 15, 25, -35, 120, 0.3])


def cases_of_real(name, within):
    op, options = f"_npi_{name}", {"within": within, "symbolic": None}
    refused = {"int32": "cast the input to a float type"} if name == "cbrt" else None
    yield numpy_case(op, Edges(), dtypes=FLOATS, **options)
    yield numpy_case(op, WHOLE, dtypes=("int8", "int32"), refused=refused, **options)
    yield numpy_case(op, WHOLE, dtypes=("int8", "int64", "bool"), mxnet=2, **options)
    yield numpy_case(op, Random(3, 4), within=within, mxnet=2)


CASES = [
    *(numpy_case(op, Edges(), dtypes=FLOATS, within=within) for op, within in KEEPING.items()),
    *(numpy_case(op, WHOLE, dtypes=("uint8", "int32", "int64"), mxnet=2) for op in KEEPING),
    *(case for name, within in REAL.items() for case in cases_of_real(name, within)),
    *(numpy_case(f"_npi_{name}", TIES, mxnet=2) for name in ROUNDINGS),
    # Only MXNet 1.6 has these two names.
    *(
        numpy_case(op, x := Random(3, 4), dtypes=FLOATS, derived=Node(same, x))
        for op, same in [("_npi_deg2rad", "_npi_radians"), ("_npi_rad2deg", "_npi_degrees")]
    ),
    *(numpy_case(f"_npi_{name}", Edges(), dtypes=WITH_BOOL) for name in TESTS),
    *(
        numpy_case(op, x, within=ULPS, mxnet=mxnet)
        for op in ("_npi_exp", "_npi_around", "_npi_isfinite", "_npi_nan_to_num")
        for x, mxnet in [(Values(1.5), 1), (Random(0, 3), 2)]
    ),
    *(
        numpy_case("_npi_around", f"decimals={decimals}", TIES, dtypes=NUMERIC)
        for decimals in (0, 1, 2, -1)
    ),
    *(
        numpy_case("_npi_around", f"decimals={decimals}", Edges(), dtypes=NUMERIC, mxnet=2)
        for decimals in (0, 1, -2)
    ),
    *(numpy_case("_npi_nan_to_num", Edges(), dtypes=WITH_BOOL, mxnet=mxnet) for mxnet in SERIES),
    *(
        numpy_case("_npi_nan_to_num", attrs, Edges(), dtypes=FLOATS)
        for attrs in ("nan=0.1 posinf=3 neginf=None copy=False", "nan=inf neginf=-7.5")
    ),
]
