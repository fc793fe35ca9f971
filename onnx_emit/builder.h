#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/onnx_model.h"
#include "onnx_emit/value.h"

namespace onnxferry {

inline constexpr int kOldestOpset = 13;
inline constexpr int kDefaultOpset = 17;
inline constexpr int kNewestOpset = 28;  // The newest that ONNX Runtime loads.

// Computes one node, for folding constants.
using NodeEvaluator = std::function<Tensors(const OnnxNode&, std::span<const Tensor>, Opsets)>;

struct BuilderOptions {
  int opset = kDefaultOpset;
  bool use_ml_domain = true;
  NodeEvaluator evaluate;
};

// Thrown where a node needs a newer opset, so that the export can start again with that one.
class OpsetTooOld : public Error {
 public:
  OpsetTooOld(int needed, const std::string& feature);
  int needed() const { return needed_; }

 private:
  int needed_;
};

struct Graph;

// Owns the graph being built. Most code never names it: the functions in ops.h find it through
// their operands.
class Builder {
 public:
  explicit Builder(BuilderOptions options);
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;
  ~Builder();

  const BuilderOptions& options() const { return options_; }
  int opset() const { return options_.opset; }
  void RequireOpset(int opset, const std::string& feature) const;

  // Each named Dim is one symbol throughout the model.
  Value Input(const std::string& name, const TensorType& type);
  Value Input(const std::string& name, DType dtype, Sizes shape);

  Value Constant(const Tensor& tensor);
  Value Constant(const LazyTensor& tensor, const std::string& name = "");
  // Converts as Tensor::As does.
  Value Scalar(DType dtype, double number);
  // An int64 vector, and an int64 scalar. They are constants where the sizes are known.
  Value Vector(const Sizes& sizes);
  Value Scalar(const Size& size);

  // A size that the source leaves for its consumers to decide, through RequireEqual. `name`
  // identifies it from one translation to the next.
  Size OpenSize(const std::string& name);

  Graph& graph() const { return *graph_; }

 private:
  BuilderOptions options_;
  std::unique_ptr<Graph> graph_;
};

// Adds an ONNX node, for the operators that ops.h does not wrap. Operators of ai.onnx.ml are
// spelled "ai.onnx.ml.Binarizer". This types the result from ONNX's schema, folds constants, reuses
// an equal node, and widens an element type that ONNX or ONNX Runtime lacks for the operator. Where
// no wider type is exact, it refuses.
//
// Pass `shape` where ONNX cannot infer it, or would forget that two symbolic sizes are the same.
Value Emit(std::string_view op, const Values& inputs, OnnxAttributes attributes = {},
           std::optional<Sizes> shape = std::nullopt);
// As Emit, for several outputs. `shapes` is empty, or has one shape for each.
Values EmitMany(std::string_view op, const Values& inputs, int outputs,
                OnnxAttributes attributes = {}, const std::vector<Sizes>& shapes = {});

// Whether `op` runs on `dtype` as it is, in ONNX at this opset and in ONNX Runtime.
bool Runs(const Builder& builder, std::string_view op, DType dtype);

// The size that a one-element integer value holds.
Size SizeFrom(Value x);

}  // namespace onnxferry
