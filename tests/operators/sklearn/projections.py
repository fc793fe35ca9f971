import numpy as np
from sklearn import decomposition as dc
from sklearn.cluster import FeatureAgglomeration
from sklearn.cross_decomposition import CCA, PLSSVD, PLSCanonical, PLSRegression
from sklearn.feature_extraction.image import PatchExtractor
from sklearn.neighbors import NeighborhoodComponentsAnalysis
from sklearn.random_projection import GaussianRandomProjection, SparseRandomProjection

from operators.estimator_cases import Case, in_any_dtype

SEED = {"random_state": 0}


def images(*shape):
    return lambda rng: (rng.normal(size=(6, *shape)), None)


CASES = [
    *in_any_dtype(GaussianRandomProjection(3, **SEED)),
    Case(SparseRandomProjection(3, **SEED)),
    Case(NeighborhoodComponentsAnalysis(2, max_iter=2, **SEED), "multiclass"),
    Case(dc.TruncatedSVD(3, **SEED)),
    *in_any_dtype(dc.PCA(3)),
    Case(dc.PCA()),
    Case(dc.PCA(1, whiten=True)),
    Case(dc.IncrementalPCA(3)),
    Case(dc.IncrementalPCA(2, whiten=True)),
    *in_any_dtype(dc.FactorAnalysis(2, max_iter=5, **SEED)),
    Case(dc.FactorAnalysis(2, max_iter=5, rotation="varimax", **SEED)),
    *in_any_dtype(dc.FastICA(3, max_iter=5, **SEED)),
    Case(dc.FastICA(whiten=False, max_iter=5, **SEED)),
    *in_any_dtype(dc.SparsePCA(3, max_iter=2, **SEED)),
    Case(dc.MiniBatchSparsePCA(3, max_iter=1, ridge_alpha=0.5, **SEED)),
    Case(CCA(), "multioutput"),
    Case(PLSCanonical(scale=False), "multioutput"),
    *in_any_dtype(PLSRegression()),
    Case(PLSRegression(), "multioutput"),
    Case(PLSSVD(), "multioutput"),
    *in_any_dtype(FeatureAgglomeration()),
    *(
        Case(FeatureAgglomeration(pooling_func=pool))
        for pool in (np.sum, np.max, np.min, np.median)
    ),
    Case(FeatureAgglomeration(pooling_func=np.std), refused="pooling_func"),
    Case(PatchExtractor(patch_size=(2, 3)), images(4, 5, 3), exact=True),
    Case(PatchExtractor(patch_size=(3, 1)), images(4, 2, 1), exact=True),
    Case(PatchExtractor(), images(10, 21), ("int64",), exact=True),
    Case(PatchExtractor(max_patches=2), images(10, 10), refused="at random"),
]
