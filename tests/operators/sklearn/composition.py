from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse, special
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor, make_column_selector
from sklearn.decomposition import PCA
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestClassifier
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, RANSACRegressor, Ridge
from sklearn.model_selection import GridSearchCV, HalvingGridSearchCV, RandomizedSearchCV
from sklearn.pipeline import FeatureUnion, Pipeline, make_pipeline, make_union
from sklearn.preprocessing import (
    FunctionTransformer,
    KBinsDiscretizer,
    MaxAbsScaler,
    MinMaxScaler,
    Normalizer,
    OneHotEncoder,
    OrdinalEncoder,
    PowerTransformer,
    QuantileTransformer,
    RobustScaler,
    StandardScaler,
    binarize,
)
from sklearn.semi_supervised import SelfTrainingClassifier

from operators.estimator_cases import DATA, FLOATS, Case, features

NUMBERS = (*FLOATS, "int64")
NUMERIC = ["age", "income", "score"]


def fractions(rng):
    return rng.uniform(0.05, 0.95, (60, 3)), None


def whole_numbers(rng):
    x = rng.integers(0, 40, (300, 3)).astype(float)
    return x, x.sum(axis=1)


def numeric_frame(rng):
    frame, y = DATA["frame"](rng)
    return frame[["age", "income", "member"]], y


def object_array(rng):
    frame, y = DATA["frame"](rng)
    return frame[["income", "city", "age"]].to_numpy(object), y


def frame_of_every_type(rng):
    frame, y = DATA["frame"](rng)
    frame = frame.astype({"city": "category", "age": "Int64"})
    frame["joined"] = pd.date_range("2020-01-01", periods=len(frame), tz="UTC")
    frame["left"] = pd.date_range("2021-01-01", periods=len(frame))
    frame["remark"] = DATA["text"](rng)[0]
    return frame, y


def sparse_counts(rng):
    x, y = DATA["counts"](rng)
    return sparse.csr_matrix(x // 2), y


def with_infinities(rng):
    x = features(rng)
    x[::7, 0], x[::5, 1], x[::3, 2] = np.nan, np.inf, -np.inf
    return x, None


def mixed_columns(**options):
    numbers = make_pipeline(SimpleImputer(), StandardScaler())
    encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=bool(options))
    return ColumnTransformer([("n", numbers, NUMERIC), ("c", encoder, ["city", "plan"])], **options)


def chained_by_name():
    first = ColumnTransformer(
        [("fill", SimpleImputer(strategy="most_frequent"), ["plan"])],
        remainder="passthrough",
        verbose_feature_names_out=False,
    )
    second = ColumnTransformer(
        [
            ("code", OrdinalEncoder(), ["city", "plan"]),
            ("keep", "passthrough", slice("age", "income")),
        ]
    )
    return make_pipeline(first, second, LogisticRegression()).set_output(transform="pandas")


def ridge_through(transformer=None, **functions):
    return TransformedTargetRegressor(Ridge(), transformer=transformer, **functions)


FUNCTIONS = [
    *(np.abs, np.fabs, np.negative, np.sign, np.square, np.sqrt, np.cbrt, np.reciprocal, np.exp),
    *(np.expm1, np.exp2, np.log, np.log1p, np.log2, np.log10, np.sin, np.cos, np.tan, np.arcsin),
    *(np.arccos, np.arctan, np.sinh, np.cosh, np.tanh, np.arcsinh, np.arctanh),
    *(special.erf, special.exp10, special.expit, special.logit),
]
STEPS = [np.floor, np.ceil, np.trunc, np.rint, np.round, np.abs, np.sign, np.square]
SEARCHED = {"C": [0.1, 1, 10]}

