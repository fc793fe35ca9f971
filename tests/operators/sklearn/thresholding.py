from sklearn.preprocessing import Binarizer

from operators.estimator_cases import FLOATS, Case

CASES = [Case(Binarizer(threshold=0.1), dtypes=(*FLOATS, "int64"), exact=True)]
