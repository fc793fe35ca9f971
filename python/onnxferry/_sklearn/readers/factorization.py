"""Estimators that solve for each row's code over fitted components."""

from __future__ import annotations

from numbers import Integral
from typing import Any

import numpy as np

from onnxferry._graph import Agreement
from onnxferry._sklearn.data import Data
from onnxferry._sklearn.readers.scores import form_of
from onnxferry._sklearn.step import Step, reads


def _factorize(step: Step, op: str, steps: int, **attributes: Any) -> Data:
    model = step.estimator
    step.note("as in scikit-learn, a row's result depends a little on the other rows of its batch")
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


@reads("DictionaryLearning", "MiniBatchDictionaryLearning", "SparseCoder")
def sparse_code(step: Step) -> Data:
    model = step.estimator
    atoms = np.asarray(model.dictionary if hasattr(model, "dictionary") else model.components_)
    if model.transform_algorithm == "threshold":
        alpha = model.transform_alpha
        solver = {"shrinkage": getattr(model, "alpha", 1.0) if alpha is None else alpha}
    elif model.transform_algorithm == "omp":
        steps = model.transform_n_nonzero_coefs or min(max(atoms.shape[1] // 10, 1), len(atoms))
        dtype = np.float32 if step.data.dtype == np.float32 else np.float64
        solver = {"gram": atoms @ atoms.T, "steps": steps, "tolerance": float(np.finfo(dtype).eps)}
    else:
        name = model.transform_algorithm
        return step.refuse(f"{name} has no translator; set transform_algorithm to omp or threshold")
    signs = {"positive": model.positive_code, "split_sign": model.split_sign}
    return step.apply(
        "sparse_code", Agreement.SELECTED, components=atoms, **solver, **signs, **form_of(step)
    )
