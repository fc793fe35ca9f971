"""Published symbols. Most come without weights, so a detector's constants are made up here."""

import ast
import json
import re
import shutil

import numpy as np

from support.corpus import corpus_files


def _cell_centres(shape, stride):
    """(x, y) for each cell of a (1, 1, rows, columns, ...) grid, with an axis for anchors."""
    rows, columns = np.indices(shape[2:4])
    return (np.stack([columns, rows], -1)[:, :, None] + 0.5) * stride


def _box_sizes(count, smallest):
    """(width, height) of boxes that grow and cycle through three aspect ratios."""
    sides = smallest * 1.2 ** np.arange(count)
    stretch = np.resize([1, 1.4, 0.7], count)
    return np.stack([sides * stretch, sides / stretch], -1)


def _ssd_anchors(shape, level):
    stride = 8 << int(level)
    halves = np.broadcast_arrays(
        _cell_centres(shape, stride), _box_sizes(shape[4] // 4, 4 * stride)
    )
    return np.concatenate(halves, -1)


def _region_anchors(shape):
    centres, reach = _cell_centres(shape, 16), _box_sizes(shape[4] // 4, 32) / 2
    return np.concatenate([centres - reach, centres + reach], -1)


_CONSTANTS = {
    r"ssdanchorgenerator\d_anchor_(\d)": _ssd_anchors,
    r"rpnanchorgenerator\d_anchor_": _region_anchors,
    r"yolooutputv3\d_anchor_(\d)": lambda shape, level: _box_sizes(shape[2], 96 >> int(level)),
    r"yolooutputv3\d_offset_\d": lambda shape: _cell_centres(shape, 1) - 0.5,
    r"init_mean": lambda shape: np.array([124, 116, 104]),
    r"init_scale": lambda shape: np.array([58, 57, 57]),
    r"normalize_scale": lambda shape: np.full(shape, 20),
}


def write(model, files):
    symbol, params = corpus_files(model.name)
    shutil.copyfile(symbol, files.symbol)
    if params:
        shutil.copyfile(params, files.params)
    given = {name: np.full(shape, 0.25) for name, shape in model.options.get("shapes", {}).items()}
    for node in json.loads(symbol.read_text())["nodes"]:
        for pattern, make in _CONSTANTS.items():
            if node["op"] == "null" and (found := re.search(f"{pattern}$", node["name"])):
                shape = ast.literal_eval(node["attrs"]["__shape__"])
                given[node["name"]] = make(shape, *found.groups()).reshape(shape)
    return given
