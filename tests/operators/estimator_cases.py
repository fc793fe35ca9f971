"""The format of scikit-learn cases. Each module of `operators/sklearn` lists its own in `CASES`.

    Case(Ridge(alpha=3), data="regression")
    Case(OneHotEncoder(handle_unknown="ignore"), data="frame", dtypes=("float64",), exact=True)
    Case(KernelDensity(metric="haversine"), refused="haversine")

A clone of the estimator is fitted in each dtype, exported with the training rows as the sample, and
run in ONNX Runtime on other rows.
"""

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse
from sklearn.base import is_classifier

FLOATS = ("float32", "float64")
ROWS = 180
FITTED_ROWS = ROWS * 2 // 3
FAMILIES = sorted(
    path.stem
    for path in (Path(__file__).parent / "sklearn").glob("[!_]*.py")
    if "\nCASES" in path.read_text()
)


@dataclass(frozen=True, eq=False)
class Case:
    estimator: Any
    data: str | Callable | None = None
    """A name in DATA, or a function from a random generator to X and y, of which the last third
    is held out. By default "multiclass" for a classifier, and otherwise "regression"."""
    dtypes: tuple = FLOATS
    """Of the float columns of X. For an integer type, they are multiplied by 3 and rounded."""
    fit_dtype: str | None = None
    """Fits in this type, whichever the file takes."""
    refused: str | None = None
    """Part of the reason for which the export must be refused."""
    methods: tuple = ()
    """By default all."""
    exact: bool = False
    """Floats must be equal, too."""
    opset: int | None = None

    def draw(self, dtype):
        """The rows to fit on, their targets, the sample, and the rows held out."""
        source = self.data or ("multiclass" if _classifies(self.estimator) else "regression")
        x, y = DATA.get(source, source)(np.random.default_rng(0))
        cut = (len(x) if isinstance(x, list) else x.shape[0]) * 2 // 3
        fitted = _converted(x[:cut], self.fit_dtype or dtype)
        y = None if y is None else y[:cut]
        return fitted, y, _converted(x[:cut], dtype), _converted(x[cut:], dtype)


def in_any_dtype(estimator, data=None, **options):
    """Cases for both floats, for integers, and for a fit in the other float type."""
    return [
        Case(estimator, data, (*FLOATS, "int64"), **options),
        Case(estimator, data, ("float32",), "float64", **options),
        Case(estimator, data, ("float64",), "float32", **options),
    ]


def _classifies(estimator):
    return hasattr(estimator, "__sklearn_tags__") and is_classifier(estimator)


def _converted(x, dtype):
    if isinstance(x, pd.DataFrame):
        return x.assign(**{name: _converted(x[name], dtype) for name in x.select_dtypes(float)})
    if isinstance(x, list) or x.dtype.kind != "f":
        return x
    return (x if np.dtype(dtype).kind == "f" else np.round(3 * x)).astype(dtype)


def load_cases(family):
    return importlib.import_module(f"operators.sklearn.{family}").CASES


def features(rng):
    """Five columns of several scales. The last is rounded, so that values repeat."""
    x = rng.normal(size=(ROWS, 5)) * [1, 2, 0.5, 1, 1] + [0, 1, -1, 0, 0]
    x[:, -1] = x[:, -1].round(1)
    return x


def _signals(x, rng, count=3):
    standard = (x - x.mean(axis=0)) / x.std(axis=0)
    return standard @ rng.normal(size=(x.shape[1], count)) + 0.5 * rng.normal(size=(ROWS, count))


def _labels(x, rng):
    return np.array(["cat", "dog", "émeu"])[_signals(x, rng).argmax(axis=1)]


def _task(targets):
    def draw(rng):
        x = features(rng)
        return x, targets(x, rng)

    return draw


def _counts(rng):
    x = rng.poisson([1, 2, 3, 5, 8], size=(ROWS, 5)).astype(float)
    return x, 1 + _signals(x, rng).argmax(axis=1)


def _sparse(rng):
    x, y = _counts(rng)
    return scipy.sparse.csr_array(x), y


def _with_nan(rng):
    x = features(rng)
    y = _signals(x, rng).argmax(axis=1)
    x[rng.random(x.shape) < 0.1] = np.nan
    return x, y


def _frame(rng):
    x = features(rng)
    frame = pd.DataFrame(
        {
            "age": rng.integers(18, 24, ROWS),
            "income": x[:, 1],
            "score": np.where(rng.random(ROWS) < 0.1, np.nan, x[:, 4]),
            "city": rng.choice(["Oslo", "Lima", "Zürich", "東京"], ROWS, p=[0.5, 0.3, 0.15, 0.05]),
            "plan": rng.choice(np.array(["free", "paid", np.nan], object), ROWS),
            "member": x[:, 0] > 0,
        }
    )
    return frame, (x[:, 0] + x[:, 1] + (frame["city"] == "Oslo") > 1).to_numpy(int)


def _text(rng):
    words = "the a Ferry ferry sails SAILS to of café Straße naïve 東京 Ωμέγα x_1 42 it's".split()
    texts = [" ".join(rng.choice(words, rng.integers(0, 12))) for _ in range(ROWS)]
    return texts, np.array([int("ferry" in text.lower()) for text in texts])


DATA = {
    "regression": _task(lambda x, rng: _signals(x, rng)[:, 0]),
    "positive": _task(lambda x, rng: np.exp(0.3 * _signals(x, rng)[:, 0])),
    "multioutput": _task(_signals),
    "binary": _task(lambda x, rng: np.where(_signals(x, rng)[:, 0] > 0, 7, 3)),
    "multiclass": _task(_labels),
    "multilabel": _task(lambda x, rng: (_signals(x, rng) > 0).astype(int)),
    "counts": _counts,
    "sparse": _sparse,
    "nan": _with_nan,
    "frame": _frame,
    "text": _text,
}
