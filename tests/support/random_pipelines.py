"""Seeded tables and pipelines, in the shapes that people build."""

import numpy as np
import pandas as pd
from sklearn import (
    calibration,
    cluster,
    compose,
    decomposition,
    discriminant_analysis,
    ensemble,
    feature_extraction,
    feature_selection,
    impute,
    kernel_approximation,
    linear_model,
    model_selection,
    multiclass,
    naive_bayes,
    neural_network,
    pipeline,
    preprocessing,
    svm,
    tree,
)

ROWS = 210
FITTED = 140
NUMERIC = ["a", "b", "c", "d"]


class Draw:
    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)
        self.dtype = self.one("float32", "float64")
        self.is_frame = self.one(True, False)
        self.has_nan = self.one(True, False, False)
        self.classes = self.one(0, 2, 3)

    def one(self, *choices):
        return choices[self.rng.integers(len(choices))]

    def flag(self):
        return self.one(True, False)

    def table(self):
        """X and y. The rows after FITTED have categories that those before lack."""
        rng = self.rng
        x = rng.normal(size=(ROWS, 4)) * [1, 3, 0.5, 10] + [0, 2, -1, 40]
        signal = (x - x.mean(axis=0)) / x.std(axis=0) @ rng.normal(size=4) + rng.normal(size=ROWS)
        x[:, 2], x[:, 3] = x[:, 2].round(1), x[:, 3].round()
        if self.has_nan:
            x[:, :3][rng.random((ROWS, 3)) < 0.08] = np.nan
        x = x.astype(self.dtype)
        if self.is_frame:
            x = pd.DataFrame(x, columns=NUMERIC).astype({"d": self.one("int64", self.dtype)})
            x["city"] = rng.choice(["Oslo", "Lima", "東京", "Graz"], ROWS, p=[0.5, 0.3, 0.16, 0.04])
            x.loc[FITTED::9, "city"] = "Pune"
            x["plan"] = rng.choice(np.array(["free", "paid", np.nan], object), ROWS)
            x["floor"] = rng.integers(0, 4, ROWS)
            words = "the ferry Ferry sails to café Straße 東京 a 42".split()
            x["remark"] = [" ".join(rng.choice(words, rng.integers(0, 6))) for _ in range(ROWS)]
        if not self.classes:
            return x, signal
        positions = np.argsort(np.argsort(signal)) * self.classes // ROWS
        return x, np.array(self.one([0, 1, 2], [-5, 3, 9], ["no", "sí", "yes"]))[positions]

    def numeric_step(self):
        p = preprocessing
        return self.one(
            lambda: p.StandardScaler(with_mean=self.flag()),
            lambda: p.MinMaxScaler(clip=self.flag()),
            lambda: self.one(p.MaxAbsScaler(), p.RobustScaler()),
            lambda: p.Normalizer(self.one("l1", "l2", "max")),
            lambda: p.PowerTransformer(),
            lambda: p.QuantileTransformer(n_quantiles=20),
            lambda: p.KBinsDiscretizer(
                4, encode="ordinal", strategy=self.one("uniform", "quantile")
            ),
            lambda: p.PolynomialFeatures(2, include_bias=False, interaction_only=True),
            lambda: p.SplineTransformer(n_knots=3, degree=2),
            lambda: p.FunctionTransformer(self.one(np.arcsinh, np.abs, np.rint, np.cbrt)),
            lambda: decomposition.PCA(2, whiten=self.flag()),
            lambda: feature_selection.SelectKBest(
                feature_selection.f_regression if not self.classes else feature_selection.f_classif,
                k=2,
            ),
            lambda: cluster.KMeans(3, n_init=1),
            lambda: kernel_approximation.Nystroem(gamma=0.01, n_components=5),
            lambda: pipeline.make_union(self.numeric_step(), self.numeric_step()),
        )()

    def numeric_steps(self):
        steps = [self.numeric_step() for _ in range(self.one(0, 1, 1, 2))]
        if self.has_nan:
            strategy = self.one("mean", "median", "most_frequent", "constant")
            steps.insert(0, impute.SimpleImputer(strategy=strategy, add_indicator=self.flag()))
        return pipeline.make_pipeline(*steps) if steps else "passthrough"

    def encoder(self):
        p = preprocessing
        return self.one(
            lambda: p.OneHotEncoder(handle_unknown="ignore", sparse_output=False),
            lambda: p.OneHotEncoder(
                handle_unknown="infrequent_if_exist",
                min_frequency=10,
                drop=self.one(None, "first"),
                sparse_output=False,
            ),
            lambda: p.OrdinalEncoder(
                handle_unknown="use_encoded_value", unknown_value=-1, encoded_missing_value=-2
            ),
            lambda: p.TargetEncoder(),
        )()

    def columns(self):
        text = feature_extraction.text.TfidfVectorizer(ngram_range=(1, self.one(1, 2)))
        branches = [
            ("numbers", self.numeric_steps(), NUMERIC),
            ("categories", self.encoder(), self.one(["city"], ["plan", "city", "floor"])),
        ]
        has_text = self.rng.random() < 0.1
        columns = compose.ColumnTransformer(
            branches + [("text", text, "remark")] * has_text,
            sparse_threshold=0,
            transformer_weights=self.one(None, None, {"categories": 0.5}),
        )
        return columns if has_text or self.flag() else columns.set_output(transform="pandas")

    def simple_model(self):
        trees = {"n_estimators": 4, "max_depth": self.one(3, None)}
        e = ensemble
        if self.classes:
            return self.one(
                linear_model.LogisticRegression(),
                linear_model.RidgeClassifier(),
                naive_bayes.GaussianNB(),
                discriminant_analysis.LinearDiscriminantAnalysis(),
                tree.DecisionTreeClassifier(),
                e.RandomForestClassifier(**trees),
                e.ExtraTreesClassifier(**trees),
                e.GradientBoostingClassifier(**trees),
                e.HistGradientBoostingClassifier(max_iter=4),
                e.AdaBoostClassifier(n_estimators=4),
                svm.SVC(),
                neural_network.MLPClassifier((6,), max_iter=15),
            )
        return self.one(
            linear_model.Ridge(),
            linear_model.Lasso(0.05),
            tree.DecisionTreeRegressor(),
            e.RandomForestRegressor(**trees),
            e.GradientBoostingRegressor(**trees),
            e.HistGradientBoostingRegressor(max_iter=4),
            e.BaggingRegressor(n_estimators=3, max_features=0.8),
            svm.SVR(),
            neural_network.MLPRegressor(hidden_layer_sizes=(6,), max_iter=15),
        )

    def model(self):
        first, second = self.simple_model(), self.simple_model()
        if self.rng.random() < 0.6:
            return first
        members = [("first", first), ("second", second)]
        search = model_selection.GridSearchCV(first, {}, cv=2)
        if not self.classes:
            return self.one(
                ensemble.VotingRegressor(members, weights=[1, 2]),
                ensemble.StackingRegressor(members, cv=2, passthrough=self.flag()),
                compose.TransformedTargetRegressor(first, transformer=preprocessing.RobustScaler()),
                search,
            )
        soft = all(hasattr(member, "predict_proba") for _, member in members)
        return self.one(
            ensemble.VotingClassifier(members, voting="soft" if soft else "hard"),
            ensemble.StackingClassifier(members, cv=2),
            multiclass.OneVsRestClassifier(first),
            multiclass.OneVsOneClassifier(first),
            calibration.CalibratedClassifierCV(first, method=self.one("sigmoid", "isotonic"), cv=2),
            search,
        )


def random_pipeline(seed):
    """A fitted pipeline, the rows that it was fitted on, and others."""
    draw = Draw(seed)
    x, y = draw.table()
    front = draw.columns() if draw.is_frame else draw.numeric_steps()
    model = pipeline.Pipeline([("front", front), ("model", draw.model())])
    model.set_params(**{name: seed for name in model.get_params() if name.endswith("random_state")})
    return model.fit(x[:FITTED], y[:FITTED]), x[:FITTED], x[FITTED:]
