#pragma once

#include <optional>

#include "frontend/attr_reader.h"

namespace onnxferry::mxnet {

struct SoftmaxAttrs {
  int64_t axis = -1;
  std::optional<double> temperature;
  std::optional<DType> dtype;
  std::optional<bool> use_length;

  virtual void Read(AttrReader& read) {
    read("axis", axis)("temperature", temperature)("dtype", dtype)("use_length", use_length);
  }
};

struct MaskedSoftmaxAttrs : SoftmaxAttrs {
  void Read(AttrReader& read) override {
    // On the CPU, MXNet subtracts the maximum whatever `normalize` says.
    read("axis", axis)("temperature", temperature).Ignore({"normalize"});
  }
};

struct SoftmaxActivationAttrs {
  bool across_channels = false;  // Otherwise along the last axis.

  void Read(AttrReader& read) {
    read("mode", across_channels, {{"instance", false}, {"channel", true}});
  }
};

}  // namespace onnxferry::mxnet
