// Operators that make a larger tensor out of their inputs.

#include "runtime_check/references/mxnet/common/joining.h"

#include <algorithm>

#include "runtime_check/kernels/movement.h"
#include "runtime_check/reference.h"
#include "runtime_check/references/mxnet/common/axis.h"

namespace onnxferry::mxnet {
namespace {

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

Tensor Pad(const Tensor& x, const PadAttrs& attrs) {
  Ints widths[2], crops[2];
  for (size_t i = 0; int64_t width : attrs.pad_width) {
    widths[i % 2].push_back(std::max<int64_t>(width, 0));
    crops[i++ % 2].push_back(std::min<int64_t>(width, 0));
  }
  const kernels::PadMode mode = attrs.mode == PadAttrs::Mode::kEdge ? kernels::PadMode::kEdge
                                : attrs.mode == PadAttrs::Mode::kReflect
                                    ? kernels::PadMode::kReflect
                                    : kernels::PadMode::kConstant;
  const Tensor fill = Tensor::Full(x.dtype(), {}, attrs.constant_value);
  return kernels::Pad(kernels::Pad(x, widths[0], widths[1], mode, fill), crops[0], crops[1], mode);
}

using enum Agreement;
constexpr Reference kJoining[] = {
    {"Concat", Bind<Join>, kExact},      {"stack", Bind<Stack>, kExact},
    {"_npi_stack", Bind<Stack>, kExact}, {"tile", Bind<Tile>, kExact},
    {"repeat", Bind<Repeat>, kExact},    {"Pad", Bind<Pad>, kExact},
};

}  // namespace

std::span<const Reference> JoiningReferences() { return kJoining; }

}  // namespace onnxferry::mxnet
