"""Translators for three Custom operators of the kind that translation models have.

onnxferry export net-symbol.json --operators examples/operators/attention.py
"""

import numpy as np

from onnxferry import Operator, ops

HIDDEN = -1e8  # Added to an attention score, it makes the weight 0.


def future_mask(length, dtype="float32"):
    return np.triu(np.full((1, length, length), HIDDEN, dtype), 1)


def translate_future_mask(length, dtype="float32"):
    steps = ops.arange(length)
    return (steps[None, None, :] > steps[None, :, None]).astype(dtype) * HIDDEN


def padding_mask(lengths, max_length):
    mask = np.zeros((len(lengths), max_length), lengths.dtype)
    for row, length in zip(mask, lengths, strict=True):
        row[max(int(np.ceil(length)), 0) :] = HIDDEN
    return mask


def translate_padding_mask(lengths, max_length):
    steps = ops.arange(max_length, lengths.dtype)
    return (steps >= lengths[:, None]).astype(lengths.dtype) * HIDDEN


def positions(length, depth, dtype="float32"):
    angles = np.outer(np.arange(length), 10000 ** (-2 * np.arange(depth // 2) / depth))
    return np.hstack([np.sin(angles), np.cos(angles)])[None].astype(dtype)


def translate_positions(length, depth, dtype="float32"):
    periods = 10000 ** (2 * ops.arange(depth // 2, "float64") / depth)
    angles = ops.arange(length, "float64")[None, :, None] / periods
    return ops.concatenate([ops.sin(angles), ops.cos(angles)], -1).astype(dtype)


OPERATORS = [
    Operator("auto_regressive_bias", translate_future_mask, future_mask, "exact"),
    Operator("variable_length_bias", translate_padding_mask, padding_mask, "discrete"),
    Operator("positional_encodings", translate_positions, positions, "rounded"),
]
