"""Operators that run subgraphs."""

from operators.cases import ALL, NUMERIC, Case, Node, Variable
from operators.inputs import Random, Values, Weight
from operators.tolerances import SUMS
from support.control_flow import cond, foreach, while_loop

x, s, w, i, n, y, z = map(Variable, "xswinyz")


def case(node, **options):
    options = {"outputs": int(node.attrs["num_outputs"]), "within": SUMS} | options
    if node.op.startswith("_npx"):
        options |= {"mxnet": 2}
    return Case(node.op, node.attrs, *node.inputs, subgraphs=node.subgraphs, **options)


def add(a, b):
    return Node("broadcast_add", a, b)


def times(a, b):
    return Node("broadcast_mul", a, b)


def plus_one(a):
    return Node("_plus_scalar", "scalar=1", a)


def is_positive(a):
    return Node("_greater_scalar", "scalar=0", Node("sum", a))


def running_sum(prefix):
    total = add(s, x)
    sequences, states = {x: Random(4, 3)}, {s: Random(3)}
    return foreach([times(total, x)], [total], sequences, states, prefix=prefix)


def recurrent_cell(prefix):
    dense = Node("FullyConnected", "num_hidden=3 no_bias=True", s, w)
    state = Node("tanh", add(dense, times(x, y)))
    sequences = {y: Random(5, 2, 1, axes="TN."), x: Random(5, 2, 3, axes="TN.")}
    return foreach(
        [Node("Reshape", "shape=(-1,)", state), Node("negative", x)],
        [state],
        sequences,
        {s: Random(2, 3, axes="N.")},
        {w: Weight(3, 3)},
        prefix=prefix,
    )


def counted(limit, prefix, most=5, rows=True):
    state = add(times(s, w), i)
    return while_loop(
        Node("broadcast_lesser", i, n),
        [Node("negative", state)] if rows else [],
        [plus_one(i), state],
        {i: Values([0], weight=True), s: Random(2, 3)},
        {n: Values([limit]), w: Weight(1, 3, low=0, high=2)},
        max_iterations=most,
        prefix=prefix,
    )


def written(steps):
    return lambda outputs: [outputs[0][:steps], *outputs[1:]]


def without_steps(prefix):
    """MXNet finds no shape for the rows then. We give zeros, and the states as they were."""
    node = counted(0, prefix)
    counter, state = node.inputs[:2]
    rows = Node("stack", "num_args=5", *[Node("zeros_like", state)] * 5)
    return case(node, symbolic=ALL, derived=[rows, Node("_copy", counter), Node("_copy", state)])


def choice(flag, prefix):
    then, otherwise = [add(x, w), Node("negative", x)], [times(y, x), plus_one(y)]
    inputs = {n: Values([flag], dtype="float32"), x: Random(2, 3), y: Random(2, 3), w: Weight(1, 3)}
    return cond(Node("_copy", n), then, otherwise, inputs, prefix=prefix)


def nested_foreach():
    inner = foreach([times(y, z)], [add(y, z)], {y: x}, {z: s})
    return foreach([inner[0]], [inner[1]], {x: Random(3, 4, 2)}, {s: Random(2)})


def choice_in_while():
    inner = cond(is_positive(y), [add(y, z)], [times(y, z)], {y: i, z: s})
    limit, states = Node("_lesser_scalar", "scalar=9", i), {i: Values([-2]), s: Random(2, 3)}
    return while_loop(
        limit, [Node("negative", inner)], [plus_one(i), inner], states, max_iterations=5
    )


def while_in_choice():
    limit = Node("_lesser_scalar", "scalar=3", i)
    steps = [plus_one(i), times(s, s)]
    loop = while_loop(limit, [], steps, {i: n, s: x}, max_iterations=4)
    inputs = {n: Values([1]), x: Random(2, 3)}
    return cond(is_positive(n), [loop[1]], [plus_one(x)], inputs)


def state_that_is_not_taken():
    """MXNet looks for the shape of such a state in the next input, so there has to be one."""
    inputs = {x: Random(4, 3)}, {s: Random(3)}, {w: Weight(3)}
    node = foreach([add(x, w)], [times(x, s), add(x, s)], *inputs, prefix="_npx")
    node.attrs["in_state_index"] = "[1]"
    return node


def states_out_of_order():
    states = {s: Random(3), z: Random(3)}
    node = foreach([], [add(x, s), times(z, s)], {x: Random(4, 3)}, states, prefix="_npx")
    node.attrs["in_state_index"] = "[1, 0]"
    return node


def over_a_vector(prefix):
    return foreach([plus_one(x)], [add(x, s)], {x: Random(4)}, {s: Random(1)}, prefix=prefix)


def growing_state():
    steps = [plus_one(i), Node("Concat", "dim=0 num_args=2", s, s)]
    limit, states = Node("_lesser_scalar", "scalar=2", i), {i: Values([0]), s: Random(2, 3)}
    return while_loop(limit, [], steps, states, max_iterations=3)


def cached():
    def layer(data, weight):
        return Node("relu", Node("FullyConnected", "num_hidden=3 no_bias=True", data, weight))

    inputs = Random(2, 4), Weight(3, 4)
    body = [layer(x, w)]
    return Case("_CachedOp", *inputs, subgraphs=[body], derived=layer(*inputs), within=SUMS)


CASES = [
    *(
        each
        for prefix in ("", "_npx")
        for each in (
            case(running_sum(prefix), dtypes=NUMERIC, symbolic=ALL),
            case(recurrent_cell(prefix)),
            case(over_a_vector(prefix), numpy=bool(prefix)),
            case(counted(3, prefix), dtypes=NUMERIC, symbolic=ALL, defined=written(3)),
            case(counted(9, prefix), symbolic=ALL),
            without_steps(prefix),
            case(counted(2, prefix, most=100_000, rows=False)),
            case(counted(0, prefix, rows=False)),
            case(choice(1, prefix), dtypes=NUMERIC, symbolic=ALL),
            *(case(choice(flag, prefix)) for flag in (0, -0.5, float("nan"))),
        )
    ),
    case(foreach([plus_one(x)], [], {x: Random(4, 3)}, {}), symbolic=ALL),
    case(foreach([], [add(x, s)], {x: Random(4, 3)}, {s: Random(3)}), symbolic=ALL),
    case(state_that_is_not_taken()),
    case(states_out_of_order()),
    case(growing_state(), refused="changes its shape"),
    case(nested_foreach(), symbolic=ALL),
    case(choice_in_while(), symbolic=ALL),
    case(while_in_choice(), symbolic=ALL),
    cached(),
]
