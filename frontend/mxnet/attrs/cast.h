#pragma once

#include "frontend/attr_reader.h"

namespace onnxferry::mxnet {

struct CastAttrs {
  DType dtype = kFloat32;

  void Read(AttrReader& read) { read.Required("dtype", dtype); }
};

struct MultiCastAttrs {
  int64_t num_outputs = 0;
  bool cast_narrow = false;

  void Read(AttrReader& read) {
    read.Required("num_outputs", num_outputs)("cast_narrow", cast_narrow);
  }
};

}  // namespace onnxferry::mxnet
