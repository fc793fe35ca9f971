#pragma once

// The tolerances, and the comparison of two tensors.

#include <string>

#include "core/tensor.h"
#include "runtime_check/reference.h"

namespace onnxferry::check {

// What is asked of one tensor.
struct Standard {
  Agreement agreement = Agreement::kExact;
  DType precision = kFloat64;  // The narrowest float on the way to the tensor.
  bool end_to_end = false;     // Errors have added up over the whole model.
};

struct Difference {
  double error = 0;
  double tolerance = 0;
  std::string detail;  // Empty on a pass.

  bool passed() const { return error <= tolerance; }
  // The error as a share of the tolerance.
  double share() const { return error == 0 ? 0 : error / tolerance; }
};

// A difference that no tolerance covers.
Difference Mismatch(std::string detail);

Difference Compare(const Tensor& source, const Tensor& file, const Standard& standard);

constexpr bool IsInexact(Agreement agreement) { return agreement >= Agreement::kRounded; }

// The less precise of a float type and any other type.
DType Narrower(DType precision, DType other);

// The size of a float tensor's elements, outliers aside.
double TypicalMagnitude(const Tensor& tensor);

// The relative error that rounding alone can explain in one element.
double RoundingNoise(DType precision);

}  // namespace onnxferry::check
