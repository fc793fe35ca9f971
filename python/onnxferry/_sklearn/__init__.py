"""Reads fitted scikit-learn estimators into source graphs. The translators are in C++."""

from onnxferry._sklearn.model import read_model

__all__ = ["read_model"]
