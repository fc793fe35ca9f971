"""Pickled estimators, and samples in files."""

from __future__ import annotations

import csv
import importlib
import io
import re
import warnings
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from onnxferry._errors import BadInputError
from onnxferry._sklearn.step import release

_FORMATTED_NUMBER = r"[-+−(]?[$€£]? ?\d[\d.,' \xa0]*[%$€£)]?"
_DECIMAL_COMMA = re.compile(r"\s*[-+]?\d*,\d+([eE][-+]?\d+)?\s*")


def _library(name: str, purpose: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise BadInputError(f"{purpose} needs {name}; pip install {name}") from error


def load_estimator(path: Path) -> tuple[Any, list[str]]:
    """Runs the pickle's code. Returns the estimator, and notes on it."""
    joblib = _library("joblib", "loading an estimator")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            estimator = joblib.load(path)
        except OSError as error:
            raise BadInputError(f"{path}: {error.strerror or error}") from error
        except (ImportError, AttributeError) as error:
            raise BadInputError(
                f"{path}: {error}; load it with the packages and versions that saved it"
            ) from error
        except Exception as error:  # A damaged pickle can raise anything.
            raise BadInputError(f"{path}: not a pickle, or a damaged one ({error!r})") from error
    if not hasattr(estimator, "get_params"):
        raise BadInputError(f"{path} holds a {type(estimator).__name__}, not an estimator")
    versions = {getattr(each.message, "original_sklearn_version", "") for each in caught} - {""}
    return estimator, [
        f"scikit-learn {version} saved this model. The file follows the one that is installed."
        for version in sorted(versions)
    ]


def _is_number(text: str) -> bool:
    try:
        float(text.replace(",", "."))
    except ValueError:
        return False
    return True


def _separator(text: str) -> str:
    """A comma may also be inside a number, so it is the last to be believed."""
    first_line = text.lstrip().partition("\n")[0]
    splits = (each for each in "\t;" if len(next(csv.reader([first_line], delimiter=each))) > 1)
    return next(splits, ",")


def _require_clear_types(table: Any, decimal: str) -> None:
    """Formatted numbers would quietly become strings, and a column of nothing floats."""
    if empty := [label for label, column in table.items() if len(column) and column.isna().all()]:
        raise ValueError(f"the columns {empty} are empty, so their types cannot be told")
    for label, column in table.select_dtypes(exclude=["number", "bool"]).items():
        cells = column.dropna().astype(str)
        if cells.str.fullmatch(_FORMATTED_NUMBER).all() and cells.str.contains("[.,]").any():
            odd = cells[~cells.str.fullmatch(rf"[-+]?\d*[{decimal}]?\d+")]
            if len(odd):
                raise ValueError(
                    f"column {label!r} has the formatted number {odd.iloc[0]!r}; save plain "
                    "numbers, or use Parquet if these are strings"
                )


def _read_csv(path: Path, names: Sequence[str]) -> Any:
    pandas = _library("pandas", "reading CSV")
    text = path.read_text("utf-8-sig")
    hint = re.match(r"sep=(.)\n", text)  # Excel's way to state it.
    text, separator = (text[hint.end() :], hint[1]) if hint else (text, _separator(text))
    # Spreadsheets write empty rows, which would turn integers into floats.
    rows = [row for row in csv.reader(io.StringIO(text), delimiter=separator) if any(row)]
    if not rows:
        raise ValueError("the file is empty")
    has_header = bool(names) or any(cell and not _is_number(cell) for cell in rows[0])
    commas = separator != "," and any(_DECIMAL_COMMA.fullmatch(x) for row in rows for x in row)
    decimal = "," if commas else "."
    tidy = io.StringIO()
    csv.writer(tidy).writerows(rows)
    tidy.seek(0)
    exact = {"float_precision": "round_trip"} if release("pandas") < (3, 1) else {}
    table = pandas.read_csv(tidy, header=0 if has_header else None, decimal=decimal, **exact)
    table = table.rename(columns=lambda label: label if label in names else str(label).strip())
    _require_clear_types(table.filter(names) if names else table, decimal)
    # 21 says no more than 21.0 about other rows, so only ids that floats would round stay integers.
    whole = table.select_dtypes(int)
    return table.astype(dict.fromkeys(whole.columns[(whole.abs() <= 2**53).all()], float))


def _read_arrays(path: Path) -> Any:
    loaded = np.load(path, allow_pickle=False)
    if isinstance(loaded, np.ndarray):
        fields = loaded.dtype.names
        return {name: loaded[name] for name in fields} if fields else loaded
    with loaded:
        if {"format", "shape", "data"} <= set(loaded):
            return _library("scipy.sparse", "reading a sparse matrix").load_npz(path).tocsr()
        return dict(loaded)


def _as_taken(table: Any, names: Sequence[str]) -> Any:
    """An estimator that was fitted on a data frame takes one, and any other takes an array."""
    if isinstance(table, dict):
        if len(table) == 1 and not set(table) & set(names):
            return _as_taken(table.popitem()[1], names)
        table = _library("pandas", "a sample with named columns").DataFrame(table)
    if not hasattr(table, "columns"):
        if names and table.shape[1:] == (len(names),) and isinstance(table, np.ndarray):
            return _library("pandas", "this estimator").DataFrame(table, columns=names)
        return table
    if missing := [name for name in names if name not in table]:
        raise ValueError(f"it lacks the columns {missing}; it has {list(table.columns)}")
    if names:
        return table[names]
    array = table.to_numpy()
    return array[:, 0] if array.dtype == object and array.shape[1] == 1 else array


def read_sample(path: Path, estimator: Any) -> Any:
    names = list(getattr(estimator, "feature_names_in_", ()))
    suffix = path.suffix.lower()
    try:
        if suffix in (".csv", ".tsv"):
            table = _read_csv(path, names)
        elif suffix == ".parquet":
            _library("pyarrow", "reading Parquet")
            table = _library("pandas", "reading Parquet").read_parquet(path)
        elif suffix in (".npy", ".npz"):
            table = _read_arrays(path)
        else:
            raise ValueError("a sample's name must end in .csv, .tsv, .npy, .npz or .parquet")
        return _as_taken(table, names)
    except UnicodeDecodeError as error:
        raise BadInputError(f"{path} is not UTF-8; save it as CSV UTF-8") from error
    except OSError as error:
        raise BadInputError(f"{path}: {error.strerror or error}") from error
    except (ValueError, EOFError, csv.Error, zipfile.BadZipFile) as error:
        raise BadInputError(f"{path}: {error}") from error
