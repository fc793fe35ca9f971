"""Exports the example model to the current folder, and runs the file in ONNX Runtime."""

from pathlib import Path

import numpy as np
import onnxruntime

import onnxferry

model = Path(__file__).parents[1] / "shapes"
sample = dict(np.load(model / "sample.npz"))

result = onnxferry.export(model, "shapes.onnx", inputs={"data": ("N", 1, "H", "W")}, sample=sample)
print(result.report)

(scores,) = onnxruntime.InferenceSession(result.path).run(None, sample)
np.testing.assert_allclose(scores, np.load(model / "expected.npz")["scores"], atol=1e-5)
labels = (model / "synset.txt").read_text().split()
print("ONNX Runtime agrees with MXNet:", *(labels[best] for best in scores.argmax(1)))
