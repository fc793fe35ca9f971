from onnxferry._graph import Agreement
from onnxferry._sklearn.data import Data
from onnxferry._sklearn.step import Step, reads


@reads("Binarizer")
def binarizer(step: Step) -> Data:
    return step.apply("binarize", Agreement.DISCRETE, threshold=step.estimator.threshold)
