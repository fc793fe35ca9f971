import numpy as np
import pandas as pd
from sklearn.preprocessing import (
    LabelBinarizer,
    LabelEncoder,
    OneHotEncoder,
    OrdinalEncoder,
    TargetEncoder,
)

from operators.estimator_cases import DATA, FLOATS, ROWS, Case

DOUBLE = ("float64",)


def categories(rng):
    """Every category of the rows held out has been seen."""
    frame, y = DATA["frame"](rng)
    frame["score"] = frame["score"].round().clip(-1, 1) / 10
    frame["tier"] = pd.Categorical(rng.choice(["low", "high"], ROWS))
    frame["id"] = 2**60 + rng.integers(0, 3, ROWS)
    frame["note"] = pd.Series(rng.choice(np.array(["", "a", None, np.nan]), ROWS), dtype=object)
    return frame.drop(columns="income"), y


def with_unseen(rng):
    frame, y = categories(rng)
    frame.loc[ROWS - 9 :: 2, ["age", "score", "city", "id"]] = 99, 0.25, "Quito", 2**60 + 3
    frame.loc[ROWS - 4 :, "city"] = np.nan
    return frame, y


def with_target(make):
    return lambda rng: (with_unseen(rng)[0], make(rng))


def many_numbers(rng):
    x = (rng.normal(size=(ROWS, 2)) * [3, 0.1]).round(1)
    x[::11] = np.nan
    return x, None


def fixed_width_strings(rng):
    return rng.choice(["a", "bé", "ccc"], (ROWS, 2)), None


def labels(*values, unseen=None):

    def draw(rng):
        y = rng.choice(values, ROWS)
        y[-1] = unseen or y[-1]
        return y, None

    return draw


RARE = {"min_frequency": 15, "handle_unknown": "infrequent_if_exist"}
UNKNOWN = {"handle_unknown": "use_encoded_value"}

CASES = [
    Case(OneHotEncoder(), categories, exact=True),
    Case(OneHotEncoder(drop="first", dtype=np.int8), fixed_width_strings, DOUBLE, exact=True),
    Case(OneHotEncoder(handle_unknown="ignore"), many_numbers, (*FLOATS, "int64"), exact=True),
    *(
        Case(OneHotEncoder(**options), with_unseen, DOUBLE, exact=True)
        for options in [
            {"handle_unknown": "ignore", "dtype": np.float32, "sparse_output": False},
            {"handle_unknown": "ignore", "drop": "if_binary"},
            {"handle_unknown": "ignore", "max_categories": 3, "drop": "first"},
            {"handle_unknown": "warn", "min_frequency": 0.1},
            RARE,
            RARE | {"drop": "first"},
        ]
    ),
    Case(OrdinalEncoder(), categories, exact=True),
    Case(OrdinalEncoder(categories=[["ccc", "a", "bé"]] * 2), fixed_width_strings, exact=True),
    Case(OrdinalEncoder(**UNKNOWN, unknown_value=np.nan), many_numbers, exact=True),
    *(
        Case(OrdinalEncoder(**UNKNOWN, **options), with_unseen, DOUBLE, exact=True)
        for options in [
            {"unknown_value": -2, "encoded_missing_value": 9, "dtype": np.int32},
            {"unknown_value": -1, "max_categories": 2},
        ]
    ),
    Case(TargetEncoder(), with_unseen, exact=True),
    Case(TargetEncoder(smooth=3), with_target(lambda rng: rng.normal(size=ROWS)), exact=True),
    Case(TargetEncoder(), with_target(lambda rng: rng.integers(0, 3, ROWS)), exact=True),
    Case(LabelEncoder(), labels("cat", "dog", "émeu"), exact=True),
    Case(LabelEncoder(), labels(7.0, -1.0, 3.0), (*FLOATS, "int64"), exact=True),
    Case(LabelBinarizer(), labels("yes", "no"), exact=True),
    Case(LabelBinarizer(neg_label=-1), labels(7.0, -1.0, 3.0, unseen=5), exact=True),
    Case(LabelBinarizer(sparse_output=True), labels("a", "b", "c", unseen="d"), exact=True),
]
