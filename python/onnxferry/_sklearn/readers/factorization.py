"""Estimators that solve for each row's code over fitted components."""

from __future__ import annotations

from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from onnxferry._graph import Agreement
from onnxferry._sklearn.data import Data
from onnxferry._sklearn.readers.scores import form_of
from onnxferry._sklearn.step import Step, reads


def _factorize(step: Step, op: str, steps: int, **attributes: Any) -> Data:
    model = step.estimator
    step.note("as in scikit-learn, a row's result depends a little on the other rows of its batch")
    step.graph.couples_rows = True
    strength = model.n_features_in_ * model.alpha_W
    return step.apply(
        op,
        Agreement.SELECTED,
        components=model.components_,
        gram=model.components_ @ model.components_.T,
        steps=steps,
        tolerance=model.tol,
        l1=strength * model.l1_ratio,
        l2=strength * (1 - model.l1_ratio),
        **attributes,
    )


def _multiply(step: Step, steps: int, minibatch: bool) -> Data:
    model = step.estimator
    loss = {"beta": model._beta_loss, "sums": model.components_.sum(axis=1)}
    return _factorize(step, "multiplicative_updates", steps, minibatch=minibatch, **loss)


@reads("NMF")
def nonnegative_factors(step: Step) -> Data:
    model = step.estimator
    if model.solver == "mu":
        return _multiply(step, model.max_iter, minibatch=False)
    count = len(model.components_)
    orders = [np.arange(count)]
    if model.shuffle:
        if not isinstance(model.random_state, Integral):
            return step.refuse("it shuffles anew for each call; set random_state to a number")
        random = np.random.RandomState(int(model.random_state))
        orders = [random.permutation(count) for _ in range(model.max_iter)]
    return _factorize(step, "coordinate_descent", model.max_iter, orders=np.array(orders))


@reads("MiniBatchNMF")
def minibatch_factors(step: Step) -> Data:
    return _multiply(step, step.estimator._transform_max_iter, minibatch=True)


@reads("LatentDirichletAllocation")
def topics(step: Step) -> Data:
    model = step.estimator
    return step.apply(
        "topics",
        Agreement.SELECTED,
        components=model.exp_dirichlet_component_,
        steps=model.max_doc_update_iter,
        tolerance=model.mean_change_tol,
        prior=model.doc_topic_prior_,
    )


def _has_parallel_atoms(gram: NDArray[Any]) -> bool:
    bounds = np.outer(gram.diagonal(), gram.diagonal())
    return bool(np.triu(gram**2 > bounds * (1 - 1e-6), 1).any())


@reads("DictionaryLearning", "MiniBatchDictionaryLearning", "SparseCoder")
def sparse_code(step: Step) -> Data:
    model = step.estimator
    algorithm = model.transform_algorithm
    if algorithm == "lasso_cd":
        return step.refuse(
            "lasso_cd stops near the optimum; lasso_lars reaches it, and is exported"
        )
    atoms = np.asarray(model.dictionary if hasattr(model, "dictionary") else model.components_)
    count, width = atoms.shape
    alpha = getattr(model, "alpha", 1.0) if model.transform_alpha is None else model.transform_alpha
    solver: dict[str, Any] = {"alpha": alpha}
    if algorithm != "threshold":
        steps = model.transform_n_nonzero_coefs or min(max(width // 10, 1), count)
        solver = {"gram": atoms @ atoms.T, "steps": steps}
    if algorithm == "omp":
        dtype = np.float32 if step.data.dtype == np.float32 else np.float64
        solver["tolerance"] = float(np.finfo(dtype).eps)
    elif algorithm != "threshold":
        if _has_parallel_atoms(solver["gram"]):
            return step.refuse("two of its atoms are parallel, so rounding decides the code")
        solver["tolerance"] = float(np.finfo(np.float32).eps) * width
    if algorithm == "lasso_lars":
        solver |= {"alpha": alpha, "steps": model.transform_max_iter}
    return step.apply(
        "sparse_code",
        Agreement.SELECTED,
        algorithm=algorithm,
        atoms=atoms,
        positive=model.positive_code,
        split_sign=model.split_sign,
        **solver,
        **form_of(step),
    )
