"""Ties, thresholds, sizes and lost digits in trees and support vector machines."""

import tracemalloc
from fractions import Fraction

import numpy as np
import onnx
import pytest
from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    IsolationForest,
    RandomForestClassifier,
)
from sklearn.svm import SVC, OneClassSVM
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import onnxferry
from support.estimators import assert_exports
from support.runtime import load_session

pytestmark = pytest.mark.filterwarnings("ignore")
in_both_floats = pytest.mark.parametrize("dtype", ["float32", "float64"])
in_both_forms = pytest.mark.parametrize("use_ml_domain", [True, False])

FITTED, HELD_OUT = 600, 5000


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.onnx"


def draw(classes=3, dtype="float32", fitted=FITTED):
    """Rows to fit on, their labels, and rows held out."""
    rng = np.random.default_rng(0)
    x = 3 * rng.normal(size=(fitted + HELD_OUT, 10)) + 1
    y = (x @ rng.normal(size=(10, classes)) + 5 * rng.normal(size=(len(x), classes))).argmax(axis=1)
    return x[:fitted].astype(dtype), y[:fitted], x[fitted:].astype(dtype)


def with_nan(x):
    return np.where(np.random.default_rng(1).random(x.shape) < 0.1, np.nan, x)


def around(values, dtype):
    """One column: the nearest numbers of a type, and two more on each side."""
    nearest = np.asarray(values, dtype)
    steps = np.arange(-2, 3, dtype=dtype)[:, np.newaxis] * np.spacing(nearest)
    return (nearest + steps).reshape(-1, 1)


def operators(path):
    return [node.op_type for node in onnx.load(path).graph.node]


def forest(trees=20, **parameters):
    return RandomForestClassifier(trees, random_state=0, **parameters)


@in_both_forms
@pytest.mark.parametrize("trees", [6, 300])
def test_ties_between_fractions_break_as_in_scikit_learn(trees, use_ml_domain, path):
    x, y, rows = draw(fitted=60)
    model = forest(6, min_samples_leaf=3, bootstrap=False).fit(x, y)
    model.estimators_ *= trees // 6
    second, first = np.sort(model.predict_proba(rows))[:, -2:].T
    assert np.any((first - second > 0) & (first - second < 1e-14))
    assert_exports(model, path, x, rows, exact=True, use_ml_domain=use_ml_domain)


@in_both_forms
@in_both_floats
def test_tree_rounds_its_input_before_it_compares(dtype, use_ml_domain, path):
    x = draw(dtype=dtype)[0][:, :1]
    model = DecisionTreeRegressor(max_depth=12).fit(x, np.arange(len(x)))
    splits = model.tree_.threshold[model.tree_.feature >= 0]
    rows = np.vstack([around(splits, "float32"), around(splits, dtype)]).astype(dtype)
    assert_exports(model, path, x, rows, exact=True, use_ml_domain=use_ml_domain)


@in_both_forms
@in_both_floats
def test_histogram_boosting_compares_in_float64(dtype, use_ml_domain, path):
    x = draw(dtype="float64")[0][:, :1]
    model = HistGradientBoostingRegressor(max_iter=1).fit(x, x.ravel())
    nodes = model._predictors[0][0].nodes
    splits = nodes["num_threshold"][nodes["is_leaf"] == 0]
    assert np.any(splits.astype("float32") > splits)
    rows = around(splits, dtype)
    assert_exports(model, path, x.astype(dtype), rows, exact=True, use_ml_domain=use_ml_domain)


@in_both_floats
@pytest.mark.parametrize("fitted_with_nan", [False, True])
def test_forest_that_tests_negated_features_splits_alike(dtype, fitted_with_nan, path):
    x, y, _ = draw(dtype=dtype)
    x = x[:, :1] - 1
    model = forest(4, max_depth=9).fit(with_nan(x) if fitted_with_nan else x, y)
    splits = np.concatenate([tree.tree_.threshold[tree.tree_.feature >= 0] for tree in model])
    splits = splits[np.isfinite(splits)]
    rows = np.vstack([around(splits, "float32"), around(splits, dtype), [[np.nan]]]).astype(dtype)
    assert_exports(model, path, x, rows, exact=True)
    assert "Neg" in operators(path)


