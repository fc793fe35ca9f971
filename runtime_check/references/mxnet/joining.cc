// Operators that make a larger tensor out of their inputs.

#include "frontend/mxnet/attrs/joining.h"

#include "runtime_check/kernels/indexing.h"
#include "runtime_check/kernels/movement.h"
#include "runtime_check/reference.h"
#include "runtime_check/references/mxnet/common/axis.h"

namespace onnxferry::mxnet {
namespace {

Tensor Concat(std::span<const Tensor> inputs, const ConcatAttrs& attrs) {
  Require(!inputs.empty(), "there is nothing to join");
  if (attrs.dim) return kernels::Concat(inputs, CheckedAxis(*attrs.dim, inputs[0].rank()));
  Tensors flat;
  for (const Tensor& x : inputs) flat.push_back(x.Reshaped({x.count()}));
  return kernels::Concat(flat, 0);
}

Tensor Stack(std::span<const Tensor> inputs, const StackAttrs& attrs) {
  Require(!inputs.empty(), "there is nothing to stack");
  return kernels::Stack(inputs, CheckedAxis(attrs.axis, inputs[0].rank() + 1));
}

Tensor Tile(const Tensor& x, const TileAttrs& attrs) {
  Shape shape = x.shape();
  Ints repeats = attrs.reps;
  while (shape.size() < repeats.size()) shape.insert(shape.begin(), 1);
  while (repeats.size() < shape.size()) repeats.insert(repeats.begin(), 1);
  return kernels::Tile(x.Reshaped(shape), repeats);
}

Tensor Repeat(const Tensor& input, const RepeatAttrs& attrs) {
  const Tensor x = attrs.axis ? input : input.Reshaped({input.count()});
  const int64_t axis = CheckedAxis(attrs.axis.value_or(0), x.rank());
  Tensor sources = kernels::Iota(NumElements(Shape{x.size(axis), attrs.repeats}));
  for (int64_t& source : sources.mutable_values<int64_t>()) source /= attrs.repeats;
  return kernels::Gather(x, sources, axis);
}

Tensor Pad(const Tensor& x, const PadAttrs& attrs) {
  Ints widths[2];
  for (size_t i = 0; i < attrs.pad_width.size(); ++i) widths[i % 2].push_back(attrs.pad_width[i]);
  const kernels::PadMode mode = attrs.mode == PadAttrs::Mode::kEdge ? kernels::PadMode::kEdge
                                : attrs.mode == PadAttrs::Mode::kReflect
                                    ? kernels::PadMode::kReflect
                                    : kernels::PadMode::kConstant;
  return kernels::Pad(x, widths[0], widths[1], mode,
                      Tensor::Full(x.dtype(), {}, attrs.constant_value));
}

using enum Agreement;
constexpr Reference kJoining[] = {
    {"Concat", Bind<Concat>, kExact}, {"stack", Bind<Stack>, kExact}, {"tile", Bind<Tile>, kExact},
    {"repeat", Bind<Repeat>, kExact}, {"Pad", Bind<Pad>, kExact},
};

}  // namespace

std::span<const Reference> JoiningReferences() { return kJoining; }

}  // namespace onnxferry::mxnet
