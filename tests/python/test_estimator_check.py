"""What the check of an estimator finds, what it leaves out, and how refusals read."""

import copy
import json

import numpy as np
import pandas as pd
import pytest
from skl2onnx import to_onnx
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import (
    GradientBoostingClassifier,
    RandomForestClassifier,
    RandomForestRegressor,
    VotingClassifier,
)
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsClassifier, RadiusNeighborsTransformer
from sklearn.pipeline import Pipeline, make_pipeline, make_union
from sklearn.preprocessing import (
    FunctionTransformer,
    KBinsDiscretizer,
    OneHotEncoder,
    StandardScaler,
)
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import onnxferry
from operators.estimator_cases import DATA
from support.runtime import load_session

pytestmark = pytest.mark.filterwarnings("ignore")

X, LABELS = DATA["multiclass"](np.random.default_rng(0))
X = X.astype(np.float32)
FRAME, BOUGHT = DATA["frame"](np.random.default_rng(0))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.onnx"


def forest():
    return RandomForestClassifier(10, random_state=0)


def on_frames(**encoding):
    columns = [("n", StandardScaler(), ["income"]), ("c", OneHotEncoder(**encoding), ["city"])]
    return make_pipeline(ColumnTransformer(columns), LogisticRegression()).fit(FRAME, BOUGHT)


def assert_only_added_rows_tell_apart(model, changed, path, sample):
    np.testing.assert_array_equal(model.predict_proba(sample), changed.predict_proba(sample))
    onnxferry.export(model, path, sample=sample)
    onnxferry.check(model, path, sample=sample)
    with pytest.raises(onnxferry.CheckFailedError):
        onnxferry.check(changed, path, sample=sample)


@pytest.mark.parametrize("front", ["passthrough", StandardScaler()])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("rows", [1, len(X)])
def test_finds_thresholds_that_are_one_float_off(path, front, dtype, rows):
    x = X.astype(dtype)
    model = make_pipeline(front, forest()).fit(x[:, :4], LABELS)
    changed = copy.deepcopy(model)
    for member in changed[-1].estimators_:
        member.tree_.threshold[:] = np.nextafter(member.tree_.threshold.astype("f"), np.inf)
    assert_only_added_rows_tell_apart(model, changed, path, x[:rows, :4])


def test_finds_nan_that_goes_the_other_way(path):
    model = DecisionTreeClassifier(max_depth=2).fit(X, LABELS)
    changed = copy.deepcopy(model)
    changed.tree_.missing_go_to_left[0] ^= 1
    assert_only_added_rows_tell_apart(model, changed, path, X)


def test_finds_a_border_between_classes_that_is_slightly_off(path):
    model = LogisticRegression().fit(X, X[:, 0] > 0)
    onnxferry.export(model, path, sample=X, outputs=["predict"])
    model.intercept_ += 1e-3
    with pytest.raises(onnxferry.CheckFailedError):
        onnxferry.check(model, path, sample=X)


def test_finds_an_unseen_category_that_is_handled_otherwise(path):
    changed = on_frames(handle_unknown="ignore")
    assert_only_added_rows_tell_apart(on_frames(), changed, path, FRAME)


def test_says_what_the_file_does_with_rejected_rows(path):
    result = onnxferry.export(on_frames(), path, sample=FRAME)
    assert set(result.report.notes) == {
        'The model rejects rows with an unseen category in "city", a missing value in "city". '
        "The file fails on them too.",
        'The model rejects rows with NaN in "income". The file gives them a meaningless predict, '
        "and no error.",
    }
    with pytest.raises(Exception, match="ONNXRuntimeError"):
        load_session(str(path)).run(None, result.feeds(FRAME.assign(city="Pune")))


def test_a_renamed_file_is_checked_as_any_other(path):
    names = {"income": "wage", "predict": "label"}
    plain = onnxferry.export(on_frames(), path, sample=FRAME).report.notes
    renamed = onnxferry.export(on_frames(), path, sample=FRAME, rename=names).report.notes
    assert {note.replace("predict", "label") for note in plain} <= set(renamed)
    schema = load_session(str(path)).get_modelmeta().custom_metadata_map["input_schema"]
    assert [entry["name"] for entry in json.loads(schema)] == ["wage", "city"]
    assert onnxferry.check(on_frames(), path, sample=FRAME).report.check.regions
    with pytest.raises(onnxferry.BadInputError, match="not for estimators"):
        onnxferry.export(on_frames(), path, sample=FRAME, mean={"income": [1]})


