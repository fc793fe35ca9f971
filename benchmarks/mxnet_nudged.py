"""Runs a built model in real MXNet, with each input float moved to the next: FOLDER SAMPLE OUT."""

import sys
from pathlib import Path

import numpy as np

from models.execution import bind, load_symbol, load_weights
from models.model import Files

folder, index, out = sys.argv[1:]
files = Files(Path(folder))
sample, _ = files.load(int(index))
nudged = {name: np.nextafter(array, np.float32(np.inf)) for name, array in sample.items()}
executor = bind(load_symbol(files.symbol, {}), load_weights(files.params), nudged, {})
np.savez(out, *(output.asnumpy() for output in executor.forward(is_train=False)))
