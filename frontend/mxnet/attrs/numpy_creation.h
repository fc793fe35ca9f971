#pragma once

#include <optional>
#include <string>

#include "absl/strings/numbers.h"
#include "core/error.h"
#include "frontend/mxnet/attrs/creation.h"
#include "frontend/mxnet/attrs/release.h"

namespace onnxferry::mxnet {

// MXNet 2.0 writes a number as an int64, a uint64 and a double, and `value_type` picks one.
inline Tensor ReadTypedNumber(AttrReader& read, std::string_view as_int, std::string_view as_uint,
                              std::string_view as_double) {
  int64_t type = 0;
  read("value_type", type).Ignore({as_int, as_uint, as_double});
  if (type == 0) {
    int64_t number = 0;
    read.Required(as_int, number);
    return Tensor::Scalar(number);
  }
  if (type == 1) {
    std::string digits;
    uint64_t number = 0;
    read.Required(as_uint, digits);
    Require(absl::SimpleAtoi(digits, &number), "expected an unsigned integer, but found ", digits);
    return Tensor::Scalar(number);
  }
  double number = 0;
  read.Required(as_double, number);
  return Tensor::Scalar(number);
}

struct NumpyFullAttrs : FillAttrs {
  Tensor value;
  void Read(AttrReader& read) override {
    std::optional<double> untyped;
    FillAttrs::Read(read("value", untyped));
    value = untyped ? Tensor::Scalar(*untyped)
                    : ReadTypedNumber(read, "int_value", "uint_value", "double_value");
  }
};

struct FullLikeAttrs {
  double fill_value = 0;
  std::optional<DType> dtype;
  void Read(AttrReader& read) { read.Required("fill_value", fill_value)("dtype", dtype); }
};

struct NumpyLinspaceAttrs : LinspaceAttrs {
  // MXNet 2.0 writes these at the two ends, where 1.x computes them like the other points.
  Tensor exact_start, exact_stop;
  void Read(AttrReader& read) override {
    std::optional<double> untyped;
    read("start", untyped);
    if (untyped) {
      LinspaceAttrs::Read(read);
      return;
    }
    exact_start = ReadTypedNumber(read, "start_int", "start_uint", "start_double");
    exact_stop = ReadTypedNumber(read, "stop_int", "stop_uint", "stop_double");
    start = exact_start.Item<double>();
    stop = exact_stop.Item<double>();
    ReadResultType(read, dtype).Required("num", num)("endpoint", endpoint);
  }
};

struct LogspaceAttrs : LinspaceAttrs {
  double base = 10;
  void Read(AttrReader& read) override { LinspaceAttrs::Read(read("base", base)); }
};

struct NumpyEyeAttrs : EyeAttrs {
  void Read(AttrReader& read) override {
    std::optional<int64_t> given_columns;
    ReadResultType(read, dtype).Required("N", rows)("M", given_columns)("k", k);
    columns = given_columns.value_or(rows);
  }
};

struct IdentityAttrs : EyeAttrs {
  void Read(AttrReader& read) override {
    Ints shape;
    ReadResultType(read, dtype)("shape", shape);
    Require(shape.size() == 2 && shape[0] == shape[1], "the shape must be a square");
    rows = columns = shape[0];
  }
};

struct TriangleIndicesAttrs {
  int64_t rows = 0;
  int64_t columns = 0;
  int64_t k = 0;
  void Read(AttrReader& read) { read.Required("n", rows).Required("m", columns)("k", k); }
};

struct GridIndicesAttrs {
  Ints dimensions;
  DType dtype = kInt64;
  void Read(AttrReader& read) {
    if (!SavedByMxnet2(read)) dtype = kInt32;
    ReadResultType(read, dtype).Required("dimensions", dimensions);
  }
};

struct TaperAttrs {
  int64_t length = 0;
  DType dtype = kFloat32;
  void Read(AttrReader& read) { ReadResultType(read, dtype).Required("M", length); }
};

}  // namespace onnxferry::mxnet
