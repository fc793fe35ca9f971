"""What real MXNet made of a family's cases: by key, a list of outputs or the reason for none.

A file is XZ data: one line of JSON that lists the entries, then the bytes of their arrays.
"""

import io
import json
import lzma
import math
from functools import cache
from pathlib import Path

import numpy as np


def _path(family):
    return Path(__file__).parent / "mxnet" / "recordings" / f"{family}.xz"


@cache
def load_recordings(family):
    if not _path(family).exists():
        return {}
    stream = io.BytesIO(lzma.decompress(_path(family).read_bytes()))

    def read(dtype, shape):
        size = np.dtype(dtype).itemsize * math.prod(shape)
        return np.frombuffer(stream.read(size), dtype).reshape(shape)

    return {
        key: entry if isinstance(entry, str) else [read(*output) for output in entry]
        for key, entry in json.loads(stream.readline()).items()
    }


def save_recordings(family, recordings):
    index, data = {}, []
    for key, entry in recordings.items():
        if isinstance(entry, str):
            index[key] = entry
        else:
            index[key] = [(array.dtype.name, array.shape) for array in entry]
            data += [array.tobytes() for array in entry]
    _path(family).write_bytes(lzma.compress(b"".join([json.dumps(index).encode(), b"\n", *data])))
