#pragma once

// Kernels are compiled for a few types, not for each dtype. Arithmetic happens in a lane, and is
// rounded or wrapped to the dtype afterwards. Data movement needs only the elements' size.

#include <cstdint>
#include <string>

#include "core/error.h"
#include "core/tensor.h"

namespace onnxferry::kernels {

// Each calls `visit(T{})`. Integers are computed in double here.
template <typename Visitor>
auto WithFloatLane(DType dtype, const Visitor& visit) {
  return IsFloat(dtype) && dtype != kFloat64 ? visit(float{}) : visit(double{});
}

template <typename Visitor>
auto WithIntegerLane(DType dtype, const Visitor& visit) {
  if (!IsInteger(dtype) && dtype != kBool) Reject("expected integers, but found ", ToString(dtype));
  return dtype == kUint64 ? visit(uint64_t{}) : visit(int64_t{});
}

template <typename Visitor>
auto WithLane(DType dtype, const Visitor& visit) {
  return IsFloat(dtype) ? WithFloatLane(dtype, visit) : WithIntegerLane(dtype, visit);
}

// Visits a type whose copies are copies of the dtype's elements.
template <typename Visitor>
void WithStorage(DType dtype, const Visitor& visit) {
  if (dtype == kString) return visit(std::string());
  switch (SizeOf(dtype)) {
    case 1:
      return visit(uint8_t{});
    case 2:
      return visit(std::uint16_t{});
    case 4:
      return visit(std::uint32_t{});
    default:
      return visit(uint64_t{});
  }
}

// The first element, as the type that WithStorage visits.
template <typename T = void>
const T* Storage(const Tensor& x) {
  if (x.dtype() != kString) return reinterpret_cast<const T*>(x.bytes().data());
  return reinterpret_cast<const T*>(x.values<std::string>().data());
}
template <typename T = void>
T* MutableStorage(Tensor& x) {
  return const_cast<T*>(Storage<T>(x));
}

inline void RequireSameDType(const Tensor& a, const Tensor& b) {
  Require(a.defined() && b.defined(), "a required input is missing");
  if (a.dtype() == b.dtype()) return;
  Reject("expected operands of one type, but found ", ToString(a.type()), " and ",
         ToString(b.type()));
}

}  // namespace onnxferry::kernels
