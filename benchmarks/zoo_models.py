"""The models of the zoo benchmark. Images are small where a model allows it."""

from dataclasses import replace

from models.catalogue import (
    FROM_GLUON,
    FROM_GLUON_2,
    HALF_RESNET,
    classifier,
    gluon2_classifier,
    two_sizes,
)
from models.model import Feed, Model, ids, normal

_NO_BASE = {"pretrained_base": False}


def _vision(side: int, names: str) -> list[Model]:
    return [classifier(name, side, source="vision") for name in names.split()]


def _gluon2(side: int, names: str) -> list[Model]:
    return [gluon2_classifier(name, side) for name in names.split()]


def _gluoncv(shape: tuple[int, ...], names: str, **options: object) -> list[Model]:
    inputs = {"data": normal("N", *shape)}
    return [Model(name, inputs, "gluoncv", options) for name in names.split()]


def _detectors(first: tuple[int, int], second: tuple[int, int], names: str) -> list[Model]:
    return [
        Model(
            name,
            {"data": normal(1 if "rcnn" in name else "N", 3, "H", "W")},
            "gluoncv",
            _NO_BASE,
            sizes=two_sizes(first, second),
            detector=True,
        )
        for name in names.split()
    ]


def _segmenters(names: str) -> list[Model]:
    inputs = {"data": normal("N", 3, "H", "W")}
    options = _NO_BASE | {"crop_size": 96}
    sizes = two_sizes((96, 96), (89, 93))
    return [Model(name, inputs, "gluoncv", options, sizes=sizes) for name in names.split()]


_VISION = [
    *FROM_GLUON,
    *_vision(224, "alexnet densenet161 densenet169 densenet201 squeezenet1.0 squeezenet1.1"),
    *_vision(64, "vgg11 vgg13 vgg19 vgg11_bn vgg13_bn vgg16_bn vgg19_bn"),
    *_vision(224, "vgg16"),
    *_vision(96, "resnet18_v1 resnet34_v1 resnet101_v1 resnet152_v1"),
    *_vision(96, "resnet18_v2 resnet34_v2 resnet50_v2 resnet101_v2 resnet152_v2"),
    *_vision(128, "mobilenet0.25 mobilenet0.5 mobilenet0.75 mobilenet1.0"),
    *_vision(128, "mobilenetv2_0.25 mobilenetv2_0.5 mobilenetv2_0.75"),
]

_GLUONCV = [
    *_gluoncv((3, 224, 224), "resnest14 resnest26 googlenet"),
    *_gluoncv((3, 96, 96), "resnet50_v1d resnext50_32x4d se_resnext50_32x4d darknet53"),
    *_gluoncv((3, 128, 128), "mobilenetv3_small mobilenetv3_large"),
    *_gluoncv((3, 299, 299), "xception"),
    *_gluoncv((3, 32, 32), "cifar_resnet20_v2 cifar_wideresnet16_10"),
    *_detectors((300, 300), (277, 331), "ssd_300_vgg16_atrous_voc"),
    *_detectors((256, 256), (277, 331), "ssd_512_resnet50_v1_voc ssd_512_mobilenet1.0_coco"),
    *_detectors((160, 192), (211, 150), "yolo3_darknet53_voc yolo3_mobilenet1.0_coco"),
    *_detectors((128, 160), (147, 122), "faster_rcnn_resnet50_v1b_voc mask_rcnn_resnet18_v1b_coco"),
    *_detectors((128, 160), (192, 128), "faster_rcnn_fpn_resnet50_v1b_coco"),
    *_detectors((128, 160), (192, 128), "mask_rcnn_fpn_resnet18_v1b_coco"),
    *_detectors((128, 160), (192, 96), "center_net_resnet18_v1b_voc center_net_resnet50_v1b_coco"),
    *_segmenters("fcn_resnet50_voc fcn_resnet101_coco psp_resnet50_ade psp_resnet101_voc"),
    *_segmenters("deeplab_resnet50_ade deeplab_resnet101_voc"),
    *_gluoncv((3, 128, 96), "simple_pose_resnet18_v1b mobile_pose_mobilenet1.0", **_NO_BASE),
    *_gluoncv((3, 128, 96), "alpha_pose_resnet101_v1b_coco", **_NO_BASE),
    *_gluoncv((3, 16, 64, 64), "p3d_resnet50_kinetics400", **_NO_BASE),
    *_gluoncv((3, 8, 64, 64), "r2plus1d_resnet18_kinetics400", **_NO_BASE),
    *_gluoncv((3, 8, 64, 64), "i3d_resnet50_v1_kinetics400", **_NO_BASE),
    *_gluoncv((3, 64, 192), "monodepth2_resnet18_kitti_stereo_640x192", **_NO_BASE),
    *_gluoncv((6, 64, 192), "monodepth2_resnet18_posenet_kitti_mono_640x192", **_NO_BASE),
]

_SEQUENCES = [
    Model(
        "bert_12_768_12",
        {
            "words": ids("N", "T", below=30000),
            "segments": ids("N", "T", below=2),
            "lengths": ids("N", low=10, below=24),
        },
        "gluonnlp",
        {"words": 30517, "use_decoder": False, "use_classifier": False},
        sizes=({"N": 1, "T": 32}, {"N": 2, "T": 25}),
    ),
    Model(
        "standard_lstm_lm_200",
        {"words": ids("T", "N", below=10000), "h": normal(2, "N", 200), "c": normal(2, "N", 200)},
        "gluonnlp",
        {"words": 10000, "dropout": 0},
        sizes=({"N": 1, "T": 35}, {"N": 3, "T": 8}),
    ),
    Model(
        "simple_feedforward",
        {"past": Feed(("N", 48), 0, 100)},
        "gluonts",
        {"num_hidden_dimensions": [40, 40], "batch_normalization": False, "mean_scaling": True},
        sizes=({"N": 2}, {"N": 5}),
    ),
    Model(
        "n_beats",
        {"past": Feed(("N", 48), 0, 100), "observed": ids("N", 48, below=2)},
        "gluonts",
        {
            "num_stacks": 2,
            "widths": [64, 128],
            "num_blocks": [2, 2],
            "num_block_layers": [4, 4],
            "expansion_coefficient_lengths": [3, 3],
            "sharing": [True, True],
            "stack_types": ["T", "S"],
            "scale": True,
        },
        sizes=({"N": 2}, {"N": 5}),
    ),
]

_RESNET = gluon2_classifier("resnet18_v1", 64)
_MXNET_2: list[Model] = [
    _RESNET,
    *FROM_GLUON_2,
    *_gluon2(64, "resnet18_v2 resnet50_v1 mobilenet0.5"),
    *_gluon2(32, "vgg11_bn"),
    *_gluon2(67, "alexnet"),
    *_gluon2(224, "squeezenet1.1 densenet121"),
    *_gluon2(299, "inceptionv3"),
    HALF_RESNET,
    replace(
        _RESNET,
        name="mx2-resnet18_v1-float16-widened",
        weights="float16",
        export_options=("--dtype", "float32"),
    ),
]

ZOO = _VISION + _GLUONCV + _SEQUENCES + _MXNET_2
