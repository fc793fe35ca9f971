"""Trains the example model, which tells squares, discs and crosses apart. It needs real MXNet:

    scripts/mxnet-env 1 && .venv-mxnet1/bin/python examples/shapes/train.py

It also saves some pictures that training never saw, and MXNet's scores for them.
"""

from pathlib import Path

import mxnet as mx
import numpy as np
from mxnet.gluon import nn

FOLDER = Path(__file__).parent
LABELS = ["square", "disc", "cross"]
SIZE = 24


def draw(rng: np.random.Generator, labels: np.ndarray) -> np.ndarray:
    """One noisy picture for each label."""
    pictures = rng.normal(0, 0.1, (len(labels), 1, SIZE, SIZE))
    for picture, label in zip(pictures, labels, strict=True):
        radius = rng.integers(4, 8)
        centre = rng.integers(radius, SIZE - radius, (2, 1, 1))
        offsets = abs(np.indices((SIZE, SIZE)) - centre)
        square = offsets.max(0) <= radius
        disc = np.hypot(*offsets) <= radius
        cross = square & (offsets.min(0) <= 1)
        picture += (square, disc, cross)[label]
    return pictures.astype(np.float32)


def network() -> nn.HybridSequential:
    net = nn.HybridSequential(prefix="")
    for stage, channels in enumerate((8, 16)):
        net.add(
            nn.Conv2D(channels, 3, padding=1, use_bias=False, prefix=f"conv{stage}_"),
            nn.BatchNorm(prefix=f"norm{stage}_"),
            nn.Activation("relu", prefix=f"relu{stage}_"),
            nn.MaxPool2D(prefix=f"pool{stage}_"),
        )
    net.add(nn.GlobalMaxPool2D(prefix="features_"), nn.Dense(len(LABELS), prefix="logits_"))
    return net


def main() -> None:
    mx.random.seed(0)
    rng = np.random.default_rng(0)
    net = network()
    net.initialize(mx.init.Xavier())
    net.hybridize()
    trainer = mx.gluon.Trainer(net.collect_params(), "adam", {"learning_rate": 0.01})
    loss = mx.gluon.loss.SoftmaxCrossEntropyLoss()
    for _ in range(200):
        labels = rng.integers(len(LABELS), size=32)
        with mx.autograd.record():
            error = loss(net(mx.nd.array(draw(rng, labels))), mx.nd.array(labels))
        error.backward()
        trainer.step(len(labels))

    net.add(nn.HybridLambda(lambda api, x: api.softmax(x, name="scores"), prefix=""))
    net.hybridize()
    pictures = draw(rng, np.arange(len(LABELS)))
    np.savez(FOLDER / "sample.npz", data=pictures)
    np.savez(FOLDER / "expected.npz", scores=net(mx.nd.array(pictures)).asnumpy())
    net.export(str(FOLDER / "shapes"))
    (FOLDER / "synset.txt").write_text("\n".join(LABELS) + "\n")


if __name__ == "__main__":
    main()
