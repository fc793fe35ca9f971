#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

namespace onnxferry {

// Element types, numbered as ONNX numbers them.
enum class DType : std::uint8_t {
  kFloat32 = 1,
  kUint8 = 2,
  kInt8 = 3,
  kUint16 = 4,
  kInt16 = 5,
  kInt32 = 6,
  kInt64 = 7,
  kString = 8,
  kBool = 9,
  kFloat16 = 10,
  kFloat64 = 11,
  kUint32 = 12,
  kUint64 = 13,
  kBFloat16 = 16,
};
using enum DType;

inline constexpr DType kAllDTypes[] = {kBool,     kInt8,    kUint8,   kInt16,  kUint16,
                                       kInt32,    kUint32,  kInt64,   kUint64, kFloat16,
                                       kBFloat16, kFloat32, kFloat64, kString};

constexpr bool IsFloat(DType t) {
  return t == kFloat16 || t == kBFloat16 || t == kFloat32 || t == kFloat64;
}
constexpr bool IsSignedInteger(DType t) {
  return t == kInt8 || t == kInt16 || t == kInt32 || t == kInt64;
}
constexpr bool IsUnsignedInteger(DType t) {
  return t == kUint8 || t == kUint16 || t == kUint32 || t == kUint64;
}
constexpr bool IsInteger(DType t) { return IsSignedInteger(t) || IsUnsignedInteger(t); }

// Bytes per element. A string element is a std::string.
std::size_t SizeOf(DType dtype);

// The distance from 1 to the next number of a float type.
double Epsilon(DType dtype);

// The finite range of a numeric type, to the nearest double.
double Lowest(DType dtype);
double Highest(DType dtype);

// Whether every value of `from` is also a value of `to`.
bool Holds(DType to, DType from);

// NumPy's name for the type: "float32".
std::string ToString(DType dtype);
std::optional<DType> DTypeNamed(std::string_view name);
std::optional<DType> DTypeFromOnnx(std::int64_t code);

// The 16-bit floats are storage only. Compute on them through Tensor::As(kFloat32).
struct Float16 {
  std::uint16_t bits;
};
struct BFloat16 {
  std::uint16_t bits;
};

template <typename T>
constexpr DType DTypeOf() {
  if constexpr (std::is_same_v<T, bool>)
    return kBool;
  else if constexpr (std::is_same_v<T, float>)
    return kFloat32;
  else if constexpr (std::is_same_v<T, double>)
    return kFloat64;
  else if constexpr (std::is_same_v<T, Float16>)
    return kFloat16;
  else if constexpr (std::is_same_v<T, BFloat16>)
    return kBFloat16;
  else if constexpr (std::is_same_v<T, std::string>)
    return kString;
  else {
    static_assert(std::is_integral_v<T>);
    constexpr bool kSigned = std::is_signed_v<T>;
    if (sizeof(T) == 1) return kSigned ? kInt8 : kUint8;
    if (sizeof(T) == 2) return kSigned ? kInt16 : kUint16;
    if (sizeof(T) == 4) return kSigned ? kInt32 : kUint32;
    return kSigned ? kInt64 : kUint64;
  }
}

}  // namespace onnxferry
