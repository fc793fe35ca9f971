"""The models of the corpus tests. Images are as small as each model allows."""

from dataclasses import replace

from models.model import Feed, Gluon2Model, Model, QuantizedModel, ids, normal, pixels

TWO_BATCHES = ({"N": 1}, {"N": 3})


def two_sizes(first, second, batch=1):
    """Two image sizes. The export sees neither."""
    return ({"N": 1, "H": first[0], "W": first[1]}, {"N": batch, "H": second[0], "W": second[1]})


def classifier(name, side=224, channels=3, **fields):
    return Model(name, {"data": normal("N", channels, side, side)}, **fields)


def gluon2_classifier(network, side):
    inputs = {"data": normal("N", 3, side, side)}
    return Gluon2Model(f"mx2-{network}", inputs, sizes=TWO_BATCHES, network=network)


_IMAGE = {"data": normal("N", 3, "H", "W")}
_PIXELS = {"data": pixels("N", 3, "H", "W")}
_PHOTO = {"data": pixels("N", "H", "W", 3, dtype="uint8")}
_DIGITS = {"data": Feed(("N", 1, 28, 28), 0, 1)}
_CRNN_STATES = {f"l{layer}_init_{kind}": normal("N", 128) for layer in range(4) for kind in "ch"}

WITH_REAL_WEIGHTS = [
    Model("lffd-head", _PIXELS, sizes=two_sizes((480, 640), (131, 97), batch=2)),
    Model("mobileface-id-v1", {"data": pixels("N", 1, 100, 100)}, sizes=TWO_BATCHES),
    Model("book-lenet", _DIGITS, sizes=TWO_BATCHES),
    Model(
        "crfasrnn-net",
        {"data0": normal("N", 256), "data1": normal("N", 800), "data2": normal("N", 16)},
        sizes=TWO_BATCHES,
    ),
    Model(
        "crnn-digit",
        {"data": Feed(("N", 1, 32, 256), 0, 1), **_CRNN_STATES},
        sizes=TWO_BATCHES,
        stand_ins={"WarpCTC": "softmax"},
    ),
    Model("sagemaker-linreg", {"data": normal("N", 2)}, sizes=TWO_BATCHES),
    Model("sagemaker-mnist-mlp", _DIGITS, sizes=TWO_BATCHES),
    Model("sagemaker-gluon-mlp", {"data": Feed(("N", 784), 0, 1)}, sizes=TWO_BATCHES),
    Model("deepfm-numpy", {"data": ids("N", 34, below=3816)}, sizes=TWO_BATCHES),
    classifier("mx2-tiny", 3, channels=1, sizes=TWO_BATCHES),
]

FROM_GLUON = [
    classifier("resnet50_v1", source="vision"),
    classifier("mobilenetv2_1.0", source="vision"),
    classifier("densenet121", source="vision"),
    classifier("inceptionv3", 299, source="vision"),
]

FROM_GLUON_2 = [gluon2_classifier("mobilenetv2_0.25", 64)]

# A 16-bit model may be 8 units in the last place off, as its operators' sums may.
HALF_RESNET = replace(
    gluon2_classifier("resnet18_v1", 64),
    name="mx2-resnet18_v1-float16",
    inputs={"data": Feed(("N", 3, 64, 64), dtype="float16")},
    weights="float16",
    tolerance=8 * 2**-10,
)

WITH_SEEDED_WEIGHTS = [
    Model(
        "bert-qa",
        {
            "data0": ids("N", 384, below=30522),
            "data1": ids("N", 384, below=2),
            "data2": ids("N", low=100, below=384),
        },
    ),
    Model(
        "blaze-din",
        {
            "ncomm": normal("N", 252),
            "comm": normal(2, 16),
            "indicator": ids("N", below=2),
            "att_comm": normal(2, 1800, 18),
        },
        sizes=({"N": 3},),
        options={"shapes": {f"dice_gamma_{layer}": (1, 1) for layer in range(1, 6)}},
    ),
    classifier("caffenet"),
    Model("fcn8s", _IMAGE, sizes=two_sizes((32, 48), (41, 35))),
    Model("image-transform", _PHOTO, sizes=two_sizes((300, 260), (97, 130), batch=2)),
    classifier("inception-bn"),
    classifier("inceptionv3-ucf101", 299),
    Model("lffd-face-v1", _PIXELS, sizes=two_sizes((160, 192), (131, 150))),
    classifier("lightened-cnn", 128, channels=1),
    Model(
        "mask-rcnn-resnet18",
        {"data": normal(1, 3, "H", "W")},
        sizes=({"H": 211, "W": 150},),
        detector=True,
    ),
    Model(
        "mms-lstm-ptb",
        {"data": ids("N", 60, below=10000)},
        sizes=TWO_BATCHES,
        labels={"softmax_label": normal("N", 60)},
    ),
    classifier("mms-squeezenet11"),
    Model(
        "mobileface-det-yolo",
        {"data": pixels("N", "H", "W", 3)},
        sizes=two_sizes((256, 320), (200, 171), batch=2),
        detector=True,
    ),
    classifier("mxnet-dnnl-model1", 32),
    Model("mxnet-save-000800", {"data": normal("N", 200)}, sizes=TWO_BATCHES),
    Model("resnet18-end-to-end", _PHOTO, sizes=two_sizes((300, 260), (97, 130))),
    classifier("resnet18-v08"),
    classifier("resnext101-v09", 64),
    classifier("se-resnext101", 64),
    classifier("squeezenet12"),
    Model("ssd512-vgg16", _IMAGE, sizes=two_sizes((272, 288), (301, 275)), detector=True),
    Model("ssh-face", _PIXELS, sizes=two_sizes((64, 96), (112, 80))),
    Model("wolfram-lenet", {"Input": _DIGITS["data"]}, sizes=TWO_BATCHES),
    Model("wolfram-pggan", {"Input": normal("N", 512)}),
    Model(
        "xdl-dnn",
        {"indata": normal(4, 20), "indicator": ids("N", below=4)},
        sizes=({"N": 5}, {"N": 2}),
    ),
]

QUANTIZED = [
    QuantizedModel("gluoncv-mobilenet-int8", {"data": normal("N", 3, 64, 64)}),
    QuantizedModel("gluoncv-ssd300-int8", {"data": normal("N", 3, 300, 300)}, detector=True),
]

# What the one message must name.
REFUSED = {
    "bmxnet-mnist": ["QActivation", "QConvolution", "QFullyConnected"],
    "bmxnet-resnet18-v1ops": ["QActivation", "QConvolution_v1"],
    "lightened-moon": ["MoonOutput"],
    "sockeye-parabank": ["auto_regressive_bias", "positional_encodings", "variable_length_bias"],
    "vgg16-qat-custom": ["Custom", "conv1_1_weight_quantizer"],
}
