"""Enlarging, resizing and cropping images."""

from operators.cases import ALL, FLOATS, HALF_AS_SINGLE, NEEDS_FLOAT32, Case
from operators.inputs import Edges, Random, Weight
from operators.tolerances import SUMS, ULPS

RESIZE = "_contrib_BilinearResize2D"
NEAREST = "sample_type=nearest"


def bilinear(scale, **options):
    kernel = 2 * scale - scale % 2
    return Case(
        "UpSampling",
        f"sample_type=bilinear scale={scale} num_filter=3 num_args=2",
        Random(2, 3, 4, 5, axes="N.HW"),
        Weight(3, 1, kernel, kernel),
        within=SUMS,
        **options,
    )


UPSAMPLING = [
    *(
        Case(
            "UpSampling",
            f"{NEAREST} scale={scale} num_args=1",
            Random(2, 3, 4, 5),
            dtypes=FLOATS,
            symbolic=ALL,
        )
        for scale in (1, 2, 3)
    ),
    Case("UpSampling", f"{NEAREST} scale=7 num_args=1", Random(1, 1, 2, 23)),
    Case("UpSampling", f"{NEAREST} scale=2 num_args=1 num_filter=9", Edges((1, 1, 1, -1))),
    Case(
        "UpSampling",
        f"{NEAREST} scale=2 num_args=3",
        Random(2, 1, 6, 12),
        Random(2, 2, 3, 6),
        Random(2, 3, 12, 24),
        dtypes=FLOATS,
    ),
    Case(
        "UpSampling",
        f"{NEAREST} scale=3 num_args=2 multi_input_mode=sum",
        Random(2, 3, 4, 6, axes="N.HW"),
        Random(2, 3, 2, 3, axes="N.YX"),
        dtypes=FLOATS,
        within=ULPS,
    ),
    Case(
        "UpSampling",
        f"{NEAREST} scale=2 num_args=2",
        Random(1, 1, 2, 2),
        Random(1, 1, 3, 3),
        invalid="once it is enlarged",
    ),
    bilinear(2, dtypes=FLOATS, widened=HALF_AS_SINGLE, refused=NEEDS_FLOAT32),
    *(bilinear(scale) for scale in (1, 3, 4)),
]

RESIZING = [
    *(
        Case(
            RESIZE,
            attributes,
            f"align_corners={aligned}",
            Random(2, 3, 5, 8),
            within=SUMS,
            symbolic=ALL,
        )
        for aligned in (True, False)
        for attributes in [
            "height=9 width=11",
            "height=3 width=5",
            "height=1 width=8",
            "height=5 width=8",
            "scale_height=2 scale_width=3",
            "scale_height=1.5 scale_width=0.7 height=2 width=2",
            "mode=odd_scale scale_height=2.5 scale_width=1.5",
            "mode=to_even_down",
            "mode=to_even_up",
            "mode=to_odd_down",
            "mode=to_odd_up",
        ]
    ),
    Case(RESIZE, Random(2, 3, 5, 8), within=SUMS),
    # The product is just under 7, and rounds to 7 in float32.
    Case(
        RESIZE,
        "scale_height=0.7 scale_width=0.7",
        Random(1, 1, 10, 20),
        within=SUMS,
        symbolic=ALL,
    ),
    Case(
        RESIZE,
        "height=4 width=7",
        Random(2, 3, 5, 4),
        dtypes=FLOATS,
        widened=HALF_AS_SINGLE,
        refused=NEEDS_FLOAT32,
        within=SUMS,
    ),
    Case(
        RESIZE,
        "mode=like",
        Random(2, 3, 4, 5),
        Random(1, 1, 7, 6),
        within=SUMS,
        symbolic=ALL,
    ),
]

CROPPING = [
    *(
        Case("Crop", f"num_args=1 {attributes}", Random(2, 3, 6, 7), symbolic=ALL)
        for attributes in [
            "h_w=(3,4)",
            "h_w=(6,7)",
            "h_w=(3,4) offset=(1,3)",
            "h_w=(3,4) center_crop=True offset=(9,9)",
        ]
    ),
    *(
        Case(
            "Crop",
            f"num_args=2 {attributes}",
            Random(2, 3, 8, 7),
            Random(1, 1, 5, 4),
            symbolic=ALL,
        )
        for attributes in ["h_w=(1,1)", "offset=(3,1)", "center_crop=True"]
    ),
    Case(
        "Crop",
        "num_args=1 h_w=(3,3) offset=(2,0)",
        Random(1, 1, 4, 4),
        invalid="offset",
    ),
    Case("Crop", "num_args=1 h_w=(5,3)", Random(1, 1, 4, 4), invalid="under the crop"),
]

CASES = UPSAMPLING + RESIZING + CROPPING
