"""Exports a pipeline that has a transformer of its own: winsorizer.py OUT.onnx"""

import sys

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.datasets import load_wine
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import onnxferry
from onnxferry import ops


class Winsorizer(TransformerMixin, BaseEstimator):
    """Pulls outliers in to the 5th and the 95th percentile."""

    def fit(self, x, y=None):
        self.low_, self.high_ = np.percentile(x, [5, 95], axis=0)
        return self

    def transform(self, x):
        return np.clip(x, self.low_, self.high_)


WINSORIZER = onnxferry.Operator(
    Winsorizer, lambda fitted, x: ops.clip(x, fitted.low_, fitted.high_)
)

if __name__ == "__main__":
    x, y = load_wine(return_X_y=True)
    pipeline = make_pipeline(Winsorizer(), StandardScaler(), LogisticRegression()).fit(x, y)
    print(onnxferry.export(pipeline, sys.argv[1], sample=x, operators=[WINSORIZER]).report)
