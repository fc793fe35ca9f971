#pragma once

#include "frontend/attr_reader.h"

namespace onnxferry::mxnet {

inline bool SavedByMxnet2(AttrReader& read) {
  int64_t version = 0;
  read.FromGraph("mxnet_version", version);
  return version >= 20000;
}

// For the operators that MXNet 2.0 changed without renaming them.
struct ReleaseAttrs {
  bool is_mxnet2 = false;

  void Read(AttrReader& read) { is_mxnet2 = SavedByMxnet2(read); }
};

}  // namespace onnxferry::mxnet
