import numpy as np
from scipy import sparse
from sklearn.impute import MissingIndicator, SimpleImputer

from operators.estimator_cases import DATA, FLOATS, ROWS, Case

DOUBLE = ("float64",)


def with_an_empty_column(rng):
    x, y = DATA["nan"](rng)
    x[: ROWS * 2 // 3, 1] = np.nan
    x[:, 3] = 1
    return x, y


def sparse_with_nan(rng):
    return sparse.csr_matrix(DATA["nan"](rng)[0].round()), None


def strings(rng):
    return rng.choice(np.array(["a", "b", "b", "?", np.nan], object), (ROWS, 2)), None


def strings_with_none(rng):
    return rng.choice(np.array(["a", "b", "b", None], object), (ROWS, 2)), None


def frame_of_objects(rng):
    """Before 1.8, SimpleImputer does not take the string type of pandas."""
    frame, y = DATA["frame"](rng)
    return frame.astype({"city": object, "plan": object}), y


CASES = [
    Case(SimpleImputer(), "nan", exact=True),
    Case(SimpleImputer(), "nan", ("float32",), fit_dtype="float64", exact=True),
    Case(SimpleImputer(), "nan", DOUBLE, fit_dtype="float32", exact=True),
    Case(SimpleImputer(strategy="median", add_indicator=True), with_an_empty_column, exact=True),
    Case(SimpleImputer(keep_empty_features=True), with_an_empty_column, exact=True),
    Case(SimpleImputer(strategy="constant", fill_value=-7), with_an_empty_column, exact=True),
    Case(SimpleImputer(strategy=np.max), sparse_with_nan, exact=True),
    Case(SimpleImputer(missing_values=0.1), exact=True),
    *(
        Case(SimpleImputer(missing_values=3, strategy=name), "counts", ("int64",), exact=True)
        for name in ("mean", "most_frequent")
    ),
    Case(SimpleImputer(strategy="most_frequent"), strings, DOUBLE),
    Case(SimpleImputer(strategy="constant", add_indicator=True), strings, DOUBLE),
    Case(SimpleImputer(strategy="most_frequent", missing_values=None), strings_with_none, DOUBLE),
    Case(SimpleImputer(strategy="most_frequent"), frame_of_objects, DOUBLE, exact=True),
    Case(
        SimpleImputer(strategy="constant"),
        frame_of_objects,
        DOUBLE,
        refused="mixes strings and numbers",
    ),
    Case(MissingIndicator(), with_an_empty_column),
    Case(MissingIndicator(features="all", missing_values=3), "counts", (*FLOATS, "int64")),
    Case(MissingIndicator(), strings, DOUBLE),
    Case(MissingIndicator(), sparse_with_nan),
]
