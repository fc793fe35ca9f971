#include "onnx_emit/schemas/runtime_gaps.h"

#include <algorithm>
#include <span>

namespace onnxferry {
namespace {

using Ops = std::span<const std::string_view>;

// These copy elements of any type. They are all that takes the rarer types.
constexpr std::string_view kMoveData[] = {
    "Cast",     "Concat",  "Flatten",         "Gather",    "GatherElements", "GatherND",
    "Identity", "Reshape", "ScatterElements", "ScatterND", "Shape",          "Size",
    "Slice",    "Split",   "Squeeze",         "Transpose", "Unsqueeze"};

constexpr std::string_view kLackFloat64[] = {"Acos",
                                             "Acosh",
                                             "Asin",
                                             "Asinh",
                                             "Atan",
                                             "Atanh",
                                             "AveragePool",
                                             "Celu",
                                             "Conv",
                                             "ConvTranspose",
                                             "Cos",
                                             "Cosh",
                                             "Det",
                                             "Elu",
                                             "Erf",
                                             "GRU",
                                             "Gelu",
                                             "GlobalAveragePool",
                                             "GlobalLpPool",
                                             "GlobalMaxPool",
                                             "GridSample",
                                             "HardSigmoid",
                                             "HardSwish",
                                             "Hardmax",
                                             "InstanceNormalization",
                                             "LRN",
                                             "LSTM",
                                             "LeakyRelu",
                                             "LpPool",
                                             "MaxRoiPool",
                                             "Mean",
                                             "MeanVarianceNormalization",
                                             "Mish",
                                             "Multinomial",
                                             "NonZero",
                                             "PRelu",
                                             "RNN",
                                             "Resize",
                                             "Selu",
                                             "Sinh",
                                             "Softplus",
                                             "Softsign",
                                             "Tan",
                                             "ThresholdedRelu",
                                             "ai.onnx.ml.Binarizer",
                                             "ai.onnx.ml.Imputer",
                                             "ai.onnx.ml.LinearRegressor",
                                             "ai.onnx.ml.SVMRegressor"};

constexpr std::string_view kLackInt64[] = {"DepthToSpace",
                                           "Gemm",
                                           "PRelu",
                                           "Relu",
                                           "Resize",
                                           "SpaceToDepth",
                                           "ai.onnx.ml.Binarizer",
                                           "ai.onnx.ml.LinearRegressor",
                                           "ai.onnx.ml.SVMRegressor",
                                           "ai.onnx.ml.TreeEnsembleRegressor"};

constexpr std::string_view kLackInt32[] = {"DepthToSpace",
                                           "Gemm",
                                           "PRelu",
                                           "SpaceToDepth",
                                           "Trilu",
                                           "Unique",
                                           "ai.onnx.ml.Binarizer",
                                           "ai.onnx.ml.Imputer",
                                           "ai.onnx.ml.LinearRegressor",
                                           "ai.onnx.ml.OneHotEncoder",
                                           "ai.onnx.ml.SVMRegressor",
                                           "ai.onnx.ml.TreeEnsembleRegressor"};

constexpr std::string_view kLackInt8[] = {"DepthToSpace", "Einsum", "EyeLike", "NonZero",
                                          "SpaceToDepth", "Trilu",  "Where"};
constexpr std::string_view kLackUint8[] = {"Einsum", "EyeLike", "SpaceToDepth", "Trilu", "Unique"};
constexpr std::string_view kLackBool[] = {"DepthToSpace", "EyeLike",      "ReduceMax", "ReduceMin",
                                          "Resize",       "SpaceToDepth", "Unique",    "Where"};
// Of the operators that compute, only these take uint64.
constexpr std::string_view kTakeUint64[] = {
    "Abs", "Add",   "BitShift", "BitwiseAnd", "BitwiseNot", "BitwiseOr",   "BitwiseXor",
    "Div", "Equal", "Expand",   "Greater",    "Less",       "LessOrEqual", "MatMul",
    "Max", "Min",   "Mod",      "Mul",        "Sub",        "Tile"};

}  // namespace

bool RuntimeLacks(std::string_view op, DType dtype) {
  auto among = [&](Ops ops) { return std::ranges::find(ops, op) != ops.end(); };
  switch (dtype) {
    case kFloat64:
      return among(kLackFloat64);
    case kInt64:
      return among(kLackInt64);
    case kInt32:
      return among(kLackInt32);
    case kInt8:
      return among(kLackInt8);
    case kUint8:
      return among(kLackUint8);
    case kBool:
      return among(kLackBool);
    case kBFloat16:
    case kInt16:
    case kUint16:
      return !among(kMoveData);
    case kUint32:
      return !among(kMoveData) && op != "BitShift";
    case kUint64:
      return !among(kMoveData) && !among(kTakeUint64);
    default:
      return false;
  }
}

}  // namespace onnxferry
