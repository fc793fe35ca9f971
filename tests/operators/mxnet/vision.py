"""Warping images, and taking them apart into patches."""

import numpy as np

from operators.cases import FLOATS, NEEDS_FLOAT32, Case
from operators.inputs import Edges, Random, Values, Weight
from operators.mxnet.boxes import NO_HALF
from operators.tolerances import SUMS

SAMPLED = {"dtypes": FLOATS, "refused": NO_HALF | NEEDS_FLOAT32, "within": SUMS, "opset": 16}
SUMMED = {"dtypes": FLOATS, "within": SUMS}
AFFINE = "transform_type=affine target_shape=(3,5)"


def images(channels=4):
    return Random(2, channels, 6, 7, axes="N.HW")


WARPING = [
    Case(
        "BilinearSampler", images(), Random(2, 2, 3, 5, low=-1.5, high=1.5, axes="N.YX"), **SAMPLED
    ),
    Case("BilinearSampler", Random(2, 3, 1, 4), Random(2, 2, 3, 5), **SAMPLED),
    Case("GridGenerator", AFFINE, Random(3, 6), **SUMMED),
    Case("GridGenerator", "transform_type=warp target_shape=(9,9)", images(2), **SUMMED),
    Case("SpatialTransformer", AFFINE, "sampler_type=bilinear", images(), Random(2, 6), **SAMPLED),
]


def deformable(op, attributes, weight, size, groups=1, bias=True, **options):
    taps = groups * weight[2] * weight[3]

    def offsets(random):
        """Half of them are multiples of a half, and so may land on the image's border."""
        free = random.uniform(-2, 2, (2, 2 * taps, *size))
        return np.where(random.rand(*free.shape) < 0.5, free, (2 * free).round() / 2)

    inputs = [images(), Values(offsets, axes="N.YX")]
    inputs += [Random(2, taps, *size, axes="N.YX")] if "modulated" in op.lower() else []
    inputs += [Weight(weight), Weight(weight[0])] if bias else [Weight(weight)]
    sizes = {"kernel": str(weight[2:]), "num_filter": str(weight[0]), "no_bias": str(not bias)}
    attributes += f" num_deformable_group={groups}"
    return Case(op, sizes, attributes, *inputs, **SAMPLED, **options)


DEFORMED = [
    case
    for op, options in (
        ("_contrib_DeformableConvolution", {}),
        ("_contrib_ModulatedDeformableConvolution", {}),
        ("_npx_deformable_convolution", {"mxnet": 2}),
        ("_npx_modulated_deformable_convolution", {"mxnet": 2}),
    )
    for case in (
        deformable(op, "pad=(1,1)", (3, 4, 3, 3), (6, 7), **options),
        deformable(
            op,
            "stride=(2,1) dilate=(1,2) pad=(0,1) num_group=2",
            (6, 2, 2, 3),
            (3, 5),
            groups=2,
            bias=False,
            **options,
        ),
    )
]

SPREAD = "kernel=(2,3) stride=(2,1) dilate=(1,2) pad=(0,1)"

PATCHES = [
    Case("im2col", SPREAD, images(2), dtypes=FLOATS),
    Case("im2col", "kernel=(1,3) pad=(0,2) stride=(1,2)", Edges((1, 1, 1, -1))),
    Case("col2im", SPREAD, "output_size=(7,7)", Random(2, 12, 15), **SUMMED),
    Case("col2im", "kernel=(2,1) stride=(3,2) output_size=(8,4)", Random(2, 4, 6)),
    *(
        Case("Correlation", attributes, images(3), images(3), **SUMMED)
        for attributes in (
            "",
            "kernel_size=3 max_displacement=3 stride1=2 stride2=2 pad_size=3",
            "max_displacement=2 pad_size=1 stride1=3 is_multiply=False",
        )
    ),
]

CASES = WARPING + DEFORMED + PATCHES
