import numpy as np
from sklearn.ensemble import (
    AdaBoostClassifier,
    AdaBoostRegressor,
    BaggingClassifier,
    BaggingRegressor,
)
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor, NearestCentroid
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier, ExtraTreeRegressor

from operators.estimator_cases import DATA, Case
from operators.sklearn.trees import DOUBLE, FEW, NUMBERS, SINGLE, sparse_counts

THREE = {"n_estimators": 3, "random_state": 0}


class Unweighted(GaussianNB):
    """Bagging gives it only the drawn rows, so that it can miss a class."""

    def fit(self, x, y):
        return super().fit(x, y)


class OwnTree(DecisionTreeClassifier):
    def predict_proba(self, x):
        return super().predict_proba(x) ** 2


def rare_class(rng):
    x, y = DATA["multiclass"](rng)
    return x, np.where(np.arange(len(y)) < 2, "dodo", y)


def separable(rng):
    x = DATA["regression"](rng)[0]
    return x, x[:, 0] > 0


def full_frame(rng):
    frame, y = DATA["frame"](rng)
    return frame[["age", "income", "member"]], y


CASES = [
    Case(BaggingClassifier(**FEW), dtypes=NUMBERS, exact=True),
    Case(BaggingClassifier(max_features=3, bootstrap_features=True, **FEW), "nan", exact=True),
    Case(BaggingClassifier(DecisionTreeClassifier(max_depth=2), **FEW), "binary", SINGLE),
    Case(BaggingClassifier(LogisticRegression(), max_features=0.6, **THREE)),
    Case(BaggingClassifier(LogisticRegression(), **THREE), full_frame, DOUBLE),
    Case(BaggingClassifier(SVC(), **THREE), "binary", DOUBLE),
    Case(BaggingClassifier(NearestCentroid(), **THREE), dtypes=DOUBLE),
    Case(BaggingClassifier(KNeighborsClassifier(), **THREE)),
    Case(BaggingClassifier(Unweighted(), max_samples=0.4, **FEW), rare_class, DOUBLE),
    Case(BaggingClassifier(OwnTree(), **THREE), dtypes=SINGLE, refused="OwnTree overrides"),
    Case(BaggingRegressor(**FEW), dtypes=NUMBERS),
    Case(BaggingRegressor(ExtraTreeRegressor(), max_features=2, **FEW), "multioutput", SINGLE),
    Case(BaggingRegressor(Ridge(), max_features=4, **THREE), dtypes=NUMBERS),
    Case(BaggingRegressor(Ridge(), max_features=4, **THREE), sparse_counts, DOUBLE),
    Case(AdaBoostClassifier(**FEW), dtypes=NUMBERS),
    Case(AdaBoostClassifier(DecisionTreeClassifier(max_depth=3), learning_rate=0.5), "binary"),
    Case(AdaBoostClassifier(**FEW), separable, SINGLE),
    Case(AdaBoostClassifier(GaussianNB(), **THREE)),
    Case(AdaBoostClassifier(RidgeClassifier(alpha=0.01), **THREE), "binary", DOUBLE),
    Case(AdaBoostRegressor(**FEW), dtypes=NUMBERS, exact=True),
    Case(AdaBoostRegressor(KNeighborsRegressor(), **THREE), dtypes=DOUBLE),
    Case(AdaBoostRegressor(Ridge(), loss="square", **THREE)),
]
