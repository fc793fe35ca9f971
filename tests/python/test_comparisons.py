"""The comparisons that the operator and model tests rest on can fail."""

import numpy as np
import pytest

from models.comparison import difference, difference_in_any_order, vacuity
from models.model import Model
from operators.tolerances import DISTRIBUTION, EXACT, STEP, SUMS, ULPS, UNIT_ULPS, step

EPS = float(np.finfo(np.float32).eps)
PLAIN = Model("plain", {})
DETECTOR = Model("detector", {}, detector=True)


def floats(*values):
    return np.array(values, np.float32)


@pytest.mark.parametrize(
    ("within", "expected", "near", "far"),
    [
        (EXACT, floats(0, np.nan, 1), floats(-0.0, np.nan, 1), floats(0, np.nan, 1 + EPS)),
        (ULPS, floats(1), floats(1 + 8 * EPS), floats(1 + 9 * EPS)),
        (ULPS, floats(0, 9), floats(0, 9), floats(EPS, 9)),
        (UNIT_ULPS, floats(0), floats(8 * EPS), floats(9 * EPS)),
        (SUMS, floats(0, 2), floats(128 * EPS, 2), floats(130 * EPS, 2)),
        (SUMS, floats(1, np.inf), floats(1, np.inf), floats(2, np.inf)),
        (SUMS, floats(np.inf), floats(np.inf), floats(3e38)),
        (SUMS, floats(1), floats(1), floats(np.nan)),
        (SUMS, np.int64([2**60]), np.int64([2**60]), np.int64([2**60 + 1])),
        (STEP, np.uint8([0]), np.uint8([1]), np.uint8([255])),
        (STEP, floats(1), floats(1 + EPS), floats(1.5)),
        (step(0.25), floats(1), floats(1.25), floats(1.5)),
        (EXACT, floats(1, 1), floats(1, 1), floats(1)),
        (EXACT, floats(1), floats(1), np.float64([1])),
    ],
)
def test_tolerance_ends_where_it_says(within, expected, near, far):
    assert within.difference(near, expected) is None
    assert within.difference(far, expected)


def test_distributions_are_told_apart():
    first, second = np.random.default_rng(0).normal(size=(2, 4000))
    assert DISTRIBUTION.difference(first, second) is None
    assert DISTRIBUTION.difference(first + 0.3, second)
    assert "draw 2000" in DISTRIBUTION.difference(first[:100], first[:100])


def test_detections_may_swap_only_as_whole_rows():
    ids, scores, boxes = floats([3, 5]), floats([0.5, 0.5]), floats([[0, 1], [7, 9]])
    expected = [ids, scores, boxes]
    swapped = [output[:, ::-1] for output in expected]
    assert difference(DETECTOR, swapped, expected) is None
    assert difference(PLAIN, swapped, expected)
    assert difference(DETECTOR, [ids, scores, boxes[:, ::-1]], expected)


def test_detections_may_not_swap_across_scores():
    expected = [floats([3, 5]), floats([0.9, 0.5])]
    assert difference(DETECTOR, [output[:, ::-1] for output in expected], expected)


def test_outputs_in_any_order_must_still_agree():
    expected = [floats(1, 2), floats(3, 4)]
    assert difference_in_any_order(PLAIN, expected[::-1], expected) is None
    assert difference_in_any_order(PLAIN, [floats(3, 4), floats(2, 1)], expected)


def test_vacuous_outputs_are_named():
    assert vacuity(PLAIN, [floats(1, 2)]) is None
    assert "constant" in vacuity(PLAIN, [floats(1, 1)])
    assert "finite" in vacuity(PLAIN, [floats(1, np.nan)])
    assert "detects nothing" in vacuity(DETECTOR, [floats([0, -1]), floats([0, -1])])
