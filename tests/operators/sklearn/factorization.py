import numpy as np
from sklearn import decomposition as dc

from operators.estimator_cases import DATA, Case, in_any_dtype

SMALL = {"n_components": 3, "max_iter": 30, "random_state": 0}
PENALTY = {"alpha_W": 0.02, "l1_ratio": 0.3}
ATOMS = np.random.default_rng(1).normal(size=(8, 5))
ATOMS /= np.linalg.norm(ATOMS, axis=1, keepdims=True)


def positive(rng):
    x, y = DATA["counts"](rng)
    return x + 1, y


# The large tolerances stop the solvers before max_iter does.
CASES = [
    Case(dc.NMF(**SMALL), "counts", ("float32", "float64", "int64")),
    Case(dc.NMF(tol=0.05, shuffle=True, **PENALTY, **SMALL), "sparse"),
    Case(dc.NMF(3, max_iter=3, shuffle=True), "counts", refused="set random_state"),
    Case(dc.NMF(solver="mu", beta_loss=1, **PENALTY, **SMALL), "counts"),
    Case(dc.NMF(solver="mu", tol=0, **PENALTY, **SMALL), "counts"),
    *(
        Case(dc.NMF(solver="mu", beta_loss=beta, tol=0.1, **SMALL), data)
        for beta, data in [
            (0, positive),
            (0.5, "counts"),
            (1, "sparse"),
            (2, "counts"),
            (3, "counts"),
        ]
    ),
    *in_any_dtype(dc.MiniBatchNMF(tol=0.02, **SMALL), "counts"),
    Case(dc.MiniBatchNMF(beta_loss=1, tol=0, transform_max_iter=4, **PENALTY, **SMALL), "counts"),
    *in_any_dtype(
        dc.LatentDirichletAllocation(3, max_iter=1, max_doc_update_iter=8, random_state=0), "counts"
    ),
    Case(
        dc.LatentDirichletAllocation(
            3, doc_topic_prior=1e-7, max_iter=1, mean_change_tol=0.1, random_state=0
        ),
        "sparse",
        dtypes=("float64",),
    ),
    *in_any_dtype(dc.SparseCoder(ATOMS, transform_n_nonzero_coefs=3)),
    Case(dc.SparseCoder(ATOMS, transform_n_nonzero_coefs=7), dtypes=("float64",)),
    Case(dc.SparseCoder(ATOMS, transform_algorithm="lars", transform_n_nonzero_coefs=3)),
    # As many atoms as features are nearly dependent: scikit-learn's float32 is then 1e-3 off.
    Case(
        dc.SparseCoder(ATOMS, transform_algorithm="lars", transform_n_nonzero_coefs=5),
        dtypes=("float64",),
    ),
    *(
        Case(dc.SparseCoder(atoms, transform_algorithm="lasso_lars", **options))
        for atoms, options in [
            (ATOMS, {"transform_alpha": 0.05}),
            (ATOMS, {"transform_max_iter": 2, "positive_code": True}),
            (ATOMS[:3] * 2, {"transform_alpha": 0.3, "positive_code": True}),
            (ATOMS[:3], {}),
        ]
    ),
    Case(dc.SparseCoder(ATOMS[[0, 1, 0]], transform_algorithm="lars"), refused="parallel"),
    Case(dc.SparseCoder(ATOMS, split_sign=True)),
    Case(dc.SparseCoder(ATOMS, transform_algorithm="threshold", positive_code=True)),
    Case(dc.SparseCoder(ATOMS, transform_algorithm="lasso_cd"), refused="lasso_lars reaches it"),
    *in_any_dtype(dc.DictionaryLearning(3, max_iter=1, fit_algorithm="cd", random_state=0)),
    Case(
        dc.MiniBatchDictionaryLearning(
            3,
            alpha=0.4,
            max_iter=1,
            fit_algorithm="cd",
            transform_algorithm="threshold",
            random_state=0,
        )
    ),
]
