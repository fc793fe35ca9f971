#pragma once

#include "core/error.h"
#include "core/shape.h"

namespace onnxferry::mxnet {

inline void RequireWithin(const char* name, int64_t number, int64_t least, int64_t most) {
  Require(number >= least && number <= most, name, " must be from ", least, " to ", most,
          ", but is ", number);
}

inline void RequirePositive(const char* name, int64_t number) {
  Require(number > 0, name, " must be positive, but is ", number);
}

}  // namespace onnxferry::mxnet
