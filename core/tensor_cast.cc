// Conversion between element types.

#include <cstdint>
#include <limits>

#include <Eigen/Core>

#include "core/error.h"
#include "core/tensor.h"

namespace onnxferry {
namespace {

template <typename T>
constexpr bool kIsHalf = std::is_same_v<T, Float16> || std::is_same_v<T, BFloat16>;
template <typename T>
using EigenHalf = std::conditional_t<std::is_same_v<T, Float16>, Eigen::half, Eigen::bfloat16>;

// C++ leaves a float outside the integer's range undefined, so spell out what x86-64 does.
template <typename Integer, typename Float>
Integer Truncate(Float x) {
  constexpr Integer kLowest = std::numeric_limits<Integer>::lowest();
  constexpr auto kBound = -static_cast<Float>(kLowest);
  return x >= -kBound && x < kBound ? static_cast<Integer>(x) : kLowest;
}

template <typename To, typename From>
To Convert(From x) {
  if constexpr (kIsHalf<From>) {
    return Convert<To>(static_cast<float>(Eigen::numext::bit_cast<EigenHalf<From>>(x.bits)));
  } else if constexpr (kIsHalf<To>) {
    return {Eigen::numext::bit_cast<std::uint16_t>(EigenHalf<To>(static_cast<float>(x)))};
  } else if constexpr (std::is_same_v<To, bool>) {
    return x != 0;
  } else if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>) {
    if (std::is_same_v<To, uint64_t> && x >= 0x1p63 && x < 0x1p64) return static_cast<To>(x);
    constexpr bool kFitsInt32 = sizeof(To) < 4 || std::is_same_v<To, int32_t>;
    return static_cast<To>(Truncate<std::conditional_t<kFitsInt32, int32_t, int64_t>>(x));
  } else {
    return static_cast<To>(x);
  }
}

template <typename Visitor>
void WithNumberType(DType dtype, const Visitor& visit) {
  switch (dtype) {
    case kBool:
      return visit(bool{});
    case kInt8:
      return visit(int8_t{});
    case kUint8:
      return visit(uint8_t{});
    case kInt16:
      return visit(std::int16_t{});
    case kUint16:
      return visit(std::uint16_t{});
    case kInt32:
      return visit(int32_t{});
    case kUint32:
      return visit(std::uint32_t{});
    case kInt64:
      return visit(int64_t{});
    case kUint64:
      return visit(uint64_t{});
    case kFloat16:
      return visit(Float16{});
    case kBFloat16:
      return visit(BFloat16{});
    case kFloat32:
      return visit(float{});
    case kFloat64:
      return visit(double{});
    case kString:
      Refuse("conversion between strings and numbers is not supported");
  }
}

}  // namespace

Tensor Tensor::As(DType dtype) const {
  Require(defined(), "a required input is missing");
  if (dtype == dtype_) return *this;
  Tensor result = Uninitialized(dtype, shape_);
  WithNumberType(dtype_, [&]<typename From>(From) {
    WithNumberType(dtype, [&]<typename To>(To) {
      const From* from = values<From>().data();
      To* to = result.mutable_values<To>().data();
      for (int64_t i = 0, n = count_; i < n; ++i) to[i] = Convert<To>(from[i]);
    });
  });
  return result;
}

}  // namespace onnxferry
