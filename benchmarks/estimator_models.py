"""The scikit-learn models that the benchmark compares, on seeded synthetic data."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import joblib
import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_classification
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC

from models.cache import CACHE

HELD_OUT = 10_000
NUMBERS = [f"number{i}" for i in range(10)]
WORDS = [f"word{i}" for i in range(5)]


def numbers(rows: int, classes: int) -> tuple[Any, Any]:
    x, y = make_classification(rows, 20, n_informative=10, n_classes=classes, random_state=0)
    return x.astype(np.float32), y


def mixed_columns(rows: int, classes: int) -> tuple[Any, Any]:
    x, y = numbers(rows, classes)
    frame = pd.DataFrame(x[:, : len(NUMBERS)], columns=NUMBERS)
    for name, column in zip(WORDS, x[:, len(NUMBERS) :].T, strict=False):
        frame[name] = [f"level{level}" for level in (2 * column).astype(int)]
    return frame, y


def _fit(estimator: Any, x: Any, y: Any) -> Any:
    return estimator.fit(x, y)


@dataclass(frozen=True)
class Task:
    estimator: Any
    rows: int = 20_000
    classes: int = 3
    draw: Callable[[int, int], tuple[Any, Any]] = numbers

    def fitted(self) -> tuple[Any, Any, Any]:
        """The estimator, the rows that it was fitted on, and the rows held out."""
        x, y = self.draw(self.rows + HELD_OUT, self.classes)
        fit = joblib.Memory(CACHE / "estimators", verbose=0).cache(_fit)
        return fit(self.estimator, x[: self.rows], y[: self.rows]), x[: self.rows], x[self.rows :]


FULL_FOREST = "full-forest"
TASKS = {
    FULL_FOREST: Task(RandomForestClassifier(random_state=0)),
    "boosting": Task(GradientBoostingClassifier(max_depth=5, max_features=4, random_state=0), 5000),
    "shallow-forest": Task(RandomForestClassifier(max_depth=8, random_state=0), classes=10),
    "mlp": Task(MLPClassifier((256, 128), max_iter=5, random_state=0)),
    "svm": Task(SVC(), 5000),
    "pipeline": Task(
        make_pipeline(
            make_column_transformer(
                (StandardScaler(), NUMBERS), (OneHotEncoder(handle_unknown="ignore"), WORDS)
            ),
            LogisticRegression(),
        ),
        draw=mixed_columns,
    ),
}
