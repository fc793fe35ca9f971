"""Saves the graph of a Gluon block. Runs in MXNet's interpreter."""

import mxnet as mx


def write_block(block, model, files, call=None):
    """Writes the symbol, and returns the values of the block's constants by name.

    `call` stands in for a block that does not take the model's inputs as they are.
    """
    outputs = (call or block)(*(mx.sym.var(name) for name in model.inputs))
    symbol = mx.sym.Group(_flatten(outputs))
    symbol.save(str(files.symbol))
    used = set(symbol.list_inputs())
    return {
        name: parameter.value.asnumpy()
        for name, parameter in block.collect_params().items()
        if isinstance(parameter, mx.gluon.Constant) and name in used
    }


def _flatten(outputs):
    if isinstance(outputs, mx.sym.Symbol):
        return [outputs]
    parts = outputs.values() if isinstance(outputs, dict) else outputs
    return [symbol for part in parts for symbol in _flatten(part)]
