#pragma once

#include <optional>
#include <string>

#include "core/error.h"
#include "frontend/attr_reader.h"
#include "frontend/mxnet/attrs/release.h"
#include "frontend/mxnet/attrs/slicing.h"

namespace onnxferry::mxnet {

struct AroundAttrs {
  // By this many decimals, every number has overflowed or vanished.
  static constexpr int64_t kMostDecimals = 640;
  int64_t decimals = 0;

  void Read(AttrReader& read) { read("decimals", decimals); }
};

struct NanToNumAttrs {
  double nan = 0;
  std::optional<double> posinf;
  std::optional<double> neginf;

  void Read(AttrReader& read) {
    read("nan", nan)("posinf", posinf)("neginf", neginf).Ignore({"copy"});
  }
};

struct WhereScalarAttrs {
  double scalar = 0;

  void Read(AttrReader& read) { read("scalar", scalar); }
};

struct WhereScalarsAttrs {
  double x = 0;
  double y = 0;

  void Read(AttrReader& read) { read("x", x)("y", y); }
};

struct NumpyReduceAttrs {
  std::optional<Ints> axis;  // None means every axis, and an empty list none.
  bool keepdims = false;

  void Read(AttrReader& read) {
    std::optional<double> initial;
    read("axis", axis)("keepdims", keepdims)("initial", initial);
    Require(!initial, "MXNet does not implement initial; leave it out");
  }
};

struct NumpySumAttrs {
  NumpyReduceAttrs over;
  std::optional<DType> dtype;
  ReleaseAttrs release;

  void Read(AttrReader& read) {
    over.Read(read);
    release.Read(read);
    read("dtype", dtype);
  }
};

struct VarianceAttrs {
  NumpySumAttrs sum;
  int64_t ddof = 0;

  void Read(AttrReader& read) {
    sum.Read(read);
    read("ddof", ddof);
  }
};

struct AverageAttrs {
  std::optional<Ints> axis;
  bool returned = false;
  bool weighted = true;

  void Read(AttrReader& read) { read("axis", axis)("returned", returned)("weighted", weighted); }
};

struct NumpySearchAttrs {
  std::optional<int64_t> axis;
  bool keepdims = false;

  void Read(AttrReader& read) { read("axis", axis)("keepdims", keepdims); }
};

struct CumsumAttrs {
  std::optional<int64_t> axis;
  std::optional<DType> dtype;

  void Read(AttrReader& read) { read("axis", axis)("dtype", dtype); }
};

struct TensordotAttrs {
  Ints a_axes;
  Ints b_axes;

  void Read(AttrReader& read) {
    read.Required("a_axes_summed", a_axes).Required("b_axes_summed", b_axes);
  }
};

struct TensordotCountAttrs {
  int64_t axes = 0;

  void Read(AttrReader& read) { read.Required("axes", axes); }
};

struct EinsumAttrs {
  std::string subscripts;
  int64_t num_args = 0;

  void Read(AttrReader& read) {
    read("subscripts", subscripts).Required("num_args", num_args).Ignore({"optimize"});
  }
};

struct CrossAttrs {
  int64_t axisa = -1;
  int64_t axisb = -1;
  int64_t axisc = -1;

  void Read(AttrReader& read) { read("axisa", axisa)("axisb", axisb)("axisc", axisc); }
};

struct TraceAttrs {
  DiagAttrs diagonal;

  void Read(AttrReader& read) {
    read("offset", diagonal.k)("axis1", diagonal.axis1)("axis2", diagonal.axis2);
  }
};

}  // namespace onnxferry::mxnet
