"""Replays ONNX's own node cases in the evaluator. The two tables hold every case left out."""

import warnings
from fnmatch import fnmatchcase

import numpy as np
import onnx
import pytest
from onnx.backend.test.case.node import collect_testcases

import onnxferry

# A case that uses one of these operators or types must be refused.
ABSENT = {
    "only training needs it": """
        Adagrad Adam Momentum NegativeLogLikelihoodLoss SoftmaxCrossEntropyLoss""",
    "no export needs it; the cases that expand it into simpler operators are replayed": """
        AffineGrid Attention BlackmanWindow CausalConvWithState DequantizePacked FlexAttention
        GeGLU GroupedMatMul HammingWindow HannWindow LinearAttention LogCumSumExp
        MeanVarianceNormalization Pack RMSNormalization RotaryEmbedding SwiGLU Unpack""",
    "no export needs it": """
        DeformConv DFT ImageDecoder MaxUnpool MelWeightMatrix
        RegexFullMatch STFT StringConcat StringNormalizer StringSplit TensorScatter
        TfIdfVectorizer Upsample""",
    "values are tensors, never sequences or optionals": """
        sequence_type optional_type OptionalGetElement OptionalHasElement""",
    "no source framework has this element type": """
        FLOAT8E4M3FN FLOAT8E4M3FNUZ FLOAT8E5M2 FLOAT8E5M2FNUZ FLOAT8E8M0 FLOAT4E2M1
        INT4 UINT4 INT2 UINT2""",
}

# A case whose name fits one of these patterns must fail.
FAILING = {
    "the expected values are NumPy's random numbers": """
        bernoulli* training_dropout training_dropout_mask training_dropout_default*""",
    "the reduction is new in opset 29": "scatter_elements_mean* scatternd_mean*",
    "Scan had a batch axis in opset 8": "scan_sum",
    "the expansion takes log(1 + tiny), which is 0 in the case's own type": """
        logsoftmax_small_log_probability_*_expanded logsoftmax_small_*_expanded_ver18""",
    "the expected values round to 16 bits inside an operator, and we round only its result": """
        attention_*_bf16_expanded attention_4d_causal_fp16_expanded""",
    "ONNX counts what ceil_mode adds as padding; ONNX Runtime does not, and we follow it": """
        averagepool_3d_dilations_large_count_include_pad_is_1_ceil_mode_is_True""",
}

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # Some cases overflow on purpose.
    CASES = {case.name.removeprefix("test_"): case for case in collect_testcases()}


def entries(table):
    return {entry: reason for reason, text in table.items() for entry in text.split()}


def features(case):
    """The names of the operators, kinds of value and element types that a case uses."""
    graph = case.model.graph
    found = {node.op_type for node in graph.node}
    for value in [*graph.input, *graph.output]:
        found.add(value.type.WhichOneof("value"))
        found.add(onnx.TensorProto.DataType.Name(value.type.tensor_type.elem_type))
    return found


REFUSED = [name for name, case in CASES.items() if features(case) & entries(ABSENT).keys()]


def marked(name):
    marks = [
        pytest.mark.xfail(reason=reason, raises=(AssertionError, onnxferry.Error), strict=True)
        for pattern, reason in entries(FAILING).items()
        if fnmatchcase(name, pattern)
    ]
    return pytest.param(name, marks=marks)


def as_array(value):
    if isinstance(value, onnx.TensorProto):
        return onnx.numpy_helper.to_array(value)
    return np.asarray(value)


def assert_agrees(actual, expected, case):
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    if "float" in expected.dtype.name:
        np.testing.assert_allclose(
            actual.astype(np.float64), expected.astype(np.float64), case.rtol, case.atol
        )
    else:
        np.testing.assert_array_equal(actual, expected)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("node_cases")

    def run_case(case, inputs):
        path = folder / f"{case.name}.onnx"
        onnx.save(case.model, path)
        names = [value.name for value in case.model.graph.input]
        return onnxferry.run(path, dict(zip(names, map(as_array, inputs), strict=True)))

    return run_case


@pytest.mark.parametrize("name", [marked(name) for name in sorted(CASES.keys() - REFUSED)])
def test_case_gives_the_expected_outputs(name, run):
    case = CASES[name]
    assert case.data_sets
    for inputs, expected in case.data_sets:
        outputs = run(case, inputs)
        for value, array in zip(case.model.graph.output, expected, strict=True):
            assert_agrees(outputs[value.name], as_array(array), case)


@pytest.mark.parametrize("name", REFUSED)
def test_case_is_refused(name, run):
    case = CASES[name]
    placeholders = [  # Not every input is an array.
        "" if value.type.tensor_type.elem_type == onnx.TensorProto.STRING else 0
        for value in case.model.graph.input
    ]
    with pytest.raises(onnxferry.UnsupportedError):
        run(case, placeholders)


def test_every_entry_leaves_out_a_case():
    assert entries(ABSENT).keys() <= set().union(*map(features, CASES.values()))
    for pattern in entries(FAILING):
        assert any(fnmatchcase(name, pattern) for name in CASES), pattern
