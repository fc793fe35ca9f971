#pragma once

#include <optional>

#include "frontend/attr_reader.h"

namespace onnxferry::mxnet {

// The NumPy operators take None for their default type.
inline AttrReader& ReadResultType(AttrReader& read, DType& dtype) {
  std::optional<DType> given;
  read("dtype", given);
  dtype = given.value_or(dtype);
  return read;
}

struct ShapeAttrs {
  Ints shape;
  bool np_shape = false;
  virtual void Read(AttrReader& read) { read("shape", shape).FromGraph("is_np_shape", np_shape); }

  // The size that stands for "whatever the consumers need".
  int64_t open_size() const { return np_shape ? -1 : 0; }
};

struct FillAttrs : ShapeAttrs {
  DType dtype = kFloat32;
  void Read(AttrReader& read) override { ShapeAttrs::Read(ReadResultType(read, dtype)); }
};

struct FillValueAttrs {
  double value = 0;
  void Read(AttrReader& read) { read.Required("value", value); }
};

// Gives its type as MXNet's number for it, where -1 leaves the type to the default.
struct UntypedFillAttrs : ShapeAttrs {
  DType dtype = kFloat32;
  void Read(AttrReader& read) override {
    ShapeAttrs::Read(read("dtype", dtype,
                          {{"-1", kFloat32},
                           {"0", kFloat32},
                           {"1", kFloat64},
                           {"2", kFloat16},
                           {"3", kUint8},
                           {"4", kInt32},
                           {"5", kInt8},
                           {"6", kInt64}}));
  }
};

// Gluon models pass a dtype to zeros_like and ones_like, which MXNet never reads.
struct LikeAttrs {
  void Read(AttrReader& read) { read.Ignore({"dtype"}); }
};

struct ProgressionAttrs {
  double start = 0;
  double step = 1;
  int64_t repeat = 1;
  void Read(AttrReader& read) { read("start", start)("step", step)("repeat", repeat); }
};

struct ArangeAttrs {
  std::optional<double> stop;
  bool infer_range = false;
  DType dtype = kFloat32;
  void Read(AttrReader& read) {
    ReadResultType(read, dtype)("stop", stop)("infer_range", infer_range);
  }
};

struct ArangeLikeAttrs {
  std::optional<int64_t> axis;
  void Read(AttrReader& read) { read("axis", axis); }
};

struct LinspaceAttrs {
  double start = 0;
  double stop = 0;
  int64_t num = 0;
  bool endpoint = true;
  DType dtype = kFloat32;
  virtual void Read(AttrReader& read) {
    read.Required("start", start).Required("stop", stop).Required("num", num);
    ReadResultType(read, dtype)("endpoint", endpoint);
  }
};

struct EyeAttrs {
  int64_t rows = 0;
  int64_t columns = 0;  // 0 for as many as there are rows.
  int64_t k = 0;
  DType dtype = kFloat32;
  virtual void Read(AttrReader& read) {
    ReadResultType(read, dtype).Required("N", rows)("M", columns)("k", k);
  }
};

}  // namespace onnxferry::mxnet
