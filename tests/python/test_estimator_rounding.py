"""Models whose results hang on rounding agree with scikit-learn on new rows, or are refused."""

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import Birch, KMeans
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA
from sklearn.ensemble import (
    AdaBoostRegressor,
    BaggingRegressor,
    GradientBoostingRegressor,
    RandomForestRegressor,
)
from sklearn.gaussian_process import GaussianProcessClassifier
from sklearn.gaussian_process.kernels import RBF
from sklearn.kernel_approximation import Nystroem
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge, SGDClassifier
from sklearn.mixture import BayesianGaussianMixture, GaussianMixture
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsRegressor, NearestNeighbors
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    Binarizer,
    FunctionTransformer,
    MinMaxScaler,
    OneHotEncoder,
    OrdinalEncoder,
    StandardScaler,
)
from sklearn.tree import DecisionTreeRegressor

import onnxferry
from operators.estimator_cases import DATA, FLOATS
from support.estimators import assert_exports

pytestmark = pytest.mark.filterwarnings("ignore")

SCALED, Y = DATA["regression"](np.random.default_rng(0))
UNSCALED = SCALED * [1, 10, 1000, 1, 1] + [40, 100, 5e4, 0, 0]
WHOLE = np.random.default_rng(0).integers(1, 30, (2000, 3))
NOISE = np.random.default_rng(0).normal(size=len(WHOLE))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.onnx"


def assert_agrees_on_new_rows(model, path, x, y=Y, fitted=120):
    return assert_exports(model.fit(x[:fitted], y[:fitted]), path, x[:fitted], x[fitted:])


def refusal(model, path, sample):
    with pytest.raises(onnxferry.UnsupportedError) as caught:
        onnxferry.export(model, path, sample=sample)
    assert not path.exists()
    (blocker,) = caught.value.report.blockers
    return f"{blocker.context}: {blocker.reason}"


@pytest.mark.parametrize(
    ("model", "dtype"),
    [
        (KernelRidge(), "float32"),
        (KernelRidge(kernel="rbf"), "float64"),
        (BayesianGaussianMixture(n_components=3, covariance_type="spherical", random_state=0), "f"),
        (KNeighborsRegressor(algorithm="brute", weights="distance"), "float64"),
    ],
)
def test_refuses_what_scaling_then_cures(path, model, dtype):
    x = (UNSCALED + [0, 0, 2e5, 0, 0]).astype(dtype)
    assert "scikit-learn's own result by" in refusal(model.fit(x, Y), path, x)
    assert_agrees_on_new_rows(make_pipeline(StandardScaler(), model), path, x)


def test_refuses_an_error_that_a_later_step_magnifies(path):
    def model(*last):
        kernel = Nystroem(gamma=0.03, n_components=5, random_state=0)
        return make_pipeline(MinMaxScaler(), kernel, *last)

    x = SCALED.astype(np.float32)
    reason = refusal(model(PCA(whiten=True)).fit(x), path, x)
    assert "Pipeline/pca" in reason and "in float64" in reason
    assert_agrees_on_new_rows(model(), path, x)
    assert_agrees_on_new_rows(model(PCA(whiten=True)), path, SCALED)


def test_refuses_labels_that_rounding_decides(path):
    x = (SCALED + 3000).astype(np.float32)
    assert "own labels" in refusal(KMeans(8, random_state=0).fit(x), path, x)


def test_refuses_members_near_the_last_whole_float(path):
    x = (2**24 - WHOLE[: len(Y)]).astype(np.float32)
    model = BaggingRegressor(Ridge(), 1, random_state=0).fit(x, WHOLE[: len(Y), 0])
    assert "BaggingRegressor/estimators_0" in refusal(model, path, x)


def test_one_row_is_enough_to_refuse(path):
    x = UNSCALED.astype(np.float32)
    model = KernelRidge().fit(x, Y)
    assert "rounding alone" in refusal(model, path, x[:1])
    assert onnxferry.export(model, path, sample=x, check=False).path.exists()


def test_refuses_a_sample_of_nothing_but_ties(path):
    x = WHOLE[:200] % 2
    assert "no one answer for any row" in refusal(NearestNeighbors().fit(x[:, :1]), path, x[:, :1])


def test_a_gaussian_process_decides_far_from_its_rows(path):
    labels = DATA["multiclass"](np.random.default_rng(0))[1]
    model = GaussianProcessClassifier(RBF(2), optimizer=None)
    assert_agrees_on_new_rows(model, path, UNSCALED, labels)


def test_birch_rounds_the_lengths_of_its_centres(path):
    model = Birch(n_clusters=None, threshold=1.5)
    assert_agrees_on_new_rows(model, path, UNSCALED.astype(np.float32))


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize(
    "model", [GaussianNB(), GaussianMixture(2, covariance_type="diag", random_state=0)]
)
def test_features_that_never_varied_are_no_false_alarm(path, model, dtype):
    x, y = (part[:300] for part in load_digits(return_X_y=True))
    x = x.astype(dtype)
    assert_exports(model.fit(x, y), path, x, x)


def test_an_underflow_that_the_file_repeats_is_no_false_alarm(path):
    x, y = (part[:400] for part in load_digits(return_X_y=True))
    x = x.astype(np.float32)
    model = SGDClassifier("log_loss", random_state=0).fit(x[:300], y[:300])
    answered = ~np.isnan(model.predict_proba(x)).any(axis=1)  # All of them, since 1.9.
    assert_exports(model, path, x[:300], x[answered])


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize(
    "last",
    [
        OrdinalEncoder(),
        FunctionTransformer(np.floor),
        Binarizer(threshold=15),
        RandomForestRegressor(3, random_state=0),
        BaggingRegressor(n_estimators=3, max_features=2, random_state=0),
        GradientBoostingRegressor(n_estimators=3, max_depth=12, random_state=0),
        AdaBoostRegressor(DecisionTreeRegressor(), n_estimators=3, random_state=0),
    ],
    ids=lambda step: type(step).__name__,
)
def test_recurring_values_on_a_jump_behind_a_function(path, last, dtype):
    model = make_pipeline(FunctionTransformer(np.cbrt), last)
    assert_agrees_on_new_rows(model, path, (WHOLE**3).astype(dtype), NOISE, 250)


@pytest.mark.parametrize("last", [OneHotEncoder(), DecisionTreeRegressor(random_state=0)])
def test_a_rounded_column_beside_others(path, last):
    frame = pd.DataFrame({"size": (WHOLE[:, 0] ** 3).astype(np.float32), "kind": WHOLE[:, 1] % 3})
    if isinstance(last, OneHotEncoder):
        frame["kind"] = frame["kind"].map("abc".__getitem__)
    columns = make_column_transformer(
        (FunctionTransformer(np.cbrt), ["size"]), remainder="passthrough"
    )
    assert_agrees_on_new_rows(make_pipeline(columns, last), path, frame, NOISE, 250)


def test_an_exact_column_is_not_snapped(path):
    x = (WHOLE + [0, 8e6, 0]).astype(np.float32)
    x[:250, 1] -= x[:250, 1] % 4
    columns = make_column_transformer((FunctionTransformer(np.log), [0]), remainder="passthrough")
    model = make_pipeline(columns, DecisionTreeRegressor(random_state=0))
    assert_agrees_on_new_rows(model, path, x, NOISE, 250)
