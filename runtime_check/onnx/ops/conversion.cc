// Changes of element type.

#include <cstring>

#include "absl/strings/numbers.h"
#include "runtime_check/onnx/op.h"

namespace onnxferry::ops {
namespace {

template <typename T>
Tensor Parse(const Tensor& texts, bool (*parse)(absl::string_view, T*)) {
  Tensor numbers = Tensor::Uninitialized(DTypeOf<T>(), texts.shape());
  T* number = numbers.mutable_values<T>().data();
  for (const std::string& text : texts.values<std::string>()) {
    Require(parse(text, number++), "cannot read \"", text, "\" as a number");
  }
  return numbers;
}

template <typename T>
Tensor Print(const Tensor& numbers) {
  Strings texts;
  for (const T number : numbers.ToVector<T>()) texts.push_back(std::to_string(number));
  return Tensor::Of(numbers.shape(), texts);
}

Tensor Convert(const Tensor& x, DType to) {
  if ((x.dtype() == kString) == (to == kString)) return x.As(to);
  if (to == kString) {
    if (IsFloat(x.dtype())) Refuse("ONNX does not define how a float is written as a string");
    return x.dtype() == kUint64 ? Print<uint64_t>(x) : Print<int64_t>(x);
  }
  if (IsFloat(to)) return Parse<double>(x, absl::SimpleAtod).As(to);
  if (to == kUint64) return Parse<uint64_t>(x, absl::SimpleAtoi);
  return Parse<int64_t>(x, absl::SimpleAtoi).As(to);
}

Tensor Cast(const OpCall& call) { return Convert(call.input(0), ElementType(call.Int("to"))); }

Tensor CastLike(const OpCall& call) { return Convert(call.input(0), call.input(1).dtype()); }

Tensor BitCast(const OpCall& call) {
  const Tensor& x = call.input(0);
  const DType to = ElementType(call.Int("to"));
  if (SizeOf(to) != SizeOf(x.dtype())) {
    Reject(ToString(x.dtype()), " and ", ToString(to), " differ in size");
  }
  // A byte other than 0 and 1 would not be a valid bool.
  if (to == kBool) return x.As(to);
  Tensor out = Tensor::Uninitialized(to, x.shape());
  std::memcpy(out.mutable_bytes().data(), x.bytes().data(), x.bytes().size());
  return out;
}

constexpr OnnxOp kOps[] = {{"BitCast", BitCast}, {"Cast", Cast}, {"CastLike", CastLike}};

}  // namespace

std::span<const OnnxOp> ConversionOps() { return kOps; }

}  // namespace onnxferry::ops
