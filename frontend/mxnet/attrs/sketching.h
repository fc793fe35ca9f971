#pragma once

#include "frontend/attr_reader.h"

namespace onnxferry::mxnet {

struct CountSketchAttrs {
  int64_t out_dim = 0;
  void Read(AttrReader& read) {
    read.Required("out_dim", out_dim).Ignore({"processing_batch_size"});
  }
};

struct FourierAttrs {
  static void Read(AttrReader& read) { read.Ignore({"compute_size"}); }
};

}  // namespace onnxferry::mxnet
