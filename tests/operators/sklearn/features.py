import numpy as np
from sklearn.preprocessing import Binarizer, KBinsDiscretizer, PolynomialFeatures, SplineTransformer

from operators.estimator_cases import FLOATS, Case

NUMBERS = (*FLOATS, "int64")

CASES = [
    Case(Binarizer(threshold=0.1), dtypes=NUMBERS, exact=True),
    *(
        Case(KBinsDiscretizer(bins, encode=encode, strategy=strategy), dtypes=NUMBERS, exact=True)
        for bins, encode, strategy in [
            (5, "onehot", "quantile"),
            ([2, 30, 4, 3, 12], "onehot-dense", "uniform"),
            (3, "ordinal", "kmeans"),
        ]
    ),
    Case(KBinsDiscretizer(20), dtypes=("float32",), fit_dtype="float64", exact=True),
    Case(KBinsDiscretizer(encode="ordinal", dtype=np.float32), exact=True),
    Case(PolynomialFeatures(3), dtypes=NUMBERS, exact=True),
    Case(PolynomialFeatures((2, 3), interaction_only=True, include_bias=False), exact=True),
    Case(PolynomialFeatures(0), exact=True),
    *(
        Case(SplineTransformer(extrapolation=extrapolation))
        for extrapolation in ("constant", "linear", "continue", "periodic")
    ),
    Case(SplineTransformer(12, 2, knots="quantile", include_bias=False)),
    Case(SplineTransformer(4, 1, sparse_output=True), dtypes=NUMBERS),
]