def test_leaves_out_rejected_rows_of_the_sample(path):
    sample = FRAME[:20].copy()
    sample.loc[3, "city"] = "Pune"
    report = onnxferry.export(on_frames(), path, sample=sample).report
    assert "uses 19 of 20 rows: Found unknown categories ['Pune']" in report.notes[0]


@pytest.mark.parametrize(
    ("sample", "message"),
    [
        (None, "pass sample="),
        (FRAME[:0], "no rows"),
        (FRAME.to_dict("list"), "is a dict"),
        ([[1, 2], [3]], "not a table"),
        (FRAME.drop(columns="city"), "columns are missing"),
        (FRAME.assign(city="Pune"), "unknown categories"),
    ],
)
def test_bad_sample(path, sample, message):
    with pytest.raises(onnxferry.BadInputError, match=message):
        onnxferry.export(on_frames(), path, sample=sample)


def test_leaves_out_ties(path):
    x = X.round()
    report = onnxferry.export(KNeighborsClassifier().fit(x, LABELS), path, sample=X).report
    assert "has no one answer, as at a tie" in str(report)


def test_cost_does_not_grow_with_the_sample(path):
    model = forest().fit(X, LABELS)
    report = onnxferry.export(model, path, sample=np.tile(X, (500, 1))).report
    (tried,) = report.check.samples
    assert int(tried.partition("[")[2].partition(",")[0]) < 2000


def test_a_constant_prediction_is_no_false_alarm(path):
    model = VotingClassifier([("a", LogisticRegression(C=1e-9))]).fit(X, np.arange(len(X)) > 9)
    assert onnxferry.export(model, path, sample=X).report.check.unproven


class Doubler(TransformerMixin, BaseEstimator):
    def fit(self, x, y=None):
        self.fitted_ = True
        return self

    def transform(self, x):
        return 2 * x


class ShyClassifier(LogisticRegression):
    def predict_proba(self, x):
        return super().predict_proba(x) / 2


def blockers(model, sample):
    found = onnxferry.inspect(model, sample=sample).blockers
    by_path = {blocker.context.split('"')[1]: blocker.reason for blocker in found}
    assert len(by_path) == len(found)
    return by_path


def test_refuses_every_blocker_at_once_by_path(path):
    frame = FRAME.assign(day=pd.date_range("2020-01-01", periods=len(FRAME)))
    columns = ColumnTransformer(
        [
            ("own", make_pipeline(StandardScaler(), Doubler()), ["income"]),
            ("date", FunctionTransformer(lambda day: day.dt.month.to_frame()), "day"),
        ]
    )
    model = Pipeline([("columns", columns), ("model", ShyClassifier())]).fit(frame, BOUGHT)
    found = blockers(model, frame)
    assert found.pop("Pipeline/columns/date").endswith("<lambda> has no translator")
    assert found == {
        "Pipeline/columns/own/doubler": "Doubler has no translator; you can register one",
        "Pipeline/model": "ShyClassifier overrides LogisticRegression.predict_proba",
    }
    with pytest.raises(onnxferry.UnsupportedError, match="(?s)Doubler.*lambda.*ShyClassifier"):
        onnxferry.export(model, path, sample=frame)
    assert not path.exists()


def test_reads_on_past_an_unfitted_step():
    union = make_union(Doubler(), StandardScaler()).fit(X)
    assert blockers(Pipeline([("a", StandardScaler()), ("b", union), ("c", Ridge())]), X) == {
        "Pipeline/a": "StandardScaler is not fitted",
        "Pipeline/b/doubler": "Doubler has no translator; you can register one",
        "Pipeline/c": "Ridge is not fitted",
    }


def test_refuses_bins_that_rounding_decides():
    x = np.repeat([0, 0.25 - 1e-16, 0.25, 1], 3)[:, np.newaxis]
    bins = KBinsDiscretizer(2, strategy="uniform")
    (reason,) = blockers(make_pipeline(FunctionTransformer(np.sqrt), bins).fit(x), x).values()
    assert reason == "its result for column 0 hangs on how the steps before it round"


