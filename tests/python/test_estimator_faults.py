"""The ways in which other exporters are known to change what scikit-learn predicts."""

import json
import pickle
import sys

import numpy as np
import onnx
import pandas as pd
import pytest
from imblearn.pipeline import make_pipeline as make_sampling_pipeline
from imblearn.under_sampling import RandomUnderSampler
from sklearn.compose import TransformedTargetRegressor
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import (
    HistGradientBoostingRegressor,
    IsolationForest,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import TunedThresholdClassifierCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    Binarizer,
    KBinsDiscretizer,
    MinMaxScaler,
    OneHotEncoder,
    OrdinalEncoder,
    StandardScaler,
)
from sklearn.svm import SVC, SVR
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import onnxferry
from operators.estimator_cases import DATA, FLOATS
from operators.sklearn.composition import chained_by_name
from support.built import execute
from support.estimators import assert_exports
from support.runtime import load_session

pytestmark = pytest.mark.filterwarnings("ignore")

FITTED = 500
FOREST = RandomForestClassifier(20, max_depth=8, random_state=0)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.onnx"


def table(dtype="float32", decimals=None, classes=3, missing=0.0):
    """5,500 rows, of which the tests fit on 500."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(5500, 6)) * 3 + 1
    y = (x @ rng.normal(size=(6, classes)) + rng.normal(size=(5500, classes))).argmax(axis=1)
    x = x if decimals is None else x.round(decimals)
    return np.where(rng.random(x.shape) < missing, np.nan, x).astype(dtype), y


def assert_no_row_differs(estimator, path, x, y=None, rows=None, **options):
    estimator.fit(x[:FITTED], None if y is None else y[:FITTED])
    rows = x[FITTED:] if rows is None else rows
    return assert_exports(estimator, path, x[:FITTED], rows, **options)


def around(values, dtype):
    """A column of the nearest numbers of this type, and their neighbours."""
    nearest = np.asarray(values).astype(dtype)
    sides = [np.nextafter(nearest, np.array(side, dtype)) for side in (-np.inf, np.inf)]
    return np.concatenate([nearest, *sides])[:, np.newaxis]


def test_binary_forest(path):
    assert_no_row_differs(FOREST, path, *table(classes=2))


@pytest.mark.parametrize("dtype", [*FLOATS, "int64"])
@pytest.mark.parametrize("threshold", [0.0, 0.1, np.float64(0.1)])
def test_values_equal_to_a_binarizers_threshold(path, dtype, threshold):
    assert_no_row_differs(Binarizer(threshold=threshold), path, *table(dtype, 1), exact=True)


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize(
    ("scaler", "decimals"),
    [(StandardScaler, None), (StandardScaler, 1), (StandardScaler, 0), (MinMaxScaler, 1)],
)
def test_scaler_then_forest_on_rounded_values(path, dtype, scaler, decimals):
    assert_no_row_differs(make_pipeline(scaler(), FOREST), path, *table(dtype, decimals))


@pytest.mark.parametrize("dtype", FLOATS)
def test_scaler_then_tree_on_each_side_of_every_split(path, dtype):
    x = table(dtype)[0][:, :1]
    model = make_pipeline(StandardScaler(), DecisionTreeRegressor()).fit(x[:FITTED], x[:FITTED, 0])
    splits = model[0].inverse_transform(model[1].tree_.threshold[:, np.newaxis])
    assert_exports(model, path, x[:FITTED], around(splits[:, 0], dtype), exact=True)


@pytest.mark.parametrize("model", [FOREST, DecisionTreeClassifier(max_depth=1)])
@pytest.mark.parametrize("missing_in_training", [0.0, 0.1])
def test_trees_route_nan(path, model, missing_in_training):
    x, y = table(missing=missing_in_training)
    assert_no_row_differs(model, path, x, y, table(missing=0.1)[0][FITTED:])


def test_boosting_with_poisson_loss(path):
    assert_no_row_differs(HistGradientBoostingRegressor("poisson", max_iter=10), path, *table())


@pytest.mark.parametrize("strategy", ["quantile", "uniform"])
def test_bins_fitted_in_float64_and_fed_float32(path, strategy):
    x = table("float64", 1)[0]
    model = KBinsDiscretizer(10, encode="ordinal", strategy=strategy).fit(x[:FITTED])
    assert_exports(model, path, x[:FITTED].astype("f"), x[FITTED:].astype("f"), exact=True)


@pytest.mark.parametrize(
    "options",
    [{}, {"ngram_range": (1, 2)}, {"ngram_range": (1, 2), "stop_words": "english"}],
)
def test_text_with_accents_short_words_and_stop_words(path, options):
    texts = [text for seed in range(9) for text in DATA["text"](np.random.default_rng(seed))[0]]
    assert_no_row_differs(TfidfVectorizer(sublinear_tf=bool(options), **options), path, texts)
    assert "StringNormalizer" not in {node.op_type for node in onnx.load(path).graph.node}


def test_text_needs_no_locale(path):
    onnxferry.export(TfidfVectorizer().fit(["Ça va"]), path, sample=["Ça va"])
    load = f"import onnxruntime; onnxruntime.InferenceSession({str(path)!r})"
    execute("env", "LC_ALL=C", "LOCPATH=/nonexistent", sys.executable, "-c", load)


def test_neighbours_on_whole_numbers_differ_only_where_they_tie(path):
    x, y = table(decimals=0)
    model = KNeighborsClassifier().fit(x[:FITTED], y[:FITTED])
    distances = model.kneighbors(x[FITTED:], 6)[0]
    untied = x[FITTED:][distances[:, 4] < distances[:, 5]]
    assert len(untied) > 1000
    assert_exports(model, path, x[:FITTED], untied, outputs=["predict", "predict_proba"])


def test_binary_discriminant_probabilities(path):
    assert_no_row_differs(LinearDiscriminantAnalysis(), path, *table(classes=2))


def test_tuned_threshold(path):
    x, y = table(classes=2)
    model = TunedThresholdClassifierCV(LogisticRegression(C=1e-3), scoring="precision", cv=2)
    assert_no_row_differs(model, path, x, y)
    assert (model.predict(x) != model.estimator_.predict(x)).any()


@pytest.mark.parametrize(
    "model",
    [LogisticRegression(), MLPClassifier(max_iter=5), SVC(), SVR(), RandomForestRegressor(3)],
)
def test_float64_files_load(path, model):
    assert_no_row_differs(model, path, *table("float64"))


def test_binary_svc_calls_scores_scores(path):
    result = assert_no_row_differs(SVC(), path, *table(classes=2))
    outputs = [(output.name, output.shape) for output in result.report.outputs]
    assert outputs == [("predict", ("N",)), ("decision_function", ("N",))]


def test_probabilities_are_a_plain_tensor_with_the_classes_recorded(path):
    x, y = table()
    assert_no_row_differs(FOREST, path, x, np.array(["b", "c", "a"])[y])
    session = load_session(str(path))
    assert session.get_outputs()[1].type == "tensor(double)"
    assert json.loads(session.get_modelmeta().custom_metadata_map["classes"]) == ["a", "b", "c"]


def test_perceptron_uses_only_the_standard_domain(path):
    assert_no_row_differs(MLPClassifier(max_iter=5), path, *table(classes=2))
    assert [opset.domain for opset in onnx.load(path).opset_import] == [""]


def test_column_names_survive_a_step(path):
    frame, y = DATA["frame"](np.random.default_rng(0))
    assert_exports(chained_by_name().fit(frame, y), path, frame[:50], frame[50:])


def test_missing_strings_are_imputed(path):
    x = np.array([["a"], ["a"], [np.nan], ["b"]], object)
    assert_exports(SimpleImputer(strategy="most_frequent").fit(x), path, x, x)
    assert (
        load_session(str(path)).get_modelmeta().custom_metadata_map["missing_string"] == "__nan__"
    )


def test_codes_for_unknown_and_missing_categories(path):
    x = pd.DataFrame({"k": ["a", np.nan, "b"]})
    model = OrdinalEncoder(
        handle_unknown="use_encoded_value", unknown_value=-2, encoded_missing_value=9
    )
    assert_exports(model.fit(x), path, x, pd.DataFrame({"k": ["new", np.nan, "b"]}), exact=True)


def test_infrequent_and_fractional_categories(path):
    x = table(decimals=0)[0][:, :2] / 2
    model = OneHotEncoder(handle_unknown="infrequent_if_exist", min_frequency=20)
    assert_no_row_differs(model, path, x, exact=True)


def test_log_transformed_target(path):
    x, y = table()
    model = TransformedTargetRegressor(Ridge(), func=np.log, inverse_func=np.exp)
    assert_no_row_differs(model, path, x, y + 1.0)


def test_a_sampler_is_skipped_with_a_note(path):
    model = make_sampling_pipeline(RandomUnderSampler(random_state=0), LogisticRegression())
    report = assert_no_row_differs(model, path, *table()).report
    assert "RandomUnderSampler acts only in training" in str(report)


def test_isolation_forest_does_not_get_nodes_for_each_tree(path):
    def nodes(trees):
        x = table()[0]
        assert_no_row_differs(IsolationForest(n_estimators=trees, max_samples=16), path, x[:600])
        return len(onnx.load(path).graph.node)

    assert nodes(100) == nodes(10)


def test_a_forest_is_far_smaller_than_its_pickle(path):
    """So one whose pickle has 1 GB stays well inside protobuf's limit of 2."""
    x, y = table()
    model = make_pipeline(StandardScaler(), RandomForestClassifier(10, random_state=0)).fit(x, y)
    result = assert_exports(model, path, x[:FITTED], x[FITTED:] + 1)
    assert result.report.file_bytes < len(pickle.dumps(model)) / 4


def test_export_needs_neither_onnx_nor_its_runtime(path):
    program = f"""
import sys
sys.modules.update(onnx=None, onnxruntime=None)
import onnxferry, sklearn.linear_model
x = [[0.0], [1.0], [2.0]]
onnxferry.export(sklearn.linear_model.Ridge().fit(x, [1, 2, 4]), {str(path)!r}, sample=x)
"""
    execute(sys.executable, "-c", program)
    onnx.checker.check_model(path)
