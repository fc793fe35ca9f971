#pragma once

#include <optional>

#include "frontend/attr_reader.h"

namespace onnxferry::sklearn {

struct BinarizeAttrs {
  double threshold = 0;
  std::optional<DType> threshold_dtype;  // A NumPy scalar has one, and a Python number has none.
  void Read(AttrReader& read) {
    read("threshold", threshold).DTypeOf("threshold", threshold_dtype);
  }
};

}  // namespace onnxferry::sklearn
