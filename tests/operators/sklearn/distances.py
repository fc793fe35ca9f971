from sklearn import cluster
from sklearn.covariance import EllipticEnvelope
from sklearn.decomposition import KernelPCA
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.kernel_approximation import Nystroem
from sklearn.kernel_ridge import KernelRidge
from sklearn.mixture import BayesianGaussianMixture, GaussianMixture
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KernelDensity, NearestCentroid
from sklearn.preprocessing import KernelCenterer
from sklearn.semi_supervised import LabelPropagation, LabelSpreading

from operators.estimator_cases import DATA, FITTED_ROWS, FLOATS, Case, in_any_dtype

SEED = {"random_state": 0}
COVARIANCES = ("full", "tied", "diag", "spherical")
WINDOWS = ("tophat", "epanechnikov", "exponential", "linear", "cosine")


def gram_matrix(rng):
    x, y = DATA["regression"](rng)
    return x @ x[:FITTED_ROWS].T, y


def partly_labelled(rng):
    x, y = DATA["binary"](rng)
    y[::3] = -1
    return x, y


CLUSTERS = [
    Case(cluster.AffinityPropagation(max_iter=60, **SEED)),
    Case(cluster.KMeans(4, **SEED), dtypes=(*FLOATS, "int64")),
    Case(cluster.MiniBatchKMeans(4, **SEED)),
    Case(cluster.MeanShift(bandwidth=2, bin_seeding=True, min_bin_freq=4)),
    Case(cluster.Birch(threshold=1.5)),
    Case(cluster.Birch(threshold=1.5, n_clusters=None)),
    Case(cluster.BisectingKMeans(6, **SEED), dtypes=(*FLOATS, "int64")),
    Case(cluster.BisectingKMeans(1, **SEED)),
]

GAUSSIANS = [
    *in_any_dtype(NearestCentroid()),
    Case(NearestCentroid(metric="manhattan")),
    Case(NearestCentroid(priors="empirical", shrink_threshold=0.2), "binary"),
    *in_any_dtype(GaussianNB()),
    Case(GaussianNB(priors=[0.9, 0.1], var_smoothing=0.1), "binary"),
    *in_any_dtype(QuadraticDiscriminantAnalysis()),
    Case(QuadraticDiscriminantAnalysis(reg_param=0.2, priors=[0.9, 0.1]), "binary"),
    *(
        Case(mixture(n_components=3, covariance_type=kind, max_iter=3, **SEED))
        for mixture in (GaussianMixture, BayesianGaussianMixture)
        for kind in COVARIANCES
    ),
    *(
        Case(GaussianMixture(3, covariance_type=kind, **SEED), None, ("float64",), "float32")
        for kind in COVARIANCES
    ),
    Case(EllipticEnvelope(support_fraction=1, **SEED)),
]

KERNELS = [
    *in_any_dtype(KernelRidge(kernel="rbf")),
    Case(KernelRidge(), "multioutput"),
    Case(KernelRidge(alpha=10, kernel="poly", degree=2, gamma=0.1, coef0=0.5)),
    Case(KernelRidge(alpha=10, kernel="sigmoid", gamma=0.01)),
    *(Case(KernelRidge(kernel=kernel)) for kernel in ("laplacian", "cosine")),
    Case(KernelRidge(kernel="chi2", gamma=0.3), "counts"),
    Case(KernelRidge(alpha=10, kernel="precomputed"), gram_matrix),
    Case(KernelRidge(kernel=lambda a, b: 1.0), dtypes=("float64",), refused="Python function"),
    *in_any_dtype(Nystroem(n_components=8, **SEED)),
    Case(Nystroem("poly", degree=2, kernel_params={"coef0": 2}, n_components=8, **SEED)),
    Case(Nystroem("chi2", n_components=8, **SEED), "counts"),
    Case(Nystroem("additive_chi2", n_components=8, **SEED), "counts"),
    *in_any_dtype(KernelPCA(3, kernel="rbf")),
    Case(KernelPCA(3)),
    Case(KernelPCA(3, kernel="precomputed"), gram_matrix),
    *in_any_dtype(KernelCenterer(), gram_matrix),
    Case(LabelPropagation(gamma=1, max_iter=5), partly_labelled),
    Case(LabelPropagation(max_iter=5), partly_labelled),
    Case(LabelSpreading(gamma=1), partly_labelled),
]

DENSITIES = [
    *in_any_dtype(KernelDensity()),
    *(Case(KernelDensity(kernel=window, bandwidth=2.5)) for window in WINDOWS),
    Case(KernelDensity(bandwidth="scott", metric="manhattan")),
    Case(KernelDensity(rtol=0.1), refused="depends on its search tree"),
]

CASES = CLUSTERS + GAUSSIANS + KERNELS + DENSITIES
