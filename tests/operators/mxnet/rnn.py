"""The fused recurrent layers."""

import itertools
import math

from operators.cases import FLOATS, HALF_AS_SINGLE, Case, Node
from operators.inputs import Random, Values, Weight
from operators.tolerances import SUMS

GATES = {"rnn_relu": 1, "rnn_tanh": 1, "lstm": 4, "gru": 3}
STEPS, BATCH, FEATURES, HIDDEN = 5, 2, 3, 4


class Rnn:
    """The attributes and the inputs of one layer."""

    def __init__(self, mode, layers=1, directions=1, projection=None):
        self.attrs = (
            f"mode={mode} state_size={HIDDEN} num_layers={layers} bidirectional={directions == 2} "
            f"projection_size={projection} state_outputs=True"
        )
        self.cells = layers * directions
        width, rows = projection or HIDDEN, GATES[mode] * HIDDEN
        self.shapes = []
        for cell in range(self.cells):
            features = FEATURES if cell < directions else directions * width
            self.shapes += [(rows, features), (rows, width)]
            self.shapes += [(projection, HIDDEN)] if projection else []
        self.shapes += [(rows,)] * 2 * self.cells
        count = sum(map(math.prod, self.shapes))
        self.parameters = Weight(count, low=-0.7, high=0.7)
        # MXNet's relu rounds a float64 to float32.
        self.within = SUMS.at("float32") if mode == "rnn_relu" else SUMS
        self.data = Random(STEPS, BATCH, FEATURES, axes="TNF")
        self.widths = [width, HIDDEN] if mode == "lstm" else [width]
        self.states = [Random(self.cells, BATCH, size, axes=".N.") for size in self.widths]

    def case(self, *extra, **options):
        options = {"outputs": 1 + len(self.states), "within": self.within} | options
        return Case("RNN", self.attrs, self.data, self.parameters, *self.states, *extra, **options)

    def on(self, data, states):
        return Node("RNN", self.attrs, data, self.parameters, *states)


def part(x, axis, begin, end):
    return Node("slice_axis", f"axis={axis} begin={begin} end={end}", x)


def joined(parts, axis):
    return Node("Concat", f"dim={axis} num_args={len(parts)}", *parts)


def with_lengths(rnn, lengths=(3, STEPS), **options):
    """Is recorded as each sequence run on its own, and padded with zeros."""
    outputs, runs = [], []
    for i, length in enumerate(lengths):
        data = part(part(rnn.data, 1, i, i + 1), 0, 0, length)
        run = rnn.on(data, [part(state, 1, i, i + 1) for state in rnn.states])
        zeros = Node("zeros_like", part(run, 0, 0, 1))
        outputs.append(joined([run] + [zeros] * (STEPS - length), 0))
        runs.append(run)
    finals = [joined([run[1 + k] for run in runs], 1) for k in range(len(rnn.states))]
    given = Values(lengths, dtype="int32", axes="N")
    derived = [joined(outputs, 1), *finals]
    return rnn.case("use_sequence_length=True", given, derived=derived, **options)


def with_clipping(low, high, extra=""):
    """Is recorded as an LSTM that is unrolled, with its cell clipped before the output gate."""
    rnn = Rnn("lstm")
    ends = list(itertools.accumulate(map(math.prod, rnn.shapes), initial=0))
    wx, wh, bx, bh = (
        Node("Reshape", {"shape": shape}, part(rnn.parameters, 0, begin, end))
        for shape, begin, end in zip(rnn.shapes, ends, ends[1:], strict=False)
    )
    (h, c), outputs = rnn.states, []
    dense = f"num_hidden={4 * HIDDEN} flatten=False"
    for t in range(STEPS):
        from_input = Node("FullyConnected", dense, part(rnn.data, 0, t, t + 1), wx, bx)
        total = Node("elemwise_add", from_input, Node("FullyConnected", dense, h, wh, bh))
        i, f, g, o = (
            Node(op, part(total, 2, k * HIDDEN, (k + 1) * HIDDEN))
            for k, op in enumerate(["sigmoid", "sigmoid", "tanh", "sigmoid"])
        )
        c = Node("elemwise_add", Node("elemwise_mul", f, c), Node("elemwise_mul", i, g))
        c = Node("clip", f"a_min={low} a_max={high}", c)
        h = Node("elemwise_mul", o, Node("tanh", c))
        outputs.append(h)
    clipping = f"lstm_state_clip_min={low} lstm_state_clip_max={high} {extra}"
    return rnn.case(clipping, derived=[joined(outputs, 0), h, c])


def with_zero_states(mode):
    """As symbolic cells save it: the 0 stands for the batch size."""
    rnn = Rnn(mode, layers=2)
    rnn.states = [Node("_zeros", f"shape=(2,0,{size}) dtype=float32") for size in rnn.widths]
    return rnn.case("state_outputs=False p=0.5", outputs=1)


def with_computed_parameters():
    rnn = Rnn("gru", layers=2)
    rnn.parameters = Node("sin", Random(rnn.parameters.shape))
    return rnn.case()


def as_gluon_saves(mode):
    rnn = Rnn(mode, layers=2, directions=2)
    flat = [Node("Reshape", "shape=(-1,)", Weight(shape, low=-1, high=1)) for shape in rnn.shapes]
    rnn.parameters = Node("_rnn_param_concat", f"dim=0 num_args={len(flat)}", *flat)
    return rnn.case()


ALL_FLOATS = {"dtypes": FLOATS, "widened": HALF_AS_SINGLE}
WIDE = {"dtypes": ("float32", "float64")}

CASES = [
    *(Rnn(mode).case(**ALL_FLOATS) for mode in GATES),
    *(Rnn(mode, layers=3, directions=2).case(**WIDE) for mode in GATES),
    with_computed_parameters(),
    Rnn("lstm", projection=3).case(**ALL_FLOATS),
    Rnn("lstm", layers=2, directions=2, projection=3).case(**WIDE),
    *(with_lengths(Rnn(mode, layers=2, directions=2), **WIDE) for mode in GATES),
    with_lengths(Rnn("lstm", projection=2), lengths=(1, 2)),
    with_clipping(-0.25, 0.5),
    with_clipping(0, 0.125, "lstm_state_clip_nan=True"),
    *(with_zero_states(mode) for mode in ("lstm", "gru")),
    *(as_gluon_saves(mode) for mode in ("lstm", "gru")),
    Rnn("gru").case("num_layers=2", invalid="parameter vector"),
    Rnn("gru").case("projection_size=2", invalid="only an LSTM"),
    Case("_rnn_param_concat", "dim=0 num_args=2", Random(6), Weight(4), dtypes=FLOATS),
    Case("_rnn_param_concat", "num_args=2", Random(2, 3), Random(2, 4)),
]
