import numpy as np
from sklearn.calibration import CalibratedClassifierCV
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.ensemble import (
    RandomForestClassifier,
    StackingClassifier,
    StackingRegressor,
    VotingClassifier,
    VotingRegressor,
)
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge, RidgeClassifier
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier, OutputCodeClassifier
from sklearn.multioutput import (
    ClassifierChain,
    MultiOutputClassifier,
    MultiOutputRegressor,
    RegressorChain,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from operators.estimator_cases import DATA, Case
from operators.sklearn.composition import mixed_columns

# A full tree's probabilities are 0 or 1, so classes tie often.
TREE = DecisionTreeClassifier(random_state=0)
FOREST = RandomForestClassifier(4, max_depth=4, random_state=0)
LOGISTIC = LogisticRegression()
CLASSIFIERS = [("a", LOGISTIC), ("b", TREE), ("gone", "drop"), ("c", GaussianNB()), ("d", FOREST)]
REGRESSORS = [("a", Ridge()), ("gone", "drop"), ("b", DecisionTreeRegressor(random_state=0))]
ON_FRAMES = [(name, make_pipeline(mixed_columns(), model)) for name, model in CLASSIFIERS[:2]]
LABELS = ("binary", "multiclass")
METHODS = ["sigmoid", "isotonic"]
if "temperature" in CalibratedClassifierCV._parameter_constraints["method"][0].options:
    METHODS.append("temperature")


def with_constant_label(rng):
    x, y = DATA["multilabel"](rng)
    y[:, 1] = 0
    return x, y


def two_string_targets(rng):
    x, y = DATA["multiclass"](rng)
    return x, np.column_stack([y, np.where(x[:, 0] > 0, "yes", "no")])


CASES = [
    *(Case(VotingClassifier(CLASSIFIERS), data) for data in LABELS),
    Case(VotingClassifier(CLASSIFIERS, weights=[0.1, 0.2, 9, 0.3, 0.4])),
    Case(VotingClassifier(CLASSIFIERS, voting="soft", weights=[1, 2, 3, 4, 5])),
    Case(VotingClassifier([("a", TREE), ("b", FOREST)], voting="soft"), "binary", exact=True),
    Case(VotingClassifier(ON_FRAMES, voting="soft"), "frame"),
    Case(
        VotingClassifier(CLASSIFIERS, voting="soft", flatten_transform=False),
        refused="flatten_transform=False",
    ),
    Case(VotingRegressor(REGRESSORS)),
    Case(VotingRegressor(REGRESSORS, weights=[0.5, 1, 2])),
    #
    *(Case(StackingClassifier(CLASSIFIERS, cv=2), data) for data in LABELS),
    Case(StackingClassifier([("a", RidgeClassifier())], FOREST, cv=2, passthrough=True), "binary"),
    Case(StackingClassifier(CLASSIFIERS[:2], cv=2, stack_method="predict")),
    Case(StackingClassifier([("a", FOREST)], TREE, cv=2), "multilabel"),
    Case(StackingClassifier(ON_FRAMES, cv=2), "frame"),
    Case(StackingRegressor(REGRESSORS, cv=2)),
    Case(StackingRegressor(REGRESSORS, cv=2, passthrough=True)),
    #
    *(
        Case(OneVsRestClassifier(member), data)
        for member in (LOGISTIC, TREE, LinearRegression())
        for data in (*LABELS, with_constant_label)
    ),
    *(Case(OneVsOneClassifier(member), data) for member in (LOGISTIC, TREE) for data in LABELS),
    *(
        Case(OutputCodeClassifier(member, code_size=3, random_state=0))
        for member in (LOGISTIC, TREE, FOREST)
    ),
    #
    Case(MultiOutputRegressor(Ridge()), "multioutput"),
    Case(MultiOutputClassifier(LOGISTIC), "multilabel"),
    Case(MultiOutputClassifier(TREE), two_string_targets),
    Case(RegressorChain(Ridge(), order=[2, 0, 1]), "multioutput"),
    Case(ClassifierChain(FOREST, order="random", random_state=0), "multilabel"),
    *(
        Case(ClassifierChain(LOGISTIC, order=[1, 2, 0], chain_method=method), "multilabel")
        for method in ("predict", "predict_proba", "predict_log_proba", "decision_function")
    ),
    #
    *(
        Case(CalibratedClassifierCV(member, method=method, cv=2), data)
        for member in (LOGISTIC, FOREST)
        for method in METHODS
        for data in LABELS
    ),
    Case(CalibratedClassifierCV(ON_FRAMES[0][1], cv=2, ensemble=False), "frame"),
    #
    Case(FixedThresholdClassifier(LOGISTIC), "binary"),
    Case(FixedThresholdClassifier(FOREST, threshold=0.25, pos_label=3), "binary"),
    Case(FixedThresholdClassifier(RidgeClassifier(), threshold=0.2, pos_label=3), "binary"),
    Case(TunedThresholdClassifierCV(LOGISTIC, cv=2), "binary"),
    Case(TunedThresholdClassifierCV(LOGISTIC, response_method="decision_function", cv=2), "binary"),
    #
    *(Case(DummyClassifier(), data) for data in ("multiclass", "multilabel", "frame")),
    Case(DummyClassifier(strategy="constant", constant="dog"), exact=True),
    Case(DummyClassifier(strategy="uniform"), methods=("predict_proba",), exact=True),
    Case(DummyClassifier(strategy="stratified"), refused="draws random labels"),
    Case(DummyRegressor(), exact=True),
    Case(DummyRegressor(strategy="quantile", quantile=0.2), "multioutput", exact=True),
]
