import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest
from sklearn.preprocessing import Binarizer

import onnxferry
from operators.sklearn.binarize import DTYPES, RECORDING, THRESHOLDS, values_of


def run_in_runtime(model, feeds):
    return onnxruntime.InferenceSession(model).run(None, feeds)[0]


@pytest.mark.parametrize("opset", [13, 17, 28])
@pytest.mark.parametrize("dtype", DTYPES)
def test_the_operator_replays_what_scikit_learn_recorded(dtype, opset):
    x = values_of(dtype)
    for threshold, expected in zip(THRESHOLDS, np.load(RECORDING)[dtype], strict=True):
        # The check demands that the C++ reference equals the evaluator's output.
        checked = onnxferry.check_op("binarize", x, threshold=threshold, opset=opset)
        onnx.checker.check_model(checked.onnx, full_check=True)
        for actual in (checked.outputs[0], run_in_runtime(checked.onnx, {"input0": x})):
            np.testing.assert_array_equal(actual, expected, repr(threshold), strict=True)


@pytest.mark.filterwarnings("ignore:overflow")
@pytest.mark.parametrize("dtype", DTYPES)
def test_a_live_estimator_is_matched_on_rows_that_the_export_never_saw(dtype, tmp_path):
    x = values_of(dtype)
    for threshold in THRESHOLDS:
        estimator = Binarizer(threshold=threshold).fit(x)
        result = onnxferry.export(estimator, tmp_path / "model.onnx", sample=np.zeros_like(x))
        actual = run_in_runtime(result.path, result.feeds(x))
        np.testing.assert_array_equal(actual, estimator.transform(x), repr(threshold), strict=True)


@pytest.mark.parametrize(
    ("dtype", "uses_it"), [("float32", True), ("float64", False), ("int32", False)]
)
def test_the_ml_operator_is_used_where_it_loads(dtype, uses_it):
    model = onnx.load_from_string(onnxferry.check_op("binarize", values_of(dtype)).onnx)
    assert ([node.op_type for node in model.graph.node] == ["Binarizer"]) == uses_it


def test_each_column_of_a_frame_is_an_input(tmp_path):
    frame = pd.DataFrame({"age": [3, 0, -1], "height": np.float32([0.5, 0.25, 2])})
    estimator = Binarizer(threshold=0.25).fit(frame)
    result = onnxferry.export(estimator, tmp_path / "model.onnx", sample=frame)
    assert [entry.name for entry in result.report.inputs] == ["age", "height"]
    actual = run_in_runtime(result.path, result.feeds(frame))
    np.testing.assert_array_equal(actual, estimator.transform(frame), strict=True)


def test_the_check_compares_with_the_live_estimator(tmp_path):
    x = values_of("float32")
    result = onnxferry.export(Binarizer(threshold=0.1), tmp_path / "model.onnx", sample=x)
    with pytest.raises(onnxferry.CheckFailedError, match="Binarizer"):
        onnxferry.check(Binarizer(threshold=np.float64(0.1)), result.path, sample=x)


def test_a_subclass_that_overrides_the_method_is_refused(tmp_path):
    class Inverted(Binarizer):
        def transform(self, x):
            return 1 - super().transform(x)

    with pytest.raises(onnxferry.UnsupportedError, match="Inverted overrides Binarizer.transform"):
        onnxferry.export(Inverted(), tmp_path / "model.onnx", sample=np.ones((2, 2)))
