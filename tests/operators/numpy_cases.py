"""Cases in NumPy mode, where a tensor may be a scalar or empty."""

from operators.cases import ALL, Case

SERIES = (1, 2)


def numpy_case(op, *arguments, **options):
    return Case(op, *arguments, numpy=True, **options)


def renamed(name, mxnet):
    """The name of an operator that was `_np_<name>` until 2.0."""
    return f"_np_{name}" if mxnet == 1 else f"_npi_{name}"


def first(op, *arguments, **options):
    """A case in MXNet 1.x, with every size symbolic."""
    return numpy_case(op, *arguments, **{"symbolic": ALL} | options)


def second(op, *arguments, **options):
    """The same in MXNet 2.0."""
    return first(op, *arguments, mxnet=2, **options)


def both(op, *arguments, **options):
    """A case in each version, given the operator's name in the first."""
    keeps_name = op == "_np_reshape" or not op.startswith("_np_")
    later = op if keeps_name else renamed(op.removeprefix("_np_"), 2)
    return [first(op, *arguments, **options), second(later, *arguments, **options)]


def flattened(*groups):
    """A list of cases from cases and from any nesting of them."""
    return [
        case
        for group in groups
        for case in ([group] if isinstance(group, Case) else flattened(*group))
    ]
