"""Feature selection."""

from __future__ import annotations

from dataclasses import replace

from onnxferry._sklearn.data import Data
from onnxferry._sklearn.step import Step, reads


@reads("GenericUnivariateSelect", "SelectFdr", "SelectFpr", "SelectFwe", "SelectKBest")
@reads("SelectPercentile", "SelectFromModel", "SequentialFeatureSelector", "VarianceThreshold")
@reads("RFE", "RFECV")
def selector(step: Step) -> Data:
    """Recursive elimination also predicts, with the estimator that it fitted last."""
    kept = replace(step, method="transform").keep(step.estimator.get_support(indices=True))
    if step.method == "transform":
        return kept
    return step.member("estimator", step.estimator.estimator_, step.method, kept)