@in_both_floats
@pytest.mark.parametrize("threshold", [0, 1e-45, -1e-45, 1e300, -1e300, np.inf, -np.inf])
def test_threshold_at_an_end_of_the_floats_splits_alike(dtype, threshold, path):
    x = np.repeat([0, 0, 1], 20).astype(dtype)[:, np.newaxis]
    model = HistGradientBoostingRegressor(max_iter=1).fit(x, x.ravel())
    root = model._predictors[0][0].nodes[0]
    assert root["missing_go_to_left"]
    root["num_threshold"] = threshold
    limits = np.finfo(dtype)
    sizes = [0, limits.smallest_subnormal, limits.tiny, 1, limits.max, np.inf, np.nan]
    rows = np.outer(sizes, [1, -1]).astype(dtype).reshape(-1, 1)
    assert_exports(model, path, x, rows, exact=True)


def test_wide_input_is_not_copied_for_a_few_trees(path):
    x, y, rows = draw()
    assert_exports(forest(9).fit(x, y), path, x, with_nan(rows), exact=True)
    assert "Neg" not in operators(path)


# With 63 trees, 4 digits fill a float32, and 8 are the most that a float64 holds.
@pytest.mark.parametrize(("classes", "in_digits"), [(4, True), (5, True), (8, True), (9, False)])
def test_large_forest_counts_unanimous_votes(classes, in_digits, path):
    x, y, rows = draw(classes, fitted=1500)
    model = forest(3, bootstrap=False).fit(x, y)
    model.estimators_ *= 21
    assert_exports(model, path, x, np.vstack([x, rows[:500]]), exact=True)
    assert ("Mod" in operators(path)) == in_digits


@pytest.mark.parametrize("min_samples_leaf", [1, 2])
def test_very_large_forest_sorts_its_rows_and_puts_them_back(min_samples_leaf, path):
    x, y, rows = draw(fitted=5000)
    model = forest(4, min_samples_leaf=min_samples_leaf).fit(x, y)
    model.estimators_ *= 50
    assert_exports(model, path, x[:50], with_nan(rows[:500]), exact=True)
    assert "TopK" in operators(path)
    session = load_session(path)
    for count in (0, 1):
        labels, _ = session.run(None, {"X": rows[:count]})
        assert list(labels) == list(model.predict(rows[:1])[:count])


def test_stump_sends_nan_left(path):
    x = np.float32([[0], [np.nan], [1], [2]])
    model = DecisionTreeClassifier(max_depth=1).fit(x, [0, 0, 1, 1])
    assert model.tree_.missing_go_to_left[0]
    assert_exports(model, path, x[[0, 2]], x, exact=True)


@pytest.mark.parametrize("categories", [4, 12, 100])
def test_histogram_boosting_tests_categories_as_sets(categories, path):
    x, y, rows = draw(classes=2, fitted=2000)
    rng = np.random.default_rng(2)
    x[:, 0] = rng.integers(0, categories, len(x))
    rows[:, 0] = rng.integers(-1, categories + 2, len(rows))
    x, y = with_nan(x), np.where(x[:, 0] % 2 == 0, 1, y)
    model = HistGradientBoostingClassifier(max_iter=10, categorical_features=[0]).fit(x, y)
    assert_exports(model, path, x, with_nan(rows))


def test_successive_sets_with_equal_leaves_each_route_nan(path):
    x = np.repeat([0, 1, 2, 3, 4, np.nan], 32)[:, np.newaxis]
    model = HistGradientBoostingRegressor(max_iter=1, categorical_features=[0], max_leaf_nodes=3)
    tree = model.fit(x, np.repeat([0, 9, -9, 3, 4, 1], 32))._predictors[0][0]
    # If x is 1, or else if it is 3 or NaN, the value is 1. Otherwise it is 2.
    tree.raw_left_cat_bitsets[:, 0] = [1 << 1, 1 << 3]
    for field, values in {
        "left": [1, 0, 3, 0, 0],
        "right": [2, 0, 4, 0, 0],
        "is_leaf": [0, 1, 0, 1, 1],
        "is_categorical": [1, 0, 1, 0, 0],
        "bitset_idx": [0, 0, 1, 0, 0],
        "missing_go_to_left": [0, 0, 1, 0, 0],
        "value": [0, 1, 0, 1, 2],
    }.items():
        tree.nodes[field] = values
    assert_exports(model, path, x, x, exact=True)


