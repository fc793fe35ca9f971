// Operators on batches of padded sequences.

#include "frontend/mxnet/attrs/sequence.h"

#include "onnx_emit/layers.h"
#include "translators/mxnet/common/demands.h"
#include "translators/translator.h"

namespace onnxferry::mxnet {
namespace {

// As int64, or no value if every sequence is whole.
Value LengthsOf(Value x, const std::optional<Value>& given, const SequenceAttrs& attrs) {
  RequireRankAtLeast(x, 2, "the data");
  if (!attrs.use_sequence_length) return {};
  Require(given.has_value(), "use_sequence_length needs the lengths as a second input");
  RequireShape(*given, {x.size(1 - attrs.axis)}, "the lengths");
  return Cast(*given, kInt64);
}

Value Mask(Value x, std::optional<Value> given, const SequenceAttrs& attrs,
           const SequenceMaskAttrs& mask) {
  const Value lengths = LengthsOf(x, given, attrs);
  if (!lengths.defined()) return x;
  const Value time = AlongAxis(Iota(x.builder(), x.size(attrs.axis)), x, attrs.axis);
  return Where(time < AlongAxis(lengths, x, 1 - attrs.axis), x,
               x.builder().Scalar(x.dtype(), mask.value));
}

Value Last(Value x, std::optional<Value> given, const SequenceAttrs& attrs) {
  const Value lengths = LengthsOf(x, given, attrs);
  if (!lengths.defined()) return Gather(x, x.builder().Scalar(Size(-1)), attrs.axis);
  Values coordinates(2, Iota(x.builder(), x.size(1 - attrs.axis)));
  coordinates[attrs.axis] = lengths - 1;
  return GatherND(x, Stack(coordinates, 1));
}

Value Reverse(Value x, std::optional<Value> given, const SequenceAttrs& attrs) {
  Require(attrs.axis == 0, "the axis must be 0");
  const Value lengths = LengthsOf(x, given, attrs);
  if (!lengths.defined()) return Slice(x, {{.axis = 0, .step = -1}});
  return Emit("ReverseSequence", {x, lengths}, {}, x.shape());
}

constexpr Translator kSequence[] = {
    {"SequenceMask", Bind<Mask>},
    {"SequenceLast", Bind<Last>},
    {"SequenceReverse", Bind<Reverse>},
};

}  // namespace

std::span<const Translator> SequenceTranslators() { return kSequence; }

}  // namespace onnxferry::mxnet
