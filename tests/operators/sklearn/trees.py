import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import (
    ExtraTreesClassifier,
    ExtraTreesRegressor,
    GradientBoostingClassifier,
    GradientBoostingRegressor,
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    IsolationForest,
    RandomForestClassifier,
    RandomForestRegressor,
    RandomTreesEmbedding,
)
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.tree import (
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    ExtraTreeClassifier,
    ExtraTreeRegressor,
)

from operators.estimator_cases import DATA, FLOATS, ROWS, Case

NUMBERS = (*FLOATS, "int64")
SINGLE = ("float32",)
DOUBLE = ("float64",)
SEEDED = {"random_state": 0}
FEW = {"n_estimators": 6, **SEEDED}
SHORT = {"max_iter": 5, "min_samples_leaf": 5, **SEEDED}


def sparse_counts(rng):
    x, y = DATA["counts"](rng)
    return sparse.csr_matrix(x), y


def several_outputs(rng):
    x, y = DATA["multiclass"](rng)
    return x, np.column_stack([y, np.where(x[:, 0] > 0, "up", "down")])


def constant_target(rng):
    return DATA["regression"](rng)[0], np.full(ROWS, 2.5)


def one_class(rng):
    return DATA["regression"](rng)[0], np.full(ROWS, 4)


def nan_only_later(rng):
    x, y = DATA["multiclass"](rng)
    later = x[ROWS * 2 // 3 :]
    later[rng.random(later.shape) < 0.2] = np.nan
    return x, y


def few_distinct_rows(rng):
    return rng.integers(0, 2, (ROWS, 3)).astype(float), rng.integers(0, 3, ROWS)


def numeric_frame(rng):
    frame, y = DATA["frame"](rng)
    return frame.drop(columns=["city", "plan"]).astype({"age": "category"}), y


def codes(rng):
    """Columns 1 and 3 hold 6 and 45 categories. Some are missing, and some new in the last rows."""
    x = DATA["regression"](rng)[0]
    x[:, 1], x[:, 3] = 3 * rng.integers(0, 6, ROWS), rng.integers(0, 45, ROWS)
    y = (x[:, 1] % 2 + (x[:, 3] % 3 == 0) + (x[:, 0] > 1)).astype(int) % 3
    x[rng.random(x.shape) < 0.05] = np.nan
    x[-6:-3, 1], x[-3:, 3] = [-1, 1, 300], [-1, 0.5, 300]
    return x, y


def only_codes(rng):
    x, y = codes(rng)
    return x[:, [1, 3]], y


def categorical_frame(rng):
    frame, y = DATA["frame"](rng)
    frame.loc[ROWS - 2 :, "city"] = "Quito"
    return frame.astype(dict.fromkeys(["city", "plan", "age"], pd.CategoricalDtype())), y


CASES = [
    Case(DecisionTreeClassifier(**SEEDED), dtypes=NUMBERS, exact=True),
    Case(DecisionTreeClassifier(max_depth=3, **SEEDED), "binary", exact=True),
    Case(DecisionTreeClassifier(max_leaf_nodes=9, class_weight="balanced", **SEEDED), "nan"),
    Case(DecisionTreeClassifier(max_depth=3, **SEEDED), several_outputs, exact=True),
    Case(DecisionTreeClassifier(), one_class, SINGLE, exact=True),
    Case(DecisionTreeClassifier(**SEEDED), nan_only_later, exact=True),
    Case(DecisionTreeRegressor(**SEEDED), dtypes=NUMBERS, exact=True),
    Case(DecisionTreeRegressor(ccp_alpha=0.05, **SEEDED), "multioutput", exact=True),
    Case(DecisionTreeRegressor(), constant_target, SINGLE, exact=True),
    Case(DecisionTreeRegressor(**SEEDED), numeric_frame, exact=True),
    Case(ExtraTreeClassifier(**SEEDED), "nan", exact=True),
    Case(ExtraTreeClassifier(max_depth=4, **SEEDED), dtypes=NUMBERS, exact=True),
    Case(ExtraTreeRegressor(**SEEDED), sparse_counts, NUMBERS, exact=True),
    Case(RandomForestClassifier(**FEW), dtypes=NUMBERS, exact=True),
    Case(RandomForestClassifier(**FEW), "binary", exact=True, opset=13),
    Case(RandomForestClassifier(**FEW), "nan", exact=True),
    Case(RandomForestClassifier(max_depth=4, **FEW), "multilabel", SINGLE, exact=True),
    Case(RandomForestClassifier(monotonic_cst=[1, 0, -1, 0, 0], **FEW), "binary", SINGLE),
    Case(RandomForestClassifier(n_jobs=2, **FEW), dtypes=SINGLE),
    # Some of these trees are one leaf, and some a split between two equal leaves.
    Case(RandomForestClassifier(30, max_samples=3, **SEEDED), dtypes=SINGLE, exact=True),
    Case(RandomForestRegressor(**FEW), dtypes=NUMBERS),
    Case(RandomForestRegressor(criterion="poisson", **FEW), "positive", DOUBLE, "float32"),
    Case(RandomForestRegressor(**FEW), "multioutput", SINGLE, exact=True),
    Case(ExtraTreesClassifier(**FEW), few_distinct_rows, exact=True),
    Case(ExtraTreesClassifier(**FEW), sparse_counts, NUMBERS, exact=True),
    Case(ExtraTreesRegressor(**FEW), dtypes=NUMBERS),
    Case(ExtraTreesRegressor(**FEW), "nan", SINGLE),
    Case(RandomTreesEmbedding(**FEW), dtypes=NUMBERS, exact=True),
    Case(RandomTreesEmbedding(sparse_output=False, **FEW), "nan", SINGLE, exact=True),
    Case(IsolationForest(**FEW), dtypes=NUMBERS),
    Case(IsolationForest(max_features=3, contamination=0.2, **FEW), "nan"),
    Case(IsolationForest(contamination=0.3, **FEW), few_distinct_rows, DOUBLE),
    Case(IsolationForest(max_samples=1, **FEW), dtypes=SINGLE),
    Case(GradientBoostingClassifier(**FEW), dtypes=NUMBERS),
    Case(GradientBoostingClassifier(init="zero", subsample=0.5, **FEW), "binary"),
    Case(GradientBoostingClassifier(loss="exponential", **FEW), "binary", DOUBLE),
    Case(
        GradientBoostingClassifier(init=DummyClassifier(strategy="uniform"), **FEW), dtypes=DOUBLE
    ),
    # These start from an estimator that is given float32, whatever the input.
    Case(GradientBoostingClassifier(init=LogisticRegression(), **FEW), dtypes=SINGLE),
    Case(GradientBoostingClassifier(init=LogisticRegression(), **FEW), "binary", SINGLE),
    Case(
        GradientBoostingClassifier(loss="exponential", init=DecisionTreeClassifier(max_depth=2)),
        "binary",
        DOUBLE,
    ),
    Case(GradientBoostingRegressor(**FEW), dtypes=NUMBERS),
    Case(GradientBoostingRegressor(loss="quantile", **FEW), sparse_counts, SINGLE),
    Case(GradientBoostingRegressor(loss="huber", n_iter_no_change=1, **SEEDED), dtypes=DOUBLE),
    Case(GradientBoostingRegressor(init=Ridge(), **FEW), dtypes=SINGLE),
    Case(HistGradientBoostingClassifier(**SHORT), dtypes=NUMBERS),
    Case(HistGradientBoostingClassifier(**SHORT), "binary"),
    Case(HistGradientBoostingClassifier(**SHORT), "nan"),
    Case(HistGradientBoostingClassifier(**SHORT), nan_only_later, SINGLE),
    Case(HistGradientBoostingClassifier(categorical_features=[1, 3], **SHORT), codes),
    Case(HistGradientBoostingClassifier(categorical_features=[0, 1], **SHORT), only_codes),
    Case(HistGradientBoostingClassifier(**SHORT), categorical_frame),
    Case(HistGradientBoostingClassifier(categorical_features=["city", "plan"], **SHORT), "frame"),
    Case(HistGradientBoostingRegressor(**SHORT), dtypes=NUMBERS),
    Case(HistGradientBoostingRegressor(**SHORT), dtypes=SINGLE, fit_dtype="float64"),
    Case(HistGradientBoostingRegressor(loss="poisson", **SHORT), "positive"),
    Case(HistGradientBoostingRegressor(loss="gamma", **SHORT), "positive", DOUBLE),
    Case(HistGradientBoostingRegressor(loss="quantile", quantile=0.8, **SHORT), numeric_frame),
    Case(HistGradientBoostingRegressor(categorical_features=[0], **SHORT), "counts", ("int64",)),
    Case(HistGradientBoostingRegressor(**SHORT), constant_target, SINGLE),
]
