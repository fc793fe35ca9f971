import numpy as np
from sklearn import neighbors as nn
from sklearn.impute import KNNImputer
from sklearn.manifold import Isomap, LocallyLinearEmbedding
from sklearn.metrics import pairwise_distances
from sklearn.semi_supervised import LabelPropagation, LabelSpreading

from operators.estimator_cases import DATA, FITTED_ROWS, ROWS, Case, in_any_dtype

SCALES = np.array([1, 0.5, 2, 3, 0.1])
METRICS = [
    *({"metric": name} for name in ("manhattan", "chebyshev", "sqeuclidean", "cosine")),
    *({"metric": name} for name in ("correlation", "canberra", "braycurtis")),
    {"algorithm": "brute"},
    {"algorithm": "brute", "p": 3},
    {"p": 1.5, "metric_params": {"w": SCALES}},
    {"metric": "seuclidean", "metric_params": {"V": SCALES}},
    {"metric": "mahalanobis", "metric_params": {"VI": np.diag(SCALES) + 0.3}},
]


def changed(name, change):
    def draw(rng):
        x, y = DATA[name](rng)
        return change(x), y

    return draw


UNROUNDED = changed("regression", lambda x: x + np.sin(x[:, :1] * SCALES))
# Far enough apart that whole numbers do not tie either.
SPREAD = changed("multiclass", lambda x: x * 1000)
# Where a matrix product would lose the digits that tell neighbours apart.
FAR_FROM_ZERO = changed("regression", lambda x: x + 1e8)
# The rows held out are fitted rows, at no distance from themselves.
REPEATED = changed("multioutput", lambda x: x[np.arange(ROWS) % FITTED_ROWS])
PRECOMPUTED = changed("multiclass", lambda x: pairwise_distances(x, x[:FITTED_ROWS]))
SPARSE_GRAPH = changed(
    "regression", lambda x: nn.KNeighborsTransformer().fit(x[:FITTED_ROWS]).transform(x)
)
ANGLES = changed("regression", lambda x: x[:, :2] / 5)
FEW_GAPS = changed("regression", lambda x: np.where(x * [0, 0, 0, 1, 1] > 1, np.nan, x))
FLAGS = changed("regression", lambda x: x > 0)


def two_outputs(rng):
    x, y = DATA["multiclass"](rng)
    return x, np.column_stack([y, np.where(x[:, 0] > 0, "yes", "no")])


def gaps(marker, whole_column=False):
    def draw(rng):
        x = rng.normal(size=(ROWS, 6))
        x[rng.random(x.shape) < [0, 0.1, 0.1, 0.1, 0.1, 0.1]] = marker
        x[:FITTED_ROWS, 1] = marker if whole_column else x[:FITTED_ROWS, 1]
        x[3:FITTED_ROWS, 2] = marker  # Fewer donors than neighbours.
        x[-1] = marker
        return x, None

    return draw


NEAREST = [
    *(Case(nn.NearestNeighbors(n_neighbors=3, **metric), UNROUNDED) for metric in METRICS),
    Case(nn.NearestNeighbors(metric="haversine"), ANGLES),
    Case(nn.NearestNeighbors(metric="nan_euclidean", n_neighbors=1), FEW_GAPS),
    Case(nn.NearestNeighbors(), FAR_FROM_ZERO, dtypes=("float64",)),
    Case(nn.NearestNeighbors(metric="yule"), FLAGS, dtypes=("bool",), refused="metric yule"),
    *in_any_dtype(nn.KNeighborsClassifier(4), SPREAD),
    Case(nn.KNeighborsClassifier(weights="distance")),
    Case(nn.KNeighborsClassifier(algorithm="brute", p=1), "binary"),
    Case(nn.KNeighborsClassifier(), two_outputs),
    Case(nn.KNeighborsClassifier(metric="precomputed"), PRECOMPUTED),
    Case(nn.KNeighborsClassifier(weights=np.exp), refused="Python function"),
    Case(nn.KNeighborsRegressor()),
    Case(nn.KNeighborsRegressor(weights="distance", algorithm="brute")),
    Case(nn.KNeighborsRegressor(weights="distance"), REPEATED),
    Case(nn.KNeighborsTransformer()),
    Case(nn.KNeighborsTransformer(mode="connectivity", metric="cosine")),
    Case(nn.KNeighborsRegressor(metric="precomputed"), SPARSE_GRAPH, refused="sparse graph"),
    Case(nn.LocalOutlierFactor(5, novelty=True)),
    Case(nn.LocalOutlierFactor(novelty=True, contamination=0.3, p=1), fit_dtype="float64"),
    Case(LabelPropagation("knn", max_iter=3)),
    Case(LabelSpreading("knn", n_neighbors=3)),
]

WITHIN_A_RADIUS = [
    Case(nn.RadiusNeighborsClassifier(5)),
    Case(nn.RadiusNeighborsClassifier(1.5, weights="distance", outlier_label="most_frequent")),
    Case(nn.RadiusNeighborsClassifier(1.5, outlier_label=-1), "binary"),
    Case(nn.RadiusNeighborsClassifier(1.5, outlier_label=7, algorithm="brute"), "binary"),
    Case(nn.RadiusNeighborsClassifier(1.5, outlier_label=["cat", "?"]), two_outputs),
    # Whole numbers lie exactly on the radius.
    *in_any_dtype(nn.RadiusNeighborsRegressor(3), "counts"),
    Case(nn.RadiusNeighborsRegressor(1.5)),
    Case(nn.RadiusNeighborsRegressor(2, weights="distance"), REPEATED),
    *(
        Case(nn.RadiusNeighborsRegressor(0.45, metric=metric), FLAGS, dtypes=("bool",))
        for metric in ("hamming", "jaccard")
    ),
    Case(nn.RadiusNeighborsTransformer(radius=2)),
    Case(nn.RadiusNeighborsTransformer(radius=0.3, mode="connectivity", metric="cosine")),
]

EMBEDDINGS = [
    *in_any_dtype(Isomap(), SPREAD),
    Case(Isomap(n_neighbors=None, radius=7, p=1, n_components=3)),
    *in_any_dtype(LocallyLinearEmbedding(eigen_solver="dense"), SPREAD),
    Case(LocallyLinearEmbedding(n_neighbors=8, reg=0.1, method="ltsa", eigen_solver="dense")),
]

IMPUTERS = [
    Case(KNNImputer(), gaps(np.nan)),
    Case(KNNImputer(), gaps(np.nan), ("float64",), "float32"),
    Case(KNNImputer(), dtypes=("float32", "int64"), exact=True),
    Case(KNNImputer(weights="distance", add_indicator=True), gaps(np.nan, True)),
    Case(KNNImputer(missing_values=-9, n_neighbors=2, keep_empty_features=True), gaps(-9, True)),
]

CASES = NEAREST + WITHIN_A_RADIUS + EMBEDDINGS + IMPUTERS
