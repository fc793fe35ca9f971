#pragma once

#include <optional>

#include "core/error.h"
#include "frontend/attr_reader.h"

namespace onnxferry::mxnet {

struct ReduceAttrs {
  Ints axis;  // Empty means every axis, whatever `exclude` says.
  bool keepdims = false;
  bool exclude = false;

  void Read(AttrReader& read) { read("axis", axis)("keepdims", keepdims)("exclude", exclude); }
};

struct NormAttrs {
  int64_t ord = 2;
  ReduceAttrs over;
  std::optional<DType> out_dtype;

  void Read(AttrReader& read) {
    read("ord", ord)("axis", over.axis)("keepdims", over.keepdims)("out_dtype", out_dtype);
    Require(ord == 1 || ord == 2, "ord must be 1 or 2, but is ", ord);
  }
};

struct MomentsAttrs {
  ReduceAttrs over;

  void Read(AttrReader& read) {
    read("axes", over.axis)("keepdims", over.keepdims);
    Require(!over.axis.empty(), "axes must list at least one axis");
  }
};

}  // namespace onnxferry::mxnet
