"""What the cases of quantised operators share.

Their integers must be equal: `STEP` would also pass a scale of 127 in place of 127.5.
"""

from operators.cases import Case
from operators.inputs import Random, Values
from operators.tolerances import EXACT, ULPS

EIGHT_BITS = ("int8", "uint8")


def steps(*shape, **options):
    """Integers over the whole range of an 8-bit dtype."""
    return Random(*shape, low=-128, high=255, **options)


def stored_steps(*shape):
    return steps(*shape, dtype="int8", weight=True)


def floats(*shape, low=-1, high=1):
    """A float32 weight, whatever the case's dtype is."""
    return Random(*shape, low=low, high=high, dtype="float32", weight=True)


def span(low, high, *, fed=False):
    """The two ends of the range of a quantised tensor."""
    return [Values([end], dtype="float32", weight=not fed) for end in (low, high)]


def calibrated(low, high):
    return f"min_calib_range={low} max_calib_range={high}"


def quantized_case(op, *arguments, **options):
    """A case whose outputs are integers and their range."""
    defaults = {"dtypes": EIGHT_BITS, "outputs": 3, "within": [EXACT, ULPS, ULPS]}
    return Case(op, *arguments, **defaults | options)
