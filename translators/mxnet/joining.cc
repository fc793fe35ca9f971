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

// A negative width crops, but only once the other side has been padded from the whole image.
Value PadImage(Value x, const PadAttrs& attrs) {
  RequireRank(x, std::ssize(attrs.pad_width) / 2, "the input");
  Sizes before, after;
  std::vector<Interval> crops;
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    const int64_t first = attrs.pad_width[2 * axis], last = attrs.pad_width[2 * axis + 1];
    RequireAtLeast(x.size(axis) + first + last, 0, "the length of a cropped axis");
    if (attrs.mode == PadAttrs::Mode::kReflect) {
      RequireAtLeast(x.size(axis), Max(first, last) + 1, "the length of a reflected axis");
    }
    before.push_back(Max(first, 0));
    after.push_back(Max(last, 0));
    Interval& crop = crops.emplace_back(Interval{axis});
    if (first < 0) crop.begin = -first;
    if (last < 0) crop.end = last;
  }
  constexpr const char* kModes[] = {"constant", "edge", "reflect"};
  const Value fill = x.builder().Scalar(x.dtype(), attrs.constant_value);
  return Slice(Pad(x, before, after, fill, kModes[static_cast<int>(attrs.mode)]), crops);
}

constexpr Translator kJoining[] = {
    {"Concat", Bind<Join>}, {"stack", Bind<StackUp>}, {"_npi_stack", Bind<StackUp>},
    {"tile", Bind<TileUp>}, {"repeat", Bind<Repeat>}, {"Pad", Bind<PadImage>},
};

}  // namespace

std::span<const Translator> JoiningTranslators() { return kJoining; }

}  // namespace onnxferry::mxnet
