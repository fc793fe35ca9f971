#pragma once

#include <optional>

#include "frontend/attr_reader.h"

namespace onnxferry::mxnet {

struct ScalarAttrs {
  double scalar = 1;
  // False promotes an integer tensor to float64. True converts the scalar, whatever it is.
  bool is_int = true;

  void Read(AttrReader& read) { read("scalar", scalar)("is_int", is_int); }
};

struct AddNAttrs {
  std::optional<int64_t> num_args;

  void Read(AttrReader& read) { read("num_args", num_args); }
};

struct ClipAttrs {
  float a_min = 0;
  float a_max = 0;

  void Read(AttrReader& read) { read.Required("a_min", a_min).Required("a_max", a_max); }
};

struct HardSigmoidAttrs {
  float alpha = 0.2F;
  float beta = 0.5F;

  void Read(AttrReader& read) { read("alpha", alpha)("beta", beta); }
};

struct QuadraticAttrs {
  float a = 0;
  float b = 0;
  float c = 0;

  void Read(AttrReader& read) { read("a", a)("b", b)("c", c); }
};

struct AllCloseAttrs {
  float rtol = 1e-5F;
  float atol = 1e-8F;
  bool equal_nan = true;

  void Read(AttrReader& read) { read("rtol", rtol)("atol", atol)("equal_nan", equal_nan); }
};

}  // namespace onnxferry::mxnet
