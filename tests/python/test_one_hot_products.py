"""A product with one-hot columns becomes a look-up in the weights."""

import numpy as np
import onnx
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from support.estimators import assert_exports
from support.runtime import load_session

pytestmark = pytest.mark.filterwarnings("ignore")


def table(seed, few, many):
    rng = np.random.default_rng(seed)
    columns = {"few": rng.integers(few, size=400).astype(str), "many": rng.integers(many, size=400)}
    return pd.DataFrame(columns | {"amount": rng.normal(size=400)})


SAMPLE = table(0, few=4, many=50)
WITH_UNKNOWNS = table(1, few=5, many=55)
LABELS = np.arange(400) % 3


def fitted(model, **options):
    columns = make_column_transformer(
        (OneHotEncoder(**options), ["few"]),
        (StandardScaler(), ["amount"]),
        (OneHotEncoder(**options), ["many"]),
    )
    return make_pipeline(columns, model).fit(SAMPLE, LABELS)


def columns_multiplied(path):
    graph = onnx.shape_inference.infer_shapes(onnx.load(path)).graph
    dims = {value.name: value.type.tensor_type.shape.dim for value in graph.value_info}
    return [dims[node.input[0]][1].dim_value for node in graph.node if node.op_type == "Gemm"]


@pytest.mark.parametrize(
    "options",
    [
        {"handle_unknown": "ignore"},
        {"handle_unknown": "ignore", "drop": "first", "dtype": np.float32, "sparse_output": False},
        {"handle_unknown": "infrequent_if_exist", "min_frequency": 6},
    ],
)
def test_only_the_other_columns_are_multiplied(options, tmp_path):
    model = fitted(LogisticRegression(), **options)
    result = assert_exports(model, tmp_path / "model.onnx", SAMPLE, WITH_UNKNOWNS)
    assert columns_multiplied(result.path) == [1]


def test_few_columns_into_many_outputs_stay_a_product(tmp_path):
    model = fitted(MLPClassifier((32,), max_iter=2, random_state=0), handle_unknown="ignore")
    result = assert_exports(model, tmp_path / "model.onnx", SAMPLE, WITH_UNKNOWNS)
    assert columns_multiplied(result.path) == [4 + 1, 32]


@pytest.mark.parametrize("column", ["few", "many"])
def test_an_unknown_category_still_fails(column, tmp_path):
    sample = SAMPLE[[column]]
    model = make_pipeline(OneHotEncoder(), LogisticRegression()).fit(sample, LABELS)
    result = assert_exports(model, tmp_path / "model.onnx", sample, sample)
    assert columns_multiplied(result.path) == []
    with pytest.raises(Exception, match="invalid index"):
        load_session(str(result.path)).run(None, result.feeds(WITH_UNKNOWNS))
