// Operators that make a larger tensor out of their inputs.

#include "translators/mxnet/common/joining.h"

#include "translators/translator.h"

namespace onnxferry::mxnet {
namespace {

Value StackUp(std::span<const Value> inputs, const StackAttrs& attrs) {
  return Stack({inputs.begin(), inputs.end()}, attrs.axis);
}

// The shorter of the shape and `reps` gains leading ones.
Value TileUp(Value x, const TileAttrs& attrs) {
  x = Unsqueeze(x, AxisRange(0, std::ssize(attrs.reps) - x.rank()));
  Sizes repeats = ToSizes(attrs.reps);
  repeats.insert(repeats.begin(), x.rank() - repeats.size(), 1);
  return Tile(x, repeats);
}

Value PadImage(Value x, const PadAttrs& attrs) {
  RequireRank(x, std::ssize(attrs.pad_width) / 2, "the input");
  Sizes before, after;
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    before.emplace_back(attrs.pad_width[2 * axis]);
    after.emplace_back(attrs.pad_width[2 * axis + 1]);
    if (attrs.mode == PadAttrs::Mode::kReflect) {
      RequireAtLeast(x.size(axis), Max(before[axis], after[axis]) + 1,
                     "the length of a reflected axis");
    }
  }
  constexpr const char* kModes[] = {"constant", "edge", "reflect"};
  return Pad(x, before, after, x.builder().Scalar(x.dtype(), attrs.constant_value),
             kModes[static_cast<int>(attrs.mode)]);
}

constexpr Translator kJoining[] = {
    {"Concat", Bind<Join>}, {"stack", Bind<StackUp>}, {"_npi_stack", Bind<StackUp>},
    {"tile", Bind<TileUp>}, {"repeat", Bind<Repeat>}, {"Pad", Bind<PadImage>},
};

}  // namespace

std::span<const Translator> JoiningTranslators() { return kJoining; }

}  // namespace onnxferry::mxnet
