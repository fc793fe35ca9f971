"""Attributes that no sound file has are rejected by `run` as well as by `export`.

These are not operator cases, since recording them could hang or crash MXNet.
"""

import numpy as np
import pytest

import onnxferry
from support.mxnet_files import Node, Variable, save_model

HUGE = 2**63 - 1
IMAGE = (1, 4, 3, 3)
REGIONS = [IMAGE, (1, 5)]
DEFORMABLE = "spatial_scale=1 output_dim=1 pooled_size=2 group_size=2 no_trans=True"

DAMAGED = [
    ("_split_v2", f"sections={HUGE}", [(2, 3)], "outputs are past the limit"),
    ("_split_v2", "indices=()", [(2, 3)], "neither indices nor sections"),
    ("SliceChannel", "num_outputs=0", [(2, 3)], "num_outputs must be"),
    ("diag", f"k={-HUGE - 1}", [(3,)], "k must be from"),
    ("_ravel_multi_index", "shape=()", [(0, 3)], "shape must have at least one size"),
    ("Pad", "mode=edge pad_width=(-1,0,0,0,1,1,1,1)", [IMAGE], "cannot be padded"),
    ("LRN", f"nsize={HUGE}", [IMAGE], "nsize must be from 1 to"),
    ("UpSampling", "scale=2 sample_type=bilinear", [IMAGE, (4, 1, 4, 4)], "num_filter must be"),
    ("_contrib_BilinearResize2D", "mode=like scale_height=2", [IMAGE], "takes a second input"),
    ("_cvcopyMakeBorder", "top=-1 bot=0 left=0 right=0", [(2, 2, 3)], "a margin must be from 0"),
    ("_contrib_interleaved_matmul_selfatt_qk", f"heads={HUGE}", [(2, 2, 0)], "heads must be from"),
    (
        "RNN",
        "mode=gru state_size=2 num_layers=0 state_outputs=True",
        [(1, 1, 2), (0,), (0, 1, 2)],
        "num_layers must be from 1 to",
    ),
    (
        "_contrib_ROIAlign",
        "pooled_size=(7,7) spatial_scale=1 sample_ratio=4000",
        REGIONS,
        "sample_ratio must be from 1 to",
    ),
    (
        "_contrib_DeformablePSROIPooling",
        f"{DEFORMABLE} sample_per_part=60000",
        REGIONS,
        "sample_per_part must be from 1 to",
    ),
]


@pytest.mark.parametrize(("op", "attributes", "shapes", "reason"), DAMAGED)
def test_both_sides_reject(op, attributes, shapes, reason, folder):
    feeds = {f"data{i}": np.ones(shape, np.float32) for i, shape in enumerate(shapes)}
    symbol = save_model(folder / "net", [Node(op, attributes, *map(Variable, feeds))])
    with pytest.raises(onnxferry.BadInputError, match=reason):
        onnxferry.run(symbol, feeds)
    inputs = {name: array.shape for name, array in feeds.items()}
    with pytest.raises(onnxferry.BadInputError, match=reason):
        onnxferry.export(symbol, folder / "net.onnx", inputs=inputs)
