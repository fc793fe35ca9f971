"""Models whose files `quantized_builder` has written already."""


def write(_model, _files):
    return {}
