"""Decoding, matching and suppressing boxes."""

import numpy as np

from operators.cases import ALL, FLOATS, Case
from operators.inputs import Indices, Random, Values
from operators.tolerances import SUMS, ULPS

NMS = "_contrib_box_nms"
WIDE = ("float32", "float64")
NO_HALF = {"float16": "rounds every step"}


def corners(random, *shape):
    low = random.uniform(-1, 4, (*shape, 2))
    return np.concatenate([low, low + random.uniform(1, 5, (*shape, 2))], -1)


def boxes(*shape, **options):
    return Values(lambda random: corners(random, *shape), **options)


def detections(*shape, **options):
    """Rows of (class, score, box, extra) on a grid, so that scores and overlaps tie."""

    def generate(random):
        ids = random.randint(-1, 3, (*shape, 1))
        scores = random.randint(-1, 6, (*shape, 1)) / 4
        return np.concatenate([ids, scores, corners(random, *shape).round(), scores + ids], -1)

    return Values(generate, **options)


ODD_ROWS = Values(
    [
        [0, 9, 0, 0, 2, 2],
        [0, 8, 0, 0, 2, 1],  # An overlap of exactly a half.
        [0, 7, 2, 2, 0, 0],  # Inside out.
        [0, 7, 2, 0, 0, 2],
        [0, 6, 1, 1, 1, 1],
        [0, 6, 1, 1, 1, 1],
        [0.9, 5, 0, 0, 2, 2],  # Class 0.
        [0, np.nan, 0, 0, 2, 2],
        [0, np.inf, 5, 5, 6, 6],
        [0, -np.inf, 7, 7, 8, 8],
        [0, 4, np.nan, 0, 2, 2],
        [0, 3, 0, 0, np.inf, 2],
        [0, 2, 0, 0, np.inf, 2],
    ]
)

SUPPRESSION = [
    Case(NMS, "id_index=0", detections(2, 30, axes="NB."), dtypes=FLOATS, refused=NO_HALF),
    Case(NMS, "overlap_thresh=0.45 id_index=0 score_index=1 coord_start=2", detections(2, 4)),
    Case(NMS, "id_index=0 topk=9 overlap_thresh=0.2", detections(3, 30, axes="NB."), dtypes=WIDE),
    *(
        Case(NMS, attributes, detections(2, 30))
        for attributes in (
            "overlap_thresh=0.25",
            "overlap_thresh=0 id_index=0 background_id=1",
            "overlap_thresh=-0.5 id_index=0",
            "overlap_thresh=1.5 topk=100",
            "id_index=0 force_suppress=True valid_thresh=0.5 overlap_thresh=0.3",
            "id_index=0 valid_thresh=7",
            "valid_thresh=-1 score_index=6 id_index=1",
            "topk=0 out_format=center",
            "topk=1",
            "out_format=center",
            "in_format=center id_index=0 overlap_thresh=0.2",
            "in_format=center out_format=center topk=12",
            "coord_start=3 score_index=0 out_format=center",
        )
    ),
    Case(NMS, "id_index=0 overlap_thresh=0.2", detections(2, 3, 12)),
    Case(NMS, "coord_start=0 score_index=4 overlap_thresh=0.1", Random(2, 40, 5)),
    Case(NMS, "id_index=0 valid_thresh=-1e30", ODD_ROWS, dtypes=WIDE),
    Case(NMS, "overlap_thresh=0.49999997", ODD_ROWS),
    Case(NMS, "overlap_thresh=1", ODD_ROWS),
    Case(NMS, "score_index=3", detections(4), invalid="different columns"),
    Case(NMS, Random(4, 5), invalid="row"),
]

IOU = [
    Case("_contrib_box_iou", boxes(5), boxes(3), dtypes=FLOATS, refused=NO_HALF, within=ULPS),
    Case("_contrib_box_iou", boxes(2, 3), boxes(5, 6), symbolic=None, within=ULPS),
    *(
        Case("_contrib_box_iou", f"format={format}", first, second, within=ULPS)
        for format in ("corner", "center")
        for first, second in (
            (Random(12, 4), Random(9, 4)),
            (Values(np.array(ODD_ROWS.values)[:, 2:]), Values(np.array(ODD_ROWS.values)[:, 2:])),
        )
    ),
]

CODING = [
    *(
        Case(
            "_contrib_box_decode",
            attributes,
            Random(2, 5, 4, axes="NB."),
            boxes(1, 5, axes=".B."),
            dtypes=FLOATS,
            within=SUMS,
        )
        for attributes in ("", "format=corner clip=0.3 std0=0.1 std1=0.2 std2=0.3 std3=0.4")
    ),
    Case(
        "_contrib_box_encode",
        Indices(2, 6, low=-1, below=2),
        Indices(2, 6, below=3),
        boxes(2, 6, axes="N.."),
        boxes(2, 3, axes="NM."),
        Random(4, weight=True),
        Random(4, low=0.5, weight=True),
        dtypes=FLOATS,
        outputs=2,
        within=SUMS,
    ),
]

MATCHING = [
    Case("_contrib_bipartite_matching", attributes, scores, outputs=2, **options)
    for attributes, scores, options in (
        ("threshold=0.5", Random(2, 4, 5), {"dtypes": FLOATS, "symbolic": ALL}),
        ("threshold=1", Indices(2, 3, 6, 4, below=4), {}),
        ("threshold=2 is_ascend=True", Indices(5, 6, below=4), {}),
        ("threshold=-9 topk=2", Random(2, 5, 6), {"symbolic": ALL}),
        ("threshold=9", Random(3, 2), {}),
    )
]

CASES = SUPPRESSION + IOU + CODING + MATCHING
