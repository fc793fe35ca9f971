#pragma once

#include "core/error.h"
#include "frontend/attr_reader.h"

namespace onnxferry::mxnet {

struct CastStorageAttrs {
  static void Read(AttrReader& read) { read.RequirePresent("stype").Ignore({"stype"}); }
};

// For the operators that pass over whatever a sparse array does not store.
struct DenseOnlyAttrs {
  static void Read(AttrReader& read) {
    bool sparse = false;
    read.FromGraph("has_sparse_storage", sparse);
    if (!sparse) return;
    Refuse("its result depends on which elements a sparse array stores, and ONNX holds every ",
           "array dense; save the model with dense storage");
  }
};

}  // namespace onnxferry::mxnet
