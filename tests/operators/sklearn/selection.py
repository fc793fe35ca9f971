from sklearn import feature_selection as selection
from sklearn.linear_model import Lasso, LogisticRegression, Ridge

from operators.estimator_cases import FLOATS, Case

CASES = [
    *(
        Case(selector, "multiclass", (*FLOATS, "int64"), exact=True)
        for selector in [
            selection.GenericUnivariateSelect(mode="k_best", param=2),
            selection.SelectFdr(alpha=1e-3),
            selection.SelectFpr(alpha=1e-3),
            selection.SelectFwe(alpha=1e-3),
            selection.SelectKBest(k=1),
            selection.SelectPercentile(percentile=60),
        ]
    ),
    Case(selection.VarianceThreshold(0.5), "nan", exact=True),
    Case(selection.SelectFromModel(Lasso(0.3)), exact=True),
    Case(selection.SequentialFeatureSelector(Ridge(), n_features_to_select=2, cv=2), exact=True),
    Case(selection.RFE(LogisticRegression(), n_features_to_select=3)),
    Case(selection.RFECV(Ridge(), cv=2)),
]
