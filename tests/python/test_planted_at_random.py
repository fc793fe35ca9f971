"""A quick set of the faults that `python -m planted_faults` plants: one model of each family."""

from collections import Counter

import numpy as np
import onnx
import pytest

import onnxferry
from planted_faults.campaign import CAUGHT, FALSE_ALARM, MISSED, run
from planted_faults.effect import CHANGES, DOES_NOT_LOAD, NO_EFFECT, Witness
from planted_faults.subjects import FAMILIES, Subject
from support.mxnet_files import Node, Variable, save_model


def test_the_check_catches_the_faults_of_one_seed(folder):
    """Any change to a file moves its faults, so this allows for the misses of an unlucky seed."""
    results = [result for family in FAMILIES for result in run(family, 0, folder)]
    counts = Counter(result.outcome for result in results)
    details = "\n".join(
        detail for outcome, _, detail in results if outcome in (MISSED, FALSE_ALARM)
    )
    assert counts[CAUGHT] > 120
    assert counts[FALSE_ALARM] == 0, details
    assert counts[MISSED] <= 0.05 * counts[CAUGHT], details


@pytest.mark.parametrize(
    ("op", "effect"), [("Add", NO_EFFECT), ("Sub", CHANGES), ("And", DOES_NOT_LOAD)]
)
def test_the_effect_of_a_fault_is_told_without_the_check(folder, op, effect):
    symbol = save_model(folder / "net", [Node("_plus_scalar", "scalar=2", Variable("x"))])
    converted = onnxferry.convert(symbol, inputs={"x": (3,)}, check=False)
    inputs = [{"x": np.ones(3, np.float32)}]
    subject = Subject("plus", symbol, {}, lambda *_: inputs, lambda _: True)
    faulty = onnx.load_from_string(converted.onnx)
    faulty.graph.node[0].op_type = op
    assert Witness(subject, converted, None).effect_of(faulty.SerializeToString())[0] == effect