def test_isolation_forest_keeps_rows_on_its_offset(path):
    x = draw()[0][:, :2].round() // 3
    model = IsolationForest(n_estimators=300, contamination=0.3, random_state=0).fit(x)
    assert np.any(model.decision_function(x) == 0)
    assert_exports(model, path, x, x, outputs=["predict"])


@pytest.fixture(scope="module")
def large():
    """Rows, and a forest of some 100,000 nodes."""
    x, y, rows = draw(fitted=4000)
    model = forest(8).fit(x, y)
    model.estimators_ *= 12
    return x, rows[:500], model


def test_large_forest_is_split_and_compact(large, path):
    x, rows, model = large
    assert_exports(model, path, x, rows, exact=True)
    assert operators(path).count("TreeEnsemble") > 3
    assert path.stat().st_size < 10 * sum(tree.tree_.node_count for tree in model)


def test_trees_without_the_ml_domain_go_to_the_external_file(large, path):
    x, rows, model = large
    options = {"use_ml_domain": False, "external_data": True}
    result = assert_exports(model, path, x, rows, exact=True, **options)
    assert result.report.external_data.stat().st_size > 10 * path.stat().st_size


def test_table_of_leaves_goes_to_the_external_file(path):
    x, y, rows = draw(classes=20)
    model = forest(min_samples_leaf=5).fit(x, y)
    result = assert_exports(model, path, x, rows, exact=True, external_data=True)
    assert result.report.external_data.stat().st_size > 3 * path.stat().st_size


def test_python_does_not_copy_the_trees(large, path):
    x, _, model = large
    onnxferry.export(forest(1).fit(x[:9], range(9)), path, sample=x)  # Imports the readers.
    tracemalloc.start()
    try:
        onnxferry.export(model, path, sample=x, check=False)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < sum(tree.tree_.threshold.nbytes for tree in model)


def test_damaged_tree_is_rejected(path):
    x, y, _ = draw()
    model = DecisionTreeClassifier(max_depth=3).fit(x, y)
    last_split = np.flatnonzero(model.tree_.children_left > 0)[-1]
    model.tree_.children_left[last_split] = np.argmin(model.tree_.children_left)  # The first leaf.
    with pytest.raises(onnxferry.Error, match=f"node {last_split} of tree 0 is damaged"):
        onnxferry.export(model, path, sample=x)


def test_many_support_vectors_are_taken_in_blocks(path):
    x, y, _ = draw(dtype="float64", fitted=2101)
    assert_exports(SVC(gamma=1).fit(x, y), path, x[:50], x[::10] + 0.1)
    assert operators(path).count("Exp") == 2


def test_hyperplane_is_right_where_its_terms_cancel(path):
    x = np.random.default_rng(0).normal(size=(300, 4))
    model = OneClassSVM(kernel="linear").fit(x)
    onnxferry.export(model, path, sample=x, outputs="score_samples", check=False)
    exact = np.vectorize(Fraction)
    plane = (exact(model.dual_coef_) @ exact(model.support_vectors_)).astype(float)
    np.testing.assert_allclose(load_session(path).run(None, {"X": np.eye(4)}), plane, rtol=1e-11)


@pytest.mark.parametrize("dtype", ["float64", "int64"])
def test_check_allows_for_the_digits_that_libsvm_loses_and_no_more(dtype, path):
    x, y = load_breast_cancer(return_X_y=True)
    x = x.astype(dtype)
    model = SVC(kernel="linear", C=100, max_iter=5000).fit(x, y)
    assert_exports(model, path, x, x, outputs=["predict"])
    onnxferry.export(model, path, sample=x)
    model._intercept_ += 1e-6
    with pytest.raises(onnxferry.CheckFailedError):
        onnxferry.check(model, path, sample=x)


@pytest.mark.parametrize("classes", [2, 3])
def test_machine_labels_are_not_taken_from_its_probabilities(classes, path):
    x, y, rows = draw(classes, "float64", fitted=200)
    model = SVC(probability=True, random_state=0).fit(x, y)
    assert np.any(model.predict(rows) != model.predict_proba(rows).argmax(axis=1))
    assert_exports(model, path, x, rows)
