import numpy as np
from sklearn import linear_model as lm
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.kernel_approximation import (
    AdditiveChi2Sampler,
    PolynomialCountSketch,
    RBFSampler,
    SkewedChi2Sampler,
)
from sklearn.naive_bayes import BernoulliNB, CategoricalNB, ComplementNB, MultinomialNB
from sklearn.neural_network import BernoulliRBM, MLPClassifier, MLPRegressor
from sklearn.svm import LinearSVC, LinearSVR

from operators.estimator_cases import DATA, Case, in_any_dtype

SEED = {"random_state": 0}
FEW_ALPHAS = {"cv": 2, "alphas": [0.01, 0.1]}
SMALL_NET = {"hidden_layer_sizes": (6, 4), "max_iter": 20, "learning_rate_init": 0.05, **SEED}


def two_classes_of_counts(rng):
    x, y = DATA["counts"](rng)
    return x, y == 1


def categories(rng):
    x, y = DATA["counts"](rng)
    return x % [2, 3, 3, 4, 5], y


def one_target_as_a_column(rng):
    x, y = DATA["regression"](rng)
    return x, y[:, np.newaxis]


REGRESSORS = [
    Case(lm.ARDRegression()),
    Case(lm.BayesianRidge()),
    Case(lm.ElasticNet(alpha=0.1)),
    Case(lm.ElasticNetCV(**FEW_ALPHAS)),
    Case(lm.HuberRegressor()),
    Case(lm.Lars()),
    Case(lm.LarsCV(cv=2)),
    Case(lm.Lasso(alpha=0.1), "multioutput"),
    Case(lm.LassoCV(**FEW_ALPHAS)),
    Case(lm.LassoLars(alpha=0.1)),
    Case(lm.LassoLarsCV(cv=2)),
    Case(lm.LassoLarsIC()),
    *in_any_dtype(lm.LinearRegression()),
    Case(lm.LinearRegression(fit_intercept=False), "multioutput"),
    Case(lm.LinearRegression(), one_target_as_a_column),
    Case(LinearSVR(**SEED)),
    Case(lm.MultiTaskElasticNet(alpha=0.1), "multioutput"),
    Case(lm.MultiTaskElasticNetCV(**FEW_ALPHAS), "multioutput"),
    Case(lm.MultiTaskLasso(alpha=0.1), "multioutput"),
    Case(lm.MultiTaskLassoCV(**FEW_ALPHAS), "multioutput"),
    Case(lm.OrthogonalMatchingPursuit(n_nonzero_coefs=3)),
    Case(lm.OrthogonalMatchingPursuitCV(cv=2)),
    Case(lm.PassiveAggressiveRegressor(**SEED)),
    Case(lm.QuantileRegressor(alpha=0.01)),
    Case(lm.Ridge(), "multioutput"),
    Case(lm.Ridge(), "sparse"),
    Case(lm.RidgeCV()),
    Case(lm.SGDRegressor(average=True, **SEED)),
    Case(lm.TheilSenRegressor(max_subpopulation=20, **SEED)),
    Case(lm.GammaRegressor(), "positive"),
    *in_any_dtype(lm.PoissonRegressor(), "positive"),
    Case(lm.TweedieRegressor(power=0), "positive"),
    Case(lm.TweedieRegressor(power=1.5), "positive"),
]

CLASSIFIERS = [
    Case(LinearSVC(**SEED)),
    Case(LinearSVC(fit_intercept=False, **SEED), "binary"),
    *in_any_dtype(lm.LogisticRegression()),
    Case(lm.LogisticRegression(), "binary"),
    Case(lm.LogisticRegression(solver="liblinear"), two_classes_of_counts),
    Case(lm.LogisticRegressionCV(Cs=2, cv=2)),
    Case(lm.PassiveAggressiveClassifier(**SEED)),
    Case(lm.Perceptron(**SEED)),
    Case(lm.RidgeClassifier()),
    Case(lm.RidgeClassifier(), "binary"),
    Case(lm.RidgeClassifier(), "multilabel"),
    Case(lm.RidgeClassifierCV()),
    Case(lm.SGDClassifier(**SEED)),
    *(
        Case(lm.SGDClassifier(loss=loss, **SEED), data)
        for loss in ("log_loss", "modified_huber")
        for data in ("binary", "multiclass")
    ),
    Case(lm.SGDOneClassSVM(**SEED)),
    *in_any_dtype(LinearDiscriminantAnalysis()),
    Case(LinearDiscriminantAnalysis(), "binary"),
    Case(LinearDiscriminantAnalysis(solver="eigen", shrinkage=0.2, n_components=1)),
    Case(LinearDiscriminantAnalysis(solver="lsqr"), methods=("predict", "predict_proba")),
    Case(LinearDiscriminantAnalysis(solver="lsqr"), refused="lsqr solver has no transform"),
]

NAIVE_BAYES = [
    *in_any_dtype(MultinomialNB(), "counts"),
    Case(MultinomialNB(fit_prior=False), "sparse"),
    Case(ComplementNB(), "counts"),
    Case(ComplementNB(norm=True), two_classes_of_counts),
    *in_any_dtype(BernoulliNB(binarize=0.1)),
    Case(BernoulliNB(binarize=np.float64(0.1))),
    Case(
        BernoulliNB(binarize=None), lambda rng: (rng.integers(0, 2, (90, 5)) * 1.0, [0, 1, 1] * 30)
    ),
    *in_any_dtype(CategoricalNB(min_categories=13), categories),
]

NETWORKS = [
    *in_any_dtype(MLPClassifier(**SMALL_NET)),
    Case(MLPClassifier(activation="tanh", **SMALL_NET), "binary"),
    Case(MLPClassifier(activation="logistic", **SMALL_NET), "multilabel"),
    Case(MLPRegressor(**SMALL_NET)),
    Case(MLPRegressor(activation="identity", **SMALL_NET), "multioutput"),
    Case(MLPRegressor(loss="poisson", **SMALL_NET), "positive"),
    Case(BernoulliRBM(3, n_iter=2, **SEED), methods=("transform",)),
    Case(BernoulliRBM(3, n_iter=2, **SEED), refused="score_samples flips random bits"),
]

FEATURE_MAPS = [
    *in_any_dtype(RBFSampler(gamma=0.3, n_components=7, **SEED)),
    *in_any_dtype(SkewedChi2Sampler(skewedness=0.5, n_components=7, **SEED), "counts"),
    Case(AdditiveChi2Sampler(), "counts"),
    Case(AdditiveChi2Sampler(sample_steps=4, sample_interval=0.3), "sparse"),
    Case(AdditiveChi2Sampler(), "counts", dtypes=("int64",), refused="give it floats"),
    *in_any_dtype(PolynomialCountSketch(n_components=8, **SEED)),
    Case(PolynomialCountSketch(gamma=0.5, degree=3, coef0=2, n_components=7, **SEED)),
]

CASES = REGRESSORS + CLASSIFIERS + NAIVE_BAYES + NETWORKS + FEATURE_MAPS
