"""How far a result may lie from its recording. Shapes and dtypes are always equal.

    EXACT         equal; the two zeros are equal, and so are all NaNs
    ULPS          a few units in the last place of each value
    UNIT_ULPS     the same, but values below 1 count as 1: for functions that cancel near zero,
                  or that runtimes approximate with a bounded absolute error
    SUMS          rounding that adds up, relative to the largest value: products, norms, reductions
    STEP          integers within one quantisation step, floats as SUMS
    step(size)    the same for dequantised floats, whose step is `size`
    DISTRIBUTION  random results: a Kolmogorov-Smirnov test, on 2,000 values or more

Integers and booleans are equal under all but the last three. `ULPS.at("float32")` is for float64
results that MXNet itself computes in float32.
"""

from dataclasses import dataclass, replace

import numpy as np

_FEW_ULPS = {"float16": 2, "float32": 8, "float64": 8}
_SUMMED_ULPS = {"float16": 8, "float32": 64, "float64": 64}
_SHOWN = 8
_FEWEST_DRAWS = 2000
_FALSE_ALARM_RATE = 1e-9


@dataclass(frozen=True)
class Tolerance:
    kind: str
    step: float = 0
    precision: str = "float64"

    def at(self, dtype):
        """This tolerance for a result that passed through `dtype`."""
        if np.dtype(dtype).kind != "f":
            return self
        coarser = min(self.precision, dtype, key=lambda name: np.dtype(name).itemsize)
        return replace(self, precision=coarser)

    def difference(self, actual, expected):
        """Describes how `actual` departs from `expected`, or returns None."""
        if (actual.dtype, actual.shape) != (expected.dtype, expected.shape):
            return f"got {describe(actual)}, expected {describe(expected)}"
        if self.kind == "distribution":
            return _distribution_difference(actual, expected)
        with np.errstate(all="ignore"):
            agrees = (actual == expected) | ((actual != actual) & (expected != expected))
            if agrees.all():
                return None
            if self.kind != "exact" and (expected.dtype.kind == "f" or self.step):
                wide = expected.astype(np.float64)
                error = np.abs(actual.astype(np.float64) - wide)
                agrees |= np.isfinite(wide) & (error <= self._bound(wide, expected.dtype))
        wrong = [tuple(index.tolist()) for index in np.argwhere(~agrees)]
        if not wrong:
            return None
        lines = [f"{len(wrong)} of {expected.size} values differ ({self.kind})"]
        lines += [f"{list(i)}: got {actual[i]!s}, expected {expected[i]!s}" for i in wrong[:_SHOWN]]
        return "\n      ".join(lines)

    def _bound(self, expected, dtype):
        if dtype.kind != "f":
            return 1
        precision = self.at(dtype.name).precision
        limits = np.finfo(precision)
        ulps, scale = _FEW_ULPS[precision], np.abs(expected)
        if self.kind == "unit ulps":
            scale = np.maximum(scale, 1)
        elif self.kind != "ulps":
            ulps, scale = (_SUMMED_ULPS[precision], scale[np.isfinite(scale)].max(initial=0))
        one_step = 0 if self.kind == "integer step" else self.step
        return ulps * float(limits.eps) * scale + float(limits.tiny) + one_step


def describe(array):
    return f"{array.dtype}{list(array.shape)}"


def _distribution_difference(actual, expected):
    if expected.size < _FEWEST_DRAWS:
        return f"{expected.size} values cannot show a distribution; draw {_FEWEST_DRAWS} or more"
    ours, theirs = np.sort(actual, axis=None), np.sort(expected, axis=None)
    points = np.concatenate([ours, theirs])
    ranks = np.searchsorted(ours, points, "right") - np.searchsorted(theirs, points, "right")
    gap = np.abs(ranks).max() / expected.size
    limit = np.sqrt(-np.log(_FALSE_ALARM_RATE / 2) / expected.size)
    return f"the distributions are {gap:.3f} apart, over {limit:.3f}" if gap > limit else None


def step(size):
    return Tolerance("step", step=size)


EXACT = Tolerance("exact")
ULPS = Tolerance("ulps")
UNIT_ULPS = Tolerance("unit ulps")
SUMS = Tolerance("sums")
STEP = Tolerance("integer step", step=1)
DISTRIBUTION = Tolerance("distribution")
