"""The LSTM on uint8 data."""

from operators.cases import Case, Node
from operators.inputs import Random
from operators.quantized_cases import calibrated, floats
from operators.tolerances import SUMS

HIDDEN = 4


def lstm(features, layers=1, directions=1, bounds="", states=True, attrs="", **options):
    widths = [features] + [directions * HIDDEN] * (layers - 1)
    count = sum(directions * 4 * HIDDEN * (width + HIDDEN + 2) for width in widths)
    data = Node("_contrib_quantize_asym", bounds, Random(5, 2, features, axes="TN."))
    return Case(
        "_contrib_quantized_rnn",
        f"mode=lstm quantized=true state_size={HIDDEN} num_layers={layers}",
        f"bidirectional={directions == 2} state_outputs={states} {attrs}",
        data[0],
        floats(count, low=-0.7, high=0.7),
        *(Random(layers * directions, 2, HIDDEN, axes=".N.") for _ in range(2)),
        data[1],
        data[2],
        outputs=3 if states else 1,
        within=SUMS,
        **options,
    )


CASES = [
    lstm(3),
    lstm(3, bounds=calibrated(-0.4, 1.7), states=False),
    lstm(3, directions=2),
    lstm(HIDDEN, layers=3),
    lstm(3, layers=3),
    lstm(6, layers=3, directions=2),
    lstm(12, layers=2, refused="beyond the end"),
    lstm(3, attrs="mode=gru", invalid="only an LSTM"),
]
