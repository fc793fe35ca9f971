"""Reads fitted scikit-learn estimators into source graphs. The translators are in C++."""

from onnxferry._sklearn.model import EstimatorModel, read_estimator

__all__ = ["EstimatorModel", "read_estimator"]
