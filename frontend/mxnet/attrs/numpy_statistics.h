#pragma once

#include <optional>

#include "core/error.h"
#include "frontend/attr_reader.h"

namespace onnxferry::mxnet {

struct UniqueAttrs {
  bool return_index = false;
  bool return_inverse = false;
  bool return_counts = false;
  std::optional<int64_t> axis;
  void Read(AttrReader& read) {
    read("return_index", return_index)("return_inverse", return_inverse);
    read("return_counts", return_counts)("axis", axis);
  }
};

struct BincountAttrs {
  int64_t minlength = 0;
  // `has_weights` says no more than the number of inputs does.
  void Read(AttrReader& read) { read("minlength", minlength).Ignore({"has_weights"}); }
};

struct PercentileAttrs {
  enum class Between : uint8_t { kLinear, kLower, kHigher, kMidpoint, kNearest };
  std::optional<Ints> axis;
  Between interpolation = Between::kLinear;
  bool keepdims = false;
  std::optional<double> q;  // In place of the second input.
  void Read(AttrReader& read) {
    using enum Between;
    read("axis", axis)("keepdims", keepdims)("q_scalar", q);
    read("interpolation", interpolation,
         {{"linear", kLinear},
          {"lower", kLower},
          {"higher", kHigher},
          {"midpoint", kMidpoint},
          {"nearest", kNearest}});
    Require(!q || (*q >= 0 && *q <= 100), "a percentile must lie between 0 and 100");
  }
};

struct DiffAttrs {
  int64_t n = 1;
  int64_t axis = -1;
  void Read(AttrReader& read) {
    constexpr int64_t kHighestOrder = 33;
    read("n", n)("axis", axis);
    Require(n >= 0, "n must not be negative");
    if (n > kHighestOrder) {
      Refuse("MXNet's coefficients overflow past n=", kHighestOrder, "; chain several differences");
    }
  }
};

// Each margin is the next input, a number or nothing.
struct FlatDiffAttrs {
  bool begins_with_input = false;
  bool ends_with_input = false;
  std::optional<double> to_begin, to_end;
  void Read(AttrReader& read) {
    read("to_begin_arr_given", begins_with_input)("to_end_arr_given", ends_with_input);
    read("to_begin_scalar", to_begin)("to_end_scalar", to_end);
  }
};

struct InterpAttrs {
  std::optional<double> left, right, period;
  double x = 0;  // In place of the third input.
  void Read(AttrReader& read) {
    read("left", left)("right", right)("period", period)("x_scalar", x).Ignore({"x_is_scalar"});
    Require(period != 0, "the period must not be 0");
  }
};

}  // namespace onnxferry::mxnet
