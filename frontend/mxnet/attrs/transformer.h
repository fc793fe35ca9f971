#pragma once

#include "frontend/attr_reader.h"
#include "frontend/mxnet/attrs/bounds.h"

namespace onnxferry::mxnet {

struct HeadsAttrs {
  int64_t heads = 1;
  void Read(AttrReader& read) {
    read.Required("heads", heads);
    RequireWithin("heads", heads, 1, kMaxElements);
  }
};

struct SlidingWindowAttrs {
  int64_t w = 0;           // How many tokens the window holds before its own.
  bool symmetric = false;  // Whether it holds as many after it.
  void Read(AttrReader& read) {
    read.Required("w", w).Required("symmetric", symmetric);
    RequireWithin("w", w, 0, kMaxElements);
  }
};

}  // namespace onnxferry::mxnet
