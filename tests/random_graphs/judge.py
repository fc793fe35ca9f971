"""Exports chains, and holds the results against our references or against real MXNet."""

import onnxferry
from operators.recorder import run_in_mxnet
from support.mxnet_files import params_bytes
from support.runtime import load_session, run_session

AGREES = "agrees"
INVALID = "rejected by both"
REFUSED = "refused"
NOT_RUN = "not run by MXNet"
WRONG = "wrong"


def in_mxnet(chains):
    """Maps each chain to its result, or to why MXNet gave none."""
    found = {}
    for major in (1, 2):
        own = [chain for chain in chains if chain.mxnet == major]
        jobs = [(chain.symbol, chain.feeds | chain.weights, chain.numpy) for chain in own]
        for chain, result in zip(own, run_in_mxnet(jobs, major, jobs_per_process=100), strict=True):
            found[chain] = result if isinstance(result, str) else result[0]
    return found


def judge(chain, folder, expected=None):
    """A verdict and its reason. Without MXNet's result, that of our references is expected."""
    symbol, params = folder / "chain-symbol.json", folder / "chain-0000.params"
    symbol.write_text(chain.symbol)
    weights = {f"arg:{name}": x for name, x in chain.weights.items()}
    params.write_bytes(params_bytes(weights, numpy=chain.numpy))
    try:
        (reference,) = onnxferry.run(symbol, chain.feeds, params=params).values()
        written = _export(chain, symbol, params)
    except onnxferry.UnsupportedError as error:
        return REFUSED, str(error)
    except onnxferry.BadInputError as error:
        return (INVALID if expected is None or isinstance(expected, str) else WRONG), str(error)
    except Exception as error:
        return WRONG, f"{type(error).__name__}: {error}"
    if isinstance(expected, str):
        return NOT_RUN, expected
    expected = reference if expected is None else expected
    try:
        (result,) = run_session(load_session(written), chain.feeds)
    except Exception as error:
        return WRONG, f"ONNX Runtime: {error}"
    for way, actual in (("our references", reference), ("ONNX Runtime", result)):
        if difference := chain.difference(actual, expected):
            return WRONG, f"{way}: {difference}"
    return AGREES, ""


def _export(chain, symbol, params):
    written = symbol.with_name("chain.onnx")
    inputs = {name: (shape, chain.feeds[name].dtype.name) for name, shape in chain.shapes.items()}
    onnxferry.export(
        symbol, written, params=params, inputs=inputs, opset=chain.opset, sample=chain.feeds
    )
    return written
