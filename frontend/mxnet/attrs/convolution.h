#pragma once

#include <algorithm>

#include "core/error.h"
#include "frontend/attr_reader.h"
#include "frontend/mxnet/attrs/window.h"

namespace onnxferry::mxnet {

// With channels last, the weight's second axis is last too.
struct ConvolutionAttrs : WindowAttrs {
  Ints dilate;
  int64_t num_filter = 0;
  int64_t num_group = 1;
  bool no_bias = false;

  void Read(AttrReader& read) override {
    WindowAttrs::Read(read);
    ReadPerAxis(read, "dilate", dilate, 1);
    read.Required("num_filter", num_filter)("num_group", num_group)("no_bias", no_bias);
    Require(num_filter > 0 && num_group > 0 && num_filter % num_group == 0,
            "num_filter=", num_filter, " must be a positive multiple of num_group=", num_group);
  }
};

struct DeconvolutionAttrs : ConvolutionAttrs {
  Ints adj;
  Ints target_shape;  // Empty, or overrides `pad` and `adj`.

  void Read(AttrReader& read) override {
    no_bias = true;
    ConvolutionAttrs::Read(read);
    ReadPerAxis(read, "adj", adj, 0);
    ReadPerAxis(read, "target_shape", target_shape, 0);
    if (std::ranges::count(target_shape, 0) == std::ssize(kernel)) target_shape.clear();
  }
};

struct FullyConnectedAttrs {
  int64_t num_hidden = 0;
  bool no_bias = false;
  bool flatten = true;

  void Read(AttrReader& read) {
    read.Required("num_hidden", num_hidden)("no_bias", no_bias)("flatten", flatten);
    Require(num_hidden > 0, "num_hidden must be positive, but is ", num_hidden);
  }
};

}  // namespace onnxferry::mxnet
