#pragma once

#include "frontend/attr_reader.h"

namespace onnxferry::mxnet {

struct DensityAttrs {
  bool is_log = false;
  void Read(AttrReader& read) { read("is_log", is_log); }
};

}  // namespace onnxferry::mxnet
