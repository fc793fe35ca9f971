"""Decides whether a fault changes a result, with ONNX Runtime and without the check.

It does if, on an input that the model and the right file take, the faulty file fails, or gives
another shape, type, integer or string, or a float that differs by more than √ε of the right value
plus √ε of the output's median magnitude. ε is that of the narrowest float that goes in or out.
Where the right file draws random numbers, a Kolmogorov-Smirnov test at 10⁻⁹ decides.
"""

import threading

import numpy as np
import onnx
import onnxruntime
import scipy.stats

from planted_faults.faults import constants_of, nodes_of

DOES_NOT_LOAD = "does not load"
NEVER_RUNS = "never runs"
NO_EFFECT = "no effect"
CHANGES = "changes a result"

_RANDOM_OPERATORS = ("Random", "Multinomial", "Bernoulli", "Dropout")
_LONGEST_RUN = 2  # In seconds. A fault may make a loop endless.
# It stays set. Each node adds its index, and the streams of small seeds are correlated.
_SEED = 1_234_567_891


def _load(data):
    """Without optimisations, so that each node runs as it is written."""
    onnx.checker.check_model(data)
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    onnxruntime.set_seed(_SEED)
    return onnxruntime.InferenceSession(data, options, providers=["CPUExecutionProvider"])


def _run(session, feeds):
    options = onnxruntime.RunOptions()
    options.log_severity_level = 4
    timer = threading.Timer(_LONGEST_RUN, setattr, (options, "terminate", True))
    timer.start()
    try:
        arrays = {value.name: np.asarray(feeds[value.name]) for value in session.get_inputs()}
        return session.run(None, arrays, options)
    except Exception:  # The runtime's errors have no common base.
        return None
    finally:
        timer.cancel()


def _scalars_in(model):
    found = [
        array.item()
        for node in nodes_of(model.graph)
        for _, array, _ in constants_of(model, node)
        if array.size == 1 and array.dtype.kind == "f" and np.isfinite(array)
    ]
    return np.unique(found)


def _differs(right, faulty, epsilon):
    if right.dtype.kind != "f":
        return not np.array_equal(right, faulty)
    right, faulty = right.astype(np.float64), faulty.astype(np.float64)
    sizes = np.abs(right[np.isfinite(right) & (right != 0)])
    floor = np.sqrt(epsilon) * np.median(sizes) if sizes.size else 0
    return not np.allclose(faulty, right, np.sqrt(epsilon), floor, equal_nan=True)


def _is_drawn_otherwise(right, faulty, epsilon):
    draws = [np.nan_to_num(x.astype(np.float64).reshape(-1)) for x in (right, faulty)]
    return right.size > 1 and scipy.stats.ks_2samp(*draws, method="asymp").pvalue < 1e-9


class Witness:
    """Holds what the right file gives for wide inputs."""

    def __init__(self, subject, converted, rng):
        model = converted.to_proto()
        is_random = any(n.op_type.startswith(_RANDOM_OPERATORS) for n in nodes_of(model.graph))
        self._differs = _is_drawn_otherwise if is_random else _differs
        self._takes = subject.takes
        self._runs = []
        session = _load(converted.onnx)
        for given in subject.inputs(rng, _scalars_in(model)):
            try:
                feeds = converted.feeds(given)
            except (ValueError, TypeError):
                continue
            if (outputs := _run(session, feeds)) is not None:
                self._runs.append((given, feeds, outputs))

    def effect_of(self, faulty):
        """One of the four effects, and for a change the inputs that show it."""
        try:
            session = _load(faulty)
        except Exception:
            return DOES_NOT_LOAD, None
        ran, shown_by = False, None
        for given, feeds, expected in self._runs:
            actual = _run(session, feeds)
            ran |= actual is not None
            if shown_by is None and self._changed(feeds, expected, actual) and self._takes(given):
                shown_by = feeds
            if ran and shown_by is not None:
                return CHANGES, shown_by
        return (NO_EFFECT if ran else NEVER_RUNS), None

    def _changed(self, feeds, expected, actual):
        if actual is None:
            return True
        floats = [x for x in (*map(np.asarray, feeds.values()), *expected) if x.dtype.kind == "f"]
        epsilon = max((float(np.finfo(x.dtype).eps) for x in floats), default=0)
        return any(
            (right.dtype, right.shape) != (faulty.dtype, faulty.shape)
            or self._differs(right, faulty, epsilon)
            for right, faulty in zip(expected, actual, strict=True)
        )