def test_refuses_bytes_that_are_not_utf8():
    texts = [b"ferry", "café".encode("latin-1")]
    (reason,) = blockers(CountVectorizer(encoding="latin-1").fit(texts), texts).values()
    assert "bytes in latin-1" in reason


def test_refuses_a_search_without_a_radius():
    (reason,) = blockers(RadiusNeighborsTransformer(radius=None).fit(X), X).values()
    assert reason == "it has no radius"


@pytest.mark.skipif(not hasattr(LogisticRegression(), "multi_class"), reason="gone since 1.8")
def test_a_softmax_over_two_classes(path):
    model = LogisticRegression(multi_class="multinomial").fit(X, LABELS == "cat")
    assert onnxferry.export(model, path, sample=X).report.check.passed


def write_foreign(model, sample, path, **options):
    path.write_bytes(to_onnx(model, sample[:1], **options).SerializeToString())


@pytest.mark.parametrize(
    ("model", "y"),
    [
        (LogisticRegression(), LABELS),
        (SVC(probability=True, random_state=0), LABELS),  # Only ONNX Runtime can run this one.
        (LogisticRegression(), LABELS == "cat"),
        (make_pipeline(SimpleImputer(), StandardScaler(), Ridge()), X[:, 0] ** 2),
        (GradientBoostingClassifier(n_estimators=5), LABELS),
        (GradientBoostingClassifier(n_estimators=5), (LABELS == "cat").astype(int)),
        (make_pipeline(SimpleImputer(), forest()), LABELS),
        (make_pipeline(SimpleImputer(), forest()), (LABELS == "cat").astype(int)),
        (make_pipeline(SimpleImputer(), RandomForestRegressor(5)), X[:, 0] ** 2),
    ],
)
def test_passes_a_right_file_of_another_exporter(path, model, y):
    write_foreign(model.fit(X, y), X, path, name="other")
    result = onnxferry.check(model, path, sample=X.astype(np.float64))
    assert "is compared with predict" in str(result.report)
    with pytest.raises(onnxferry.CheckFailedError):
        onnxferry.check(copy.deepcopy(model).fit(X[::2], y[::2]), path, sample=X)


def test_passes_another_exporters_columns(path):
    frame = FRAME[["city", "income"]].rename(columns={"income": "net income"})
    encoder = OneHotEncoder(handle_unknown="ignore")
    columns = ColumnTransformer([("n", StandardScaler(), [1]), ("c", encoder, [0])])
    model = make_pipeline(columns, LogisticRegression()).fit(frame, BOUGHT)
    write_foreign(model, frame.astype({"net income": "f", "city": object}), path)
    assert onnxferry.check(model, path, sample=frame).report.check.passed


def test_fails_another_exporters_forest_on_nan(path):
    model = forest().fit(X, LABELS)
    write_foreign(model, X, path, options={"zipmap": False})
    probabilities = load_session(str(path)).run(None, {"X": X})[1]
    np.testing.assert_allclose(probabilities, model.predict_proba(X), atol=1e-6)
    with pytest.raises(onnxferry.CheckFailedError, match='output "probabilities"'):
        onnxferry.check(model, path, sample=X)


@pytest.mark.parametrize(
    "model",
    [
        make_pipeline(SimpleImputer(), StandardScaler(), LogisticRegression()),
        GradientBoostingClassifier(n_estimators=5),
        forest(),
    ],
)
def test_evaluates_the_older_operators_as_onnx_runtime_does(path, model):
    write_foreign(model.fit(X, LABELS), X, path, options={"zipmap": False})
    ours = onnxferry.run(path, X)
    labels, probabilities = load_session(str(path)).run(None, {"X": X})
    np.testing.assert_allclose(ours["probabilities"], probabilities, atol=1e-6)
    np.testing.assert_array_equal(ours["label"], labels)


def test_columns_of_unequal_length_fail_at_run_time(path):
    frame = pd.DataFrame(np.hstack([X, X]), columns=list("abcdefghij"))
    feeds = onnxferry.export(StandardScaler().fit(frame), path, sample=frame).feeds(frame[:4])
    # The total stays as it was, so that joining them end to end would not notice.
    feeds |= {"b": X[:3, :1], "c": X[:5, :1]}
    with pytest.raises(Exception, match="Concat"):
        load_session(path).run(None, feeds)
