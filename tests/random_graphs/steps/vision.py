"""Images, regions and boxes."""

import numpy as np

from random_graphs.step import SINGLE, WIDE, Step, step


@step(rank=(3, 3), weight=2)
def image(draw, x):
    height, width, channels = x.shape
    left, top = draw.randrange(width), draw.randrange(height)
    if channels in (1, 3) and draw.flag():
        return Step("_image_to_tensor", {}, [x], rounds=True)
    if height in (1, 3) and x.dtype.kind == "f":
        attrs = {"mean": (0.5, -1, 2)[:height], "std": (0.3, 2, 1)[:height]}
        return Step("_image_normalize", attrs, [x], rounds=True)
    if channels not in (1, 3):
        return None
    attrs = {"x": left, "y": top, "width": width - left, "height": draw.randint(1, height - top)}
    return Step("_image_crop", attrs, [x])


@step(rank=(3, 3), dtypes=("uint8", "float32"), weight=2)
def resize_image(draw, x):
    if x.shape[2] > 4:
        return None
    attrs = {"size": (draw.size(), draw.size()), "interp": draw.randrange(2)}
    return Step("_image_resize", attrs, [x], rounds=True)


@step(rank=(4, 4), dtypes=SINGLE, weight=2)
def warp(draw, x):
    size = (draw.size() + 1, draw.size() + 1)
    if draw.flag():
        grid = draw.fresh((len(x), 2, *size), x.dtype)
        return Step("BilinearSampler", {}, [x, grid], rounds=True, opset=16)
    attrs = {"target_shape": size, "transform_type": "affine", "sampler_type": "bilinear"}
    theta = draw.fresh((len(x), 6), x.dtype) / 2
    return Step("SpatialTransformer", attrs, [x, theta], rounds=True, opset=16)


@step(rank=(4, 4), dtypes=SINGLE, weight=2)
def patches(draw, x):
    attrs = draw.window(x)
    if draw.flag():
        return Step("im2col", attrs, [x])
    axes = zip(x.shape[2:], attrs["kernel"], attrs["stride"], attrs["pad"], strict=True)
    size = [(size + 2 * pad - kernel) // stride + 1 for size, kernel, stride, pad in axes]
    offsets = draw.fresh((len(x), 2 * np.prod(attrs["kernel"]), *size), x.dtype)
    weight = draw.fresh((draw.size(), x.shape[1], *attrs["kernel"]), x.dtype)
    attrs |= {"num_filter": len(weight), "no_bias": True}
    return Step(
        "_contrib_DeformableConvolution", attrs, [x, offsets, weight], rounds=True, opset=16
    )


def _corners(draw, *shape):
    low = draw.numpy.uniform(-1, 4, (*shape, 2))
    return np.concatenate([low, low + draw.numpy.uniform(0.5, 5, low.shape)], -1)


@step(rank=(4, 4), dtypes=WIDE, weight=3)
def regions(draw, x):
    count = draw.size()
    images = draw.indices((count, 1), 0, len(x), x.dtype)
    rois = np.hstack([images, _corners(draw, count)]).astype(x.dtype)
    attrs = {"pooled_size": (draw.size(), draw.size()), "spatial_scale": draw.choice([0.5, 1])}
    if draw.flag():
        return Step("ROIPooling", attrs, [x, rois])
    attrs |= {"sample_ratio": draw.choice([-1, 1, 2]), "aligned": draw.flag()}
    return Step("_contrib_ROIAlign", attrs, [x, rois], rounds=True)


@step(rank=(2, 4), dtypes=WIDE, weight=4)
def boxes(draw, x):
    columns = x.shape[-1]
    if columns == 4 and x.ndim == 3:
        anchors = _corners(draw, 1, x.shape[1]).astype(x.dtype)
        attrs = {"format": draw.choice(["corner", "center"]), "std2": 0.2, "std3": 0.2}
        return Step("_contrib_box_decode", attrs, [x, anchors], rounds=True)
    if columns == 4:
        others = _corners(draw, draw.size()).astype(x.dtype)
        return Step("_contrib_box_iou", {"format": "center"}, [x, others], rounds=True)
    if columns < 5:
        return None
    attrs = {"score_index": 0, "coord_start": 1, "topk": draw.choice([-1, 2])}
    attrs |= {"overlap_thresh": draw.choice([0.1, 0.45]), "in_format": "center"}
    return Step("_contrib_box_nms", attrs | {"out_format": "center"}, [x])
