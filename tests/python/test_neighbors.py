"""What a file does with the rows for which scikit-learn has no answer, or no one answer."""

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors, RadiusNeighborsClassifier

import onnxferry
from support.runtime import load_session


def run(result, rows):
    return load_session(str(result.path)).run(None, result.feeds(rows))


@pytest.mark.parametrize("algorithm", ["kd_tree", "brute"])
def test_ties_go_to_the_earliest_row(algorithm, tmp_path):
    rng = np.random.default_rng(0)
    fitted, rows = rng.integers(12, size=(2, 200, 3))
    model = KNeighborsClassifier(3, algorithm=algorithm).fit(fitted, np.arange(200) % 3)
    result = onnxferry.export(model, tmp_path / "model.onnx", sample=rows)
    assert "no one answer" in str(result.report)

    labels, _, _, indices = run(result, rows)
    squares = ((rows[:, np.newaxis] - fitted) ** 2).sum(axis=2)
    np.testing.assert_array_equal(indices, np.argsort(squares, kind="stable")[:, :3])
    third, fourth = np.sort(squares)[:, 2:4].T
    clear = third < fourth
    assert 0 < clear.sum() < len(rows)
    np.testing.assert_array_equal(labels[clear], model.predict(rows[clear]))


def test_a_fitted_row_is_at_no_distance_from_itself(tmp_path):
    fitted = np.random.default_rng(0).normal(100, 10, size=(100, 20))
    model = NearestNeighbors(algorithm="brute").fit(fitted)
    result = onnxferry.export(model, tmp_path / "model.onnx", sample=fitted)
    assert "leaves out 100 of" in str(result.report)
    assert not run(result, fitted)[0][:, 0].any()


def test_a_row_without_neighbours_fails_as_in_scikit_learn(tmp_path):
    fitted = np.random.default_rng(0).normal(size=(50, 2))
    model = RadiusNeighborsClassifier().fit(fitted, fitted[:, 0] > 0)
    result = onnxferry.export(model, tmp_path / "model.onnx", sample=fitted)
    with pytest.raises(ValueError, match="No neighbors"):
        model.predict(fitted + 100)
    with pytest.raises(Exception, match="out of data bounds"):
        run(result, fitted + 100)
