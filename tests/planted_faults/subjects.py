"""The models that faults are planted in. A family is a function that draws one of its models."""

import copy
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd
import scipy.sparse
from sklearn.base import clone

import onnxferry
from operators import estimator_cases, trial
from planted_faults.inputs import arrays_like, tables_like
from planted_faults.networks import NETWORKS, ONE_HOT_PRODUCTS
from random_graphs.chains import Chain
from support.estimators import METHODS
from support.mxnet_files import params_bytes


@dataclass
class Subject:
    name: str
    model: object
    options: dict
    """What both an export and a check need."""
    inputs: Callable
    """From a NumPy generator and the file's own constants, to what the model might be given."""
    takes: Callable
    """Whether the model takes one of those."""
    export_options: dict = field(default_factory=dict)
    spare_sample: object = None
    """For a model that takes no random inputs."""


def _succeeds(function, *arguments, **options):
    try:
        function(*arguments, **options)
    except Exception:  # Estimators reject input with several types of exception.
        return False
    return True


def _saved(name, folder, graph, shapes, opset, numpy=False):
    """`graph` has a symbol, weights and feeds."""
    symbol, params = folder / "subject-symbol.json", folder / "subject-0000.params"
    symbol.write_text(graph.symbol)
    weights = {f"arg:{key}": array for key, array in graph.weights.items()}
    params.write_bytes(params_bytes(weights, numpy=numpy))
    inputs = {key: (shape, graph.feeds[key].dtype.name) for key, shape in shapes.items()}
    return Subject(
        f"{name} {list(shapes.values())}",
        symbol,
        {"params": params, "inputs": inputs},
        partial(arrays_like, graph.feeds, shapes),
        partial(_succeeds, onnxferry.run, symbol, params=params),
        {"opset": opset},
        graph.feeds,
    )


def _operator_case(family, random, folder):
    cases = [case for case in trial.load_cases(family) if not (case.refused or case.invalid)]
    case = random.choice(cases)
    drawn = trial.Trial(case, random.choice(case.dtypes))
    shapes = random.choice([drawn.fixed_shapes(), drawn.symbolic_shapes()])
    opset = max(case.opset, random.choice([13, 17, 17, 21]))
    return _saved(str(drawn), folder, drawn, shapes, opset, case.numpy)


def _random_graph(random, folder):
    chain = Chain(random.randrange(2**31), folder)
    return _saved(str(chain), folder, chain, chain.shapes, chain.opset, chain.numpy)


def _network(name, random, folder):
    network = NETWORKS[name](np.random.default_rng(random.randrange(2**31)))
    return _saved(name, folder, network, network.shapes, 17)


def _estimator(cases, random, folder):
    case = random.choice([case for case in cases if not case.refused])
    dtype = random.choice(case.dtypes)
    x, y, sample, rows = case.draw(dtype)
    estimator = clone(case.estimator)
    seeds = [key for key in estimator.get_params() if key.endswith("random_state")]
    estimator.set_params(**{key: 0 for key in seeds if estimator.get_params()[key] is None})
    estimator.fit(*([x] if y is None else [x, y]))
    methods = case.methods or [method for method in METHODS if hasattr(estimator, method)]

    def takes(table):
        return all(_succeeds(getattr(estimator, m), copy.deepcopy(table)) for m in methods)

    return Subject(
        f"[{dtype}] {' '.join(repr(case.estimator).split())}",
        estimator,
        {"sample": sample, "outputs": case.methods},
        partial(tables_like, _joined(sample, rows)),
        takes,
        {"opset": case.opset},
    )


def _joined(first, second):
    if isinstance(first, pd.DataFrame):
        return pd.concat([first, second], ignore_index=True)
    if scipy.sparse.issparse(first):
        return scipy.sparse.vstack([first, second], format=first.format)
    return first + second if isinstance(first, list) else np.concatenate([first, second])


def _estimator_case(family, random, folder):
    return _estimator(estimator_cases.load_cases(family), random, folder)


FAMILIES = {
    **{
        f"operators/{family}": partial(_operator_case, family)
        for family in trial.FAMILIES
        if family != trial.REPORTED_FAULTS
    },
    **{f"random graphs/{index}": _random_graph for index in range(12)},
    **{f"networks/{name}": partial(_network, name) for name in NETWORKS},
    "networks/one-hot look-ups": partial(_estimator, ONE_HOT_PRODUCTS),
    **{
        f"estimators/{family}": partial(_estimator_case, family)
        for family in estimator_cases.FAMILIES
    },
}
