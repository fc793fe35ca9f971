#include "core/dtype.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace onnxferry {
namespace {

struct Traits {
  DType dtype;
  std::string_view name;
  std::size_t size;
  int digits;  // Significant binary digits.
  double lowest;
  double highest;
};

template <typename T>
constexpr Traits TraitsOf(std::string_view name) {
  using Limits = std::numeric_limits<T>;
  return {DTypeOf<T>(),
          name,
          sizeof(T),
          Limits::digits,
          static_cast<double>(Limits::lowest()),
          static_cast<double>(Limits::max())};
}

constexpr Traits kTraits[] = {
    TraitsOf<float>("float32"),
    TraitsOf<std::int64_t>("int64"),
    TraitsOf<double>("float64"),
    TraitsOf<bool>("bool"),
    TraitsOf<std::int8_t>("int8"),
    TraitsOf<std::uint8_t>("uint8"),
    TraitsOf<std::int16_t>("int16"),
    TraitsOf<std::uint16_t>("uint16"),
    TraitsOf<std::int32_t>("int32"),
    TraitsOf<std::uint32_t>("uint32"),
    TraitsOf<std::uint64_t>("uint64"),
    {kFloat16, "float16", 2, 11, -65504, 65504},
    {kBFloat16, "bfloat16", 2, 8, -0x1.FEp127, 0x1.FEp127},
    {kString, "string", sizeof(std::string), 0, 0, 0},
};

const Traits& Of(DType dtype) { return *std::ranges::find(kTraits, dtype, &Traits::dtype); }

}  // namespace

std::size_t SizeOf(DType dtype) { return Of(dtype).size; }
double Epsilon(DType dtype) { return std::ldexp(1.0, 1 - Of(dtype).digits); }
double Lowest(DType dtype) { return Of(dtype).lowest; }
double Highest(DType dtype) { return Of(dtype).highest; }
std::string ToString(DType dtype) { return std::string(Of(dtype).name); }

bool Holds(DType to, DType from) {
  if (to == kString || from == kString) return to == from;
  if (IsFloat(from) && !IsFloat(to)) return false;
  return Of(to).digits >= Of(from).digits && Lowest(to) <= Lowest(from) &&
         Highest(to) >= Highest(from);
}

std::optional<DType> DTypeNamed(std::string_view name) {
  const auto* found = std::ranges::find(kTraits, name, &Traits::name);
  return found == std::end(kTraits) ? std::nullopt : std::optional(found->dtype);
}

std::optional<DType> DTypeFromOnnx(std::int64_t code) {
  for (DType dtype : kAllDTypes) {
    if (static_cast<std::int64_t>(dtype) == code) return dtype;
  }
  return std::nullopt;
}

}  // namespace onnxferry
