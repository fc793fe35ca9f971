"""Preprocessing of images."""

from operators.cases import ALL, NUMERIC, Case
from operators.inputs import Random
from operators.tolerances import SUMS, ULPS, UNIT_ULPS

OPENCV = ("uint8", "float32", "float64")
NO_TRANSLATION = "set interp to 0 or 1"
MARGINS = "top=1 bot=2 left=3 right=0"


def pixels(*shape):
    return Random(*shape, low=0, high=255)


def resize(attrs, *shape, op="_image_resize", **options):
    options = {"dtypes": OPENCV, "symbolic": ALL, "within": SUMS} | options
    return Case(op, attrs, pixels(*shape), **options)


def border(attrs, *shape):
    return Case("_cvcopyMakeBorder", attrs, pixels(*shape), dtypes=(*OPENCV, "int32"), symbolic=ALL)


CASES = [
    Case("_image_to_tensor", pixels(4, 5, 3), dtypes=NUMERIC, symbolic=ALL, within=ULPS),
    Case("_image_to_tensor", pixels(2, 4, 5, 1), dtypes="uint8", symbolic=ALL, within=ULPS),
    Case("_image_to_tensor", pixels(4, 5), invalid="rank"),
    Case(
        "_image_normalize",
        "mean=(0.485,0.456,0.406) std=(0.229,0.224,0.225)",
        Random(3, 4, 5, low=1),
        dtypes=NUMERIC,
        symbolic=ALL,
        within=ULPS,
    ),
    Case("_image_normalize", "mean=0.5 std=(2,3,4)", Random(2, 3, 4, 5), within=ULPS),
    Case("_image_normalize", "mean=0.13 std=0.31", Random(2, 1, 4, 5), within=ULPS),
    Case("_image_normalize", "mean=(0,1,2) std=1", Random(2, 4, 5), invalid="channels"),
    Case("_image_crop", "x=1 y=2 width=3 height=2", pixels(4, 5, 3), dtypes=NUMERIC, symbolic=ALL),
    Case("_image_crop", "x=0 y=1 width=5 height=1", pixels(2, 4, 5, 1)),
    Case("_image_crop", "x=3 y=0 width=3 height=2", pixels(4, 5, 3), invalid="sliced axis"),
    # MXNet 1.x does not write the middle line of an odd size.
    *(
        Case(f"_image_flip_{way}", pixels(*shape), dtypes=NUMERIC, symbolic=ALL, mxnet=version)
        for way in ("left_right", "top_bottom")
        for shape, version in (((4, 6, 3), 1), ((5, 7, 1), 2))
    ),
    Case(
        "_image_adjust_lighting",
        "alpha=(0.9,-20,3)",
        pixels(4, 5, 3),
        dtypes=(*OPENCV, "float16", "int32"),
        symbolic=ALL,
        within=UNIT_ULPS.at("float32"),
    ),
    *(
        resize(f"{size} interp={interp}", *shape)
        for interp in (0, 1)
        for size, shape in (
            ("size=(5,4)", (9, 13, 3)),
            ("size=(17,11)", (2, 4, 5, 1)),
            ("size=6 keep_ratio=True", (11, 8, 3)),
            ("size=6 keep_ratio=True", (4, 7, 4)),
            ("size=7", (7, 5, 3)),
            ("size=3", (1, 1, 3)),
        )
    ),
    *(resize("size=(6,4)", 8, 12, channels, dtypes="uint8") for channels in (2, 3, 5)),
    resize("size=(35,49) interp=0", 21, 15, 1, dtypes=("uint8", "int32")),
    resize("size=(5,4)", 4, 5, 3),
    resize(
        "size=(7,4) interp=2", 6, 5, 3, within=SUMS.at("float32"), refused={"uint8": NO_TRANSLATION}
    ),
    *(resize(f"size=4 interp={interp}", 6, 5, 3, refused=NO_TRANSLATION) for interp in (3, 4)),
    resize("w=7 h=4", 6, 5, 3, op="_cvimresize"),
    resize("w=3 h=9 interp=0", 6, 5, 1, op="_cvimresize"),
    *(border(f"{MARGINS} type={kind}", 4, 5, 3) for kind in range(5)),
    *(border(f"top=7 bot=5 left=4 right=6 type={kind}", 3, 1, 2) for kind in range(1, 5)),
    border(f"{MARGINS} value=7.5", 2, 3, 4),
    border(f"{MARGINS} values=(2.5,300,-4,9)", 2, 5, 3),
]
