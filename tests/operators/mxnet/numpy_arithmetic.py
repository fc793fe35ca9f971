"""NumPy's arithmetic on two tensors, or on a tensor and a scalar."""

from operators.cases import ALL, FLOATS, NUMERIC
from operators.inputs import COLUMN, ROW, Edges, Random, Values
from operators.numpy_cases import numpy_case
from operators.tolerances import EXACT, ULPS, UNIT_ULPS

# The first series that has the operator, the tolerance, and the prefixes of its scalar forms.
FORMS = {
    "add": (1, EXACT, [""]),
    "subtract": (1, EXACT, ["", "r"]),
    "multiply": (1, EXACT, [""]),
    "true_divide": (1, ULPS, ["", "r"]),
    "mod": (1, EXACT, ["", "r"]),
    "power": (1, ULPS, ["", "r"]),
    "copysign": (1, EXACT, ["", "r"]),
    "ldexp": (1, ULPS, ["", "r"]),
    "arctan2": (1, ULPS, ["", "r"]),
    "hypot": (1, ULPS, []),
    "floor_divide": (2, EXACT, ["", "r"]),
    "fmod": (2, EXACT, ["", "r"]),
    "fmax": (2, EXACT, [""]),
    "fmin": (2, EXACT, [""]),
    "logaddexp": (2, UNIT_ULPS, [""]),
}
PROMOTING = ["add", "subtract", "multiply", "true_divide", "mod", "power", "floor_divide"]


def cases_of(name, mxnet, within, prefixes):
    op, options = f"_npi_{name}", {"within": within, "mxnet": mxnet}
    refused = {"int32": "cast the input to a float type"} if name == "logaddexp" else None
    yield numpy_case(op, Edges(COLUMN), Edges(ROW), dtypes=NUMERIC, symbolic=None, **options)
    yield numpy_case(op, Random(2, 1, 3), Random(4, 1), symbolic=ALL, within=within, mxnet=2)
    for prefix in prefixes:
        op = f"_npi_{prefix}{name}_scalar"
        yield numpy_case(op, "scalar=2.5 is_int=False", Edges(), dtypes=FLOATS, **options)
        yield numpy_case(
            op, "scalar=-3 is_int=True", Random(9), dtypes="int32", refused=refused, **options
        )
        yield numpy_case(op, "scalar=0.3 is_int=False", Random(5), dtypes="int8", **options)


def promotions_of(name):
    op, within = f"_npi_{name}", FORMS[name][1]
    for other, dtypes in [("float16", ("float32", "int32")), ("int8", WITH_SMALL)]:
        right = Random(3, low=1, high=4, dtype=other)
        yield numpy_case(op, Random(2, 3), right, dtypes=dtypes, within=within, mxnet=2)
    if name != "floor_divide":
        left = Random(2, 3, dtype="int64")
        yield numpy_case(op, left, Random(3), dtypes=("float32", "int32"), within=within)


WITH_SMALL = ("float64", "uint8", "int64", "bool")

CASES = [
    *(case for name, form in FORMS.items() for case in cases_of(name, *form)),
    *(case for name in PROMOTING for case in promotions_of(name)),
    *(
        numpy_case(f"_npi_{name}", Edges(COLUMN), Edges(ROW), dtypes="bool")
        for name in ("add", "multiply", "power", "true_divide")
    ),
    *(
        numpy_case(f"_npi_{name}_scalar", f"scalar=2 is_int={is_int}", Edges(), dtypes="bool")
        for name in ("add", "true_divide")
        for is_int in (True, False)
    ),
    *(
        numpy_case(op, Random(2, 3), Random(3, dtype="float64"), within=UNIT_ULPS, mxnet=2)
        for op in ("_npi_arctan2", "_npi_logaddexp")
    ),
    # As a float16, 2049 would be even.
    numpy_case("_npi_power", Values([-1], dtype="float16"), Values([2049]), dtypes="int32"),
    numpy_case("_npi_add", Values(2.5), Values(1)),
    numpy_case("_npi_subtract", Values(2.5), Random(2, 3), mxnet=2),
    numpy_case("_npi_multiply", Random(0, 3), Random(1, 3)),
    numpy_case("_npi_power_scalar", "scalar=2.0", Values(3)),
    numpy_case("_npi_add", Random(2, 3), Random(2), invalid="do not broadcast"),
]