CASES = [
    Case(make_pipeline(StandardScaler(), PCA(3), LogisticRegression())),
    Case(
        make_pipeline(StandardScaler(), RandomForestClassifier(5, random_state=0)), dtypes=NUMBERS
    ),
    Case(Pipeline([("a", "passthrough"), ("b", MinMaxScaler()), ("c", "passthrough")]), exact=True),
    Case(make_pipeline(make_pipeline(Normalizer(), None), make_pipeline(Ridge()))),
    Case(make_pipeline(mixed_columns(), LogisticRegression()), "frame"),
    Case(make_pipeline(mixed_columns(sparse_threshold=1), LogisticRegression()), "frame"),
    Case(chained_by_name(), "frame"),
    *(
        Case(make_pipeline(*front, jumping), whole_numbers)
        for front in ([FunctionTransformer(np.log1p), StandardScaler()], [PowerTransformer()])
        for jumping in (KBinsDiscretizer(20), QuantileTransformer(n_quantiles=100))
    ),
    Case(
        make_pipeline(FunctionTransformer(np.cbrt), HistGradientBoostingRegressor(max_bins=16)),
        whole_numbers,
    ),
    Case(make_pipeline(TfidfVectorizer(), LogisticRegression()), "text", dtypes=("float64",)),
    #
    Case(mixed_columns(), "frame"),
    Case(mixed_columns(remainder="passthrough", transformer_weights={"n": 0.3, "c": 2}), "frame"),
    Case(mixed_columns().set_output(transform="pandas"), "frame"),
    Case(ColumnTransformer([("n", MinMaxScaler(), ["income"])], remainder="passthrough"), "frame"),
    Case(
        ColumnTransformer([("n", MaxAbsScaler(), make_column_selector(dtype_include=float))]),
        "frame",
    ),
    Case(
        ColumnTransformer(
            [
                ("mask", StandardScaler(), [True, False, True, False, False]),
                ("last", "passthrough", [-1, 0]),
                ("none", StandardScaler(), []),
                ("gone", "drop", [1]),
            ],
            remainder=MinMaxScaler(),
        ),
        dtypes=NUMBERS,
        exact=True,
    ),
    Case(
        ColumnTransformer([("s", MaxAbsScaler(), slice(1, 3))], remainder="passthrough"),
        sparse_counts,
    ),
    Case(
        ColumnTransformer([("n", StandardScaler(), [0, 2]), ("c", OneHotEncoder(), [1])]),
        object_array,
        dtypes=("float64",),
    ),
    Case(
        ColumnTransformer(
            [
                ("t", TfidfVectorizer(), "remark"),
                ("c", OneHotEncoder(), ["city"]),
                ("n", StandardScaler(), ["age", "income"]),
            ]
        ),
        frame_of_every_type,
    ),
    #
    Case(make_union(PCA(2), StandardScaler())),
    Case(
        FeatureUnion(
            [("a", "passthrough"), ("b", "drop"), ("c", make_union(Normalizer(), PCA(1)))],
            transformer_weights={"a": 0.1, "c": 3},
        ),
        dtypes=NUMBERS,
    ),
    Case(make_union(mixed_columns(), mixed_columns()).set_output(transform="pandas"), "frame"),
    #
    *(Case(FunctionTransformer(function), fractions) for function in FUNCTIONS),
    *(Case(FunctionTransformer(function), dtypes=NUMBERS, exact=True) for function in STEPS),
    Case(make_pipeline(FunctionTransformer(np.exp), FunctionTransformer(np.arccosh)), fractions),
    Case(FunctionTransformer(), "frame", exact=True),
    Case(FunctionTransformer(np.log1p), "counts", dtypes=NUMBERS),
    Case(FunctionTransformer(np.log1p, accept_sparse=True), sparse_counts),
    Case(FunctionTransformer(np.sin, validate=True), numeric_frame),
    Case(FunctionTransformer(np.abs, feature_names_out="one-to-one"), numeric_frame),
    Case(FunctionTransformer(np.arctan), numeric_frame, refused="in float16"),
    Case(FunctionTransformer(sparse.csr_matrix.toarray), sparse_counts, exact=True),
    Case(FunctionTransformer(np.float32), exact=True),
    Case(FunctionTransformer(np.clip, kw_args={"a_min": -1, "a_max": 0.3}), "nan", exact=True),
    Case(FunctionTransformer(partial(np.clip, a_min=0, a_max=None)), dtypes=NUMBERS, exact=True),
    Case(FunctionTransformer(np.nan_to_num, kw_args={"nan": -1}), with_infinities, exact=True),
    Case(FunctionTransformer(binarize, kw_args={"threshold": 0.1}), dtypes=NUMBERS, exact=True),
    Case(FunctionTransformer(lambda x: x + 1), refused="<lambda> has no translator"),
    Case(FunctionTransformer(np.round, kw_args={"decimals": 1}), refused="round with decimals"),
    #
    Case(ridge_through(func=np.log, inverse_func=np.exp), "positive"),
    Case(ridge_through(func=np.log1p, inverse_func=np.expm1), "positive"),
    Case(ridge_through()),
    *(
        Case(ridge_through(transformer), data)
        for transformer in (
            *(StandardScaler(), MinMaxScaler(), MaxAbsScaler(), RobustScaler(), PowerTransformer()),
            QuantileTransformer(n_quantiles=20),
            QuantileTransformer(n_quantiles=20, output_distribution="normal"),
        )
        for data in ("regression", "multioutput")
    ),
    Case(ridge_through(PowerTransformer("box-cox", standardize=False)), "positive"),
    Case(
        ridge_through(make_pipeline(FunctionTransformer(np.log, np.exp), StandardScaler())),
        "positive",
    ),
    Case(ridge_through(PCA()), "multioutput", refused="PCA.inverse_transform has no translator"),
    #
    Case(FrozenEstimator(LogisticRegression().fit(*DATA["binary"](np.random.default_rng(1))))),
    Case(GridSearchCV(LogisticRegression(), SEARCHED, cv=2)),
    Case(GridSearchCV(make_pipeline(PCA()), {"pca__n_components": [1, 2]}, cv=2)),
    Case(RandomizedSearchCV(Ridge(), {"alpha": [1, 2, 3]}, n_iter=2, cv=2, random_state=0)),
    Case(HalvingGridSearchCV(LogisticRegression(), SEARCHED, cv=2, random_state=0)),
    Case(RANSACRegressor(random_state=0), dtypes=NUMBERS),
    Case(RANSACRegressor(random_state=0), numeric_frame),
    Case(SelfTrainingClassifier(LogisticRegression()), "binary"),
]
