#include "onnx_emit/builder.h"

#include <utility>

#include "onnx_emit/fingerprint.h"
#include "onnx_emit/graph.h"
#include "onnx_emit/ops.h"

namespace onnxferry {
namespace {

// A larger constant is named after the source node that made it.
constexpr int64_t kMaxUnnamedElements = 64;

}  // namespace

OpsetTooOld::OpsetTooOld(int needed, const std::string& feature)
    : Error(Kind::kUnsupported,
            absl::StrCat(feature, " needs opset ", needed, "; raise --opset, or leave it out")),
      needed_(needed) {}

Builder::Builder(BuilderOptions options)
    : options_(std::move(options)), graph_(std::make_unique<Graph>(*this)) {
  Require(opset() >= kOldestOpset && opset() <= kNewestOpset, "opset ", opset(),
          " is not supported; use one from ", kOldestOpset, " to ", kNewestOpset);
}

Builder::~Builder() = default;

void Builder::RequireOpset(int opset, const std::string& feature) const {
  if (options_.opset < opset) throw OpsetTooOld(opset, feature);
}

Value Builder::Input(const std::string& name, const TensorType& type) {
  Sizes shape;
  for (const Dim& dim : type.dims) {
    const std::string symbol =
        dim.symbol.empty() ? absl::StrCat(name, "_", shape.size()) : dim.symbol;
    shape.push_back(dim.known() ? dim.size : graph_->symbols.Named(symbol, /*open=*/false));
  }
  return Input(name, type.dtype, std::move(shape));
}

Value Builder::Input(const std::string& name, DType dtype, Sizes shape) {
  if (AllKnown(shape)) NumElements(Numbers(shape));
  Node& node = graph_->Add(
      {.kind = Node::Kind::kInput, .name = name, .outputs = {{dtype, std::move(shape)}}});
  const Value input(&node, 0);
  for (int64_t axis = 0; axis < input.rank(); ++axis) {
    graph_->symbols.ReadFrom(input.size(axis), input, axis);
  }
  return input;
}

Value Builder::Constant(const Tensor& tensor) {
  Values& shared = graph_->scopes.front().results[Fingerprint(tensor)];
  if (shared.empty()) {
    shared = {
        Constant(LazyTensor(tensor), tensor.count() <= kMaxUnnamedElements ? "constant" : "")};
  }
  return shared[0];
}

Value Builder::Constant(const LazyTensor& tensor, const std::string& name) {
  Node& node = graph_->Add({.kind = Node::Kind::kConstant,
                            .name = name,
                            .outputs = {{tensor.dtype(), ToSizes(tensor.shape())}},
                            .constant = tensor});
  return {&node, 0};
}

Value Builder::Scalar(DType dtype, double number) {
  return Constant(Tensor::Scalar(number).As(dtype));
}

Value Builder::Vector(const Sizes& sizes) {
  if (AllKnown(sizes)) return Constant(Tensor::Vector(Numbers(sizes)));
  Values parts;
  for (auto next = sizes.begin(); next != sizes.end();) {
    const auto run_end = std::find_if_not(next, sizes.end(), std::mem_fn(&Size::known));
    parts.push_back(run_end == next ? graph_->symbols.Compute(*next) : Vector({next, run_end}));
    next = std::max(run_end, next + 1);
  }
  return Concat(parts, 0);
}

Value Builder::Scalar(const Size& size) {
  return size.known() ? Constant(Tensor::Scalar(size.number())) : Squeeze(Vector({size}), {0});
}

Size Builder::OpenSize(const std::string& name) {
  return graph_->symbols.Named(name, /*open=*/true);
}

Size SizeFrom(Value x) {
  if (const std::optional<Tensor> data = x.data()) return data->Item<int64_t>();
  return x.builder().graph().symbols.OfValue(x);
}

}  // namespace onnxferry
