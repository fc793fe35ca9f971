#pragma once

#include <optional>

#include "frontend/attr_reader.h"

namespace onnxferry::mxnet {

struct NumpyNormAttrs {
  static constexpr int64_t kFlattened = -2;
  static constexpr int64_t kFrobenius = 1;
  static constexpr int64_t kNuclear = 2;

  double ord = 2;
  std::optional<Ints> axis;
  bool keepdims = false;
  int64_t flag = -1;
  void Read(AttrReader& read) {
    read("ord", ord)("axis", axis)("keepdims", keepdims)("flag", flag);
  }
};

}  // namespace onnxferry::mxnet
