"""Pooling over regions of interest."""

import numpy as np

from operators.cases import FLOATS, NEEDS_FLOAT32, Case
from operators.inputs import Edges, Random, Values
from operators.mxnet.boxes import NO_HALF
from operators.tolerances import SUMS

ALIGN = "_contrib_ROIAlign"
EVERY_FLOAT = {"dtypes": FLOATS, "refused": NO_HALF}

PROPER = [
    [0, 1.3, 2.1, 9.7, 8.2],
    [1, 0, 0, 15, 13],
    [1, -5.5, -3.2, 4.5, 6.5],
    [0, 9.1, 7.3, 25, 19],
    [1, 3, 5, 3.4, 5.2],
    [0, 40, 40, 50, 50],
]
INVERTED = [[1, 8, 7, 2, 3], [0, -1, -1, -1, -1]]


def images(channels=3):
    return Random(2, channels, 7, 8, axes="N.HW")


def regions(rows=PROPER + INVERTED):
    return Values(rows, axes="R.")


def align(attributes, channels=3, rows=PROPER + INVERTED, **options):
    attributes = f"pooled_size=(2,3) {attributes}"
    return Case(ALIGN, attributes, images(channels), regions(rows), within=SUMS, **options)


ALIGNMENT = [
    align("spatial_scale=0.5", **EVERY_FLOAT),
    align("spatial_scale=0.3 sample_ratio=2"),
    align("spatial_scale=1 sample_ratio=0 aligned=True", rows=PROPER),
    align("spatial_scale=0.5 sample_ratio=3 aligned=True", rows=PROPER),
    align("spatial_scale=0.5 position_sensitive=True", 12),
    align("spatial_scale=0.5 position_sensitive=True sample_ratio=2 aligned=True", 6, PROPER),
    # MXNet skips a region with a negative image, and clears an element of the first region.
    align(
        "spatial_scale=0.5 sample_ratio=2",
        rows=[PROPER[0], [-1] * 5, PROPER[1]],
        defined=lambda outputs: [outputs[0][2]],
    ),
]

ROTATED = [[0, 7, 6, 8, 5, 30], [1, 2, 3, 12, 9, -100], [1, 9, 9, 0.5, 3, 0], [0, 50, 9, 4, 4, 45]]

ROTATION = [
    Case(
        "_contrib_RROIAlign",
        f"pooled_size=(2,3) spatial_scale=0.5 {attributes}",
        images(),
        regions(ROTATED),
        dtypes=FLOATS,
        refused=NO_HALF | NEEDS_FLOAT32,
        within=SUMS,
        opset=16,
    )
    for attributes in ("", "sampling_ratio=2")
]

POOLING = [
    Case("ROIPooling", "pooled_size=(2,3) spatial_scale=0.5", images(), regions(), **EVERY_FLOAT),
    Case("ROIPooling", "pooled_size=(7,7) spatial_scale=0.7", images(1), regions()),
    Case(
        "ROIPooling",
        "pooled_size=(1,2) spatial_scale=1",
        images(),
        regions([[index, 0.5, 1.5, 2.5, 4.5] for index in (-1, -0.5, 1.5, 2)]),
    ),
    Case(
        "ROIPooling",
        "pooled_size=(1,17) spatial_scale=1",
        Edges((1, 1, 1, -1)),
        regions([[0, 0, 0, 16, 0], [0, 0, 0, 33, 0]]),
    ),
]


def sensitive(op, attributes, channels, *offsets, **options):
    attributes = f"spatial_scale=0.5 {attributes}"
    inputs = (images(channels), regions(), *offsets)
    return Case(f"_contrib_{op}", attributes, *inputs, within=SUMS, **options)


def shifts(classes, parts):
    shape = (len(PROPER + INVERTED), 2 * classes, parts, parts)
    return Values(lambda random: np.clip(random.normal(size=shape), -2, 2), axes="R...")


DEFORMABLE = "DeformablePSROIPooling"

POSITION_SENSITIVE = [
    sensitive("PSROIPooling", "output_dim=2 pooled_size=3", 18, **EVERY_FLOAT),
    sensitive("PSROIPooling", "output_dim=3 pooled_size=5 group_size=2", 12),
    sensitive("PSROIPooling", "output_dim=1 pooled_size=2 group_size=3", 9),
    sensitive(DEFORMABLE, "output_dim=2 pooled_size=3 group_size=3 no_trans=True", 18),
    sensitive(
        DEFORMABLE,
        "output_dim=4 pooled_size=2 group_size=2 sample_per_part=3 trans_std=0.1",
        16,
        shifts(2, 2),
        **EVERY_FLOAT,
    ),
    sensitive(
        DEFORMABLE,
        "output_dim=3 pooled_size=5 group_size=1 part_size=3 sample_per_part=2 trans_std=0.3",
        3,
        shifts(1, 3),
    ),
]


def spoilt(channels):
    """Images with a few pixels that are not finite, away from the edges."""

    def draw(random):
        pixels = random.uniform(-2, 2, (2, channels, 7, 8))
        pixels[0, :, 2, 2], pixels[0, 1::2, 2, 3], pixels[1, :, 4, 5] = np.inf, -np.inf, np.nan
        return pixels

    return Values(draw, axes="N.HW")


NOT_FINITE = [
    Case(
        f"_contrib_{op}",
        f"spatial_scale=0.5 {attributes}",
        spoilt(channels),
        regions([[image, 1.3, 1.4, 12.6, 10.7] for image in (0, 1)]),
        within=SUMS,
    )
    for op, attributes, channels in [
        ("ROIAlign", "pooled_size=(2,3) aligned=True", 2),
        ("ROIAlign", "pooled_size=(2,3) position_sensitive=True sample_ratio=2", 12),
        ("PSROIPooling", "output_dim=2 pooled_size=3", 18),
        (DEFORMABLE, "output_dim=2 pooled_size=3 group_size=3 sample_per_part=2 no_trans=1", 18),
    ]
]

CASES = ALIGNMENT + ROTATION + POOLING + POSITION_SENSITIVE + NOT_FINITE
