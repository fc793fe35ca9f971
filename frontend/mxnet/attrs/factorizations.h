#pragma once

#include <optional>

#include "core/error.h"
#include "frontend/attr_reader.h"

namespace onnxferry::mxnet {

struct CholeskyAttrs {
  bool lower = true;
  void Read(AttrReader& read) { read("lower", lower); }
};

struct EigenvaluesAttrs {
  bool lower = true;
  void Read(AttrReader& read) { read("UPLO", lower, {{"L", true}, {"U", false}}); }
};

struct TensorInverseAttrs {
  int64_t ind = 2;
  void Read(AttrReader& read) {
    read("ind", ind);
    Require(ind > 0, "ind must be positive");
  }
};

struct TensorSolveAttrs {
  Ints a_axes;
  void Read(AttrReader& read) { read("a_axes", a_axes); }
};

// MXNet's pinv does not look at `hermitian`.
struct PinvAttrs {
  static void Read(AttrReader& read) { read.Ignore({"hermitian"}); }
};

struct ScalarPinvAttrs {
  double rcond = 1e-15;
  void Read(AttrReader& read) { PinvAttrs::Read(read("rcond", rcond)); }
};

struct MatrixRankAttrs {
  static void Read(AttrReader& read) {
    bool hermitian = false;
    read("hermitian", hermitian);
    Require(!hermitian, "MXNet does not implement hermitian; leave it out");
  }
};

// The graph brings its own machine epsilons.
struct EpsilonAttrs {
  float of_float32 = 0;
  double of_float64 = 0;

  double Of(DType dtype) const { return dtype == kFloat32 ? of_float32 : of_float64; }
  void Read(AttrReader& read) { read("finfoEps32", of_float32)("finfoEps64", of_float64); }
};

struct LeastSquaresAttrs {
  double rcond = -1;
  bool new_default = false;  // Replaces rcond with epsilon times the larger size.
  EpsilonAttrs epsilon;
  void Read(AttrReader& read) { epsilon.Read(read("rcond", rcond)("new_default", new_default)); }
};

}  // namespace onnxferry::mxnet
