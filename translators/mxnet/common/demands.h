#pragma once

// What operators commonly demand of their inputs.

#include <string>

#include "core/error.h"
#include "onnx_emit/value.h"

namespace onnxferry::mxnet {

inline void RequireShape(Value x, const Sizes& shape, const std::string& what) {
  RequireRank(x, std::ssize(shape), what);
  RequireEqual(x.shape(), shape, "the shape of " + what);
}

inline void RequireRankAtLeast(Value x, int64_t rank, const std::string& what) {
  if (x.rank() < rank)
    Reject(what, " must have rank ", rank, " or more, but is ", ToString(x.type()));
}

inline void RequireFloat(Value x, const std::string& what) {
  if (!IsFloat(x.dtype())) Reject(what, " must hold floats, but is ", ToString(x.type()));
}

}  // namespace onnxferry::mxnet
