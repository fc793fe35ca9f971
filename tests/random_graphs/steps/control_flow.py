"""Steps that run another step inside a loop or a branch."""

from operators.cases import Node, Variable
from random_graphs.step import CLASSIC, KINDS, Step, step
from support.control_flow import cond, foreach


class _Enclosing(Step):
    """Its operands are those of the inner step, and then its own."""

    def __init__(self, op, inner, *own):
        attrs = {"body": inner.op, **inner.attrs}
        operands = [*inner.operands, *own]
        super().__init__(op, attrs, operands, inner.rounds, lane=inner.lane, opset=inner.opset)
        self.inner = inner


def _bound(sources):
    return {Variable(f"inner{index}"): source for index, source in enumerate(sources)}


class _Loop(_Enclosing):
    """Runs over two copies of the first operand."""

    def on(self, sources):
        others = _bound(sources)
        variables = list(others)
        first = others.pop(variables[0])
        sequences = {variables[0]: Node("stack", "num_args=2", first, first)}
        return foreach([self.inner.on(variables)], [], sequences, {}, others)[0]


class _Branch(_Enclosing):
    def on(self, sources):
        inputs = _bound(sources)
        *variables, flag = inputs
        result = self.inner.on(variables)
        return cond(Node("_copy", flag), [result], [Node("abs", result)], inputs)[0]


@step(rank=(1, 4), weight=4)
def enclosed(draw, x):
    inner = draw.choice(KINDS[CLASSIC])(draw, x)
    if inner is None or isinstance(inner, _Enclosing):
        return None
    if inner.op.startswith("_slice_assign"):
        return None  # MXNet takes only a body that has a gradient.
    if draw.flag():
        return _Loop("_foreach", inner)
    return _Branch("_cond", inner, draw.indices((1,), 0, 2, "float32"))
