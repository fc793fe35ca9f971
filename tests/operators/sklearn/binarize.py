"""Cases of `binarize`. Run this file to record them in scikit-learn."""

from pathlib import Path

import numpy as np

RECORDING = Path(__file__).with_suffix(".npz")
DTYPES = ("float16", "float32", "float64", "int8", "uint8", "int32", "int64", "bool")
THRESHOLDS = (
    *(0, 0.1, -2.5, 1, 2**24, 2**53),
    *(np.float16(0.1), np.float32(0.1), np.float64(0.1), np.float64(-0.3)),
    *(np.float16(2048), np.float32(2**24), np.int64(2**24 + 1), np.int8(1)),
)


def values_of(dtype):
    """Each threshold, and its neighbours in this type."""
    if dtype == "bool":
        return np.array([[False, True]])
    if np.dtype(dtype).kind == "f":
        near = np.array(
            [t for t in THRESHOLDS if abs(float(t)) < float(np.finfo(dtype).max)], dtype
        )
        return np.stack(
            [np.nextafter(near, near.min() * 2), near, np.nextafter(near, near.max() * 2)]
        )
    limits = np.iinfo(dtype)
    around = {int(t) + step for t in THRESHOLDS for step in (-1, 0, 1, 2)} | {
        limits.min,
        limits.max,
    }
    return np.array([sorted(v for v in around if limits.min <= v <= limits.max)], dtype)


if __name__ == "__main__":
    from sklearn.preprocessing import binarize

    outputs = {
        dtype: np.stack([binarize(values_of(dtype), threshold=t) for t in THRESHOLDS])
        for dtype in DTYPES
    }
    np.savez_compressed(RECORDING, **outputs)
