"""The heads of SSD and of Faster R-CNN."""

import numpy as np

from operators.cases import Case, Node
from operators.inputs import Indices, Random, Values
from operators.tolerances import SUMS, UNIT_ULPS

PRIOR = "_contrib_MultiBoxPrior"
DETECTION = "_contrib_MultiBoxDetection"

PRIORS = [
    Case(PRIOR, attributes, Random(2, 1, 3, 5, axes="N.HW"), within=UNIT_ULPS)
    for attributes in (
        "",
        "sizes=(0.2,0.7) ratios=(2,1,0.3)",
        "sizes=(0.5,0.9) ratios=(1,3) clip=True steps=(0.3,0.1) offsets=(0,0.25)",
    )
]


def detection(attributes, scores=None, **options):
    anchors = Node(PRIOR, "sizes=(0.5,0.7) ratios=(1,2)", Random(1, 1, 3, 4, axes="..HW"))
    scores = scores or Random(2, 4, 36, low=0, high=1, axes="N.A")
    offsets = Random(2, 144, axes="NB")
    return Case(DETECTION, attributes, scores, offsets, anchors, within=UNIT_ULPS, **options)


# The first two overlap by exactly a half, the next two fully, and the last is inside out.
TIED_ANCHORS = [[0, 0, 1, 1], [0, 0, 1, 0.5], [0, 0.75, 1, 1], [0, 0.75, 1, 1], [1, 1, 0, 0]]

DETECTIONS = [
    detection(""),
    detection("threshold=0.7 nms_threshold=0.3 nms_topk=9"),
    detection("threshold=0.9 nms_topk=30 force_suppress=True"),
    detection("clip=False variances=(0.3,0.2,0.1,0.4) nms_topk=400 background_id=2"),
    detection("threshold=0.6 nms_threshold=0"),
    detection("threshold=0.6 nms_threshold=1.5"),
    detection("threshold=2"),
    detection("threshold=1 nms_topk=20", Indices(2, 4, 36, below=3, axes="N.A")),
    detection("threshold=-5", Indices(2, 3, 36, low=-3, below=1, axes="N.A")),
    detection("", Random(2, 1, 36, axes="N.A")),
    *(
        Case(
            DETECTION,
            f"nms_threshold={threshold}",
            Values([[[0] * 6, [0.5] * 5 + [np.nan]]]),
            Values(np.zeros((1, 24))),
            Values([[*TIED_ANCHORS, [0, 0, 1, 1]]]),
        )
        for threshold in (0.5, 0.50000006, 1)
    ),
]


def proposal(op, attributes, images, anchors=6, scores=None, **options):
    batch = len(images)
    return Case(
        f"_contrib_{op}",
        f"output_score=True {attributes}",
        scores or Random(batch, 2 * anchors, 4, 5, low=0, high=1, axes="N.HW"),
        Random(batch, 4 * anchors, 4, 5, low=-0.6, high=0.6, axes="N.HW"),
        Values(images, axes="N."),
        outputs=2,
        within=SUMS,
        **options,
    )


SMALL = "scales=(1,2.5) ratios=(0.5,1,2) feature_stride=8 rpn_min_size=4"
IMAGES = [[32, 40, 1], [25, 30, 2], [32, 17, 0.5]]

PROPOSALS = [
    *(
        proposal(op, attributes, images)
        for op, images in (("Proposal", IMAGES[1:2]), ("MultiProposal", IMAGES))
        for attributes in (
            f"{SMALL} rpn_post_nms_top_n=10",
            f"{SMALL} rpn_post_nms_top_n=40 rpn_pre_nms_top_n=25 threshold=0.3",
            f"{SMALL} rpn_post_nms_top_n=130 rpn_pre_nms_top_n=-1 iou_loss=True",
        )
    ),
    proposal("Proposal", "rpn_post_nms_top_n=20", [[64, 80, 1]], anchors=12),
    proposal("MultiProposal", "scales=(2,) ratios=(1,) rpn_post_nms_top_n=8", [[64, 80, 1]], 1),
    proposal(
        "MultiProposal",
        f"{SMALL} rpn_post_nms_top_n=30",
        IMAGES,
        scores=Indices(3, 12, 4, 5, below=3, axes="N.HW"),
    ),
    proposal("Proposal", SMALL, IMAGES, invalid="batch size"),
]

CASES = PRIORS + DETECTIONS + PROPOSALS
