#pragma once

#include "frontend/attr_reader.h"

namespace onnxferry::mxnet {

// Most attributes of a training head shape only its gradient.

struct SoftmaxOutputAttrs {
  bool multi_output = false;
  bool preserve_shape = false;

  void Read(AttrReader& read) {
    read("multi_output", multi_output)("preserve_shape", preserve_shape);
    read.Ignore(
        {"grad_scale", "ignore_label", "use_ignore", "normalization", "out_grad", "smooth_alpha"});
  }
};

struct RegressionOutputAttrs {
  static void Read(AttrReader& read) { read.Ignore({"grad_scale"}); }
};

struct SvmOutputAttrs {
  static void Read(AttrReader& read) {
    read.Ignore({"margin", "regularization_coefficient", "use_linear"});
  }
};

struct MakeLossAttrs {
  static void Read(AttrReader& read) {
    read.Ignore({"grad_scale", "valid_thresh", "normalization"});
  }
};

struct SparsenessPenaltyAttrs {
  static void Read(AttrReader& read) { read.Ignore({"sparseness_target", "penalty", "momentum"}); }
};

struct WarpCtcAttrs {
  static void Read(AttrReader& read) { read.Ignore({"label_length", "input_length"}); }
};

}  // namespace onnxferry::mxnet
