#pragma once

// MXNet's files of weights: the array list of every version, and the NPZ and NPY files of 2.0.

#include <map>
#include <string>
#include <string_view>

#include "core/bytes.h"
#include "core/tensor.h"

namespace onnxferry::mxnet {

// By name, without "arg:" or "aux:". Arrays that have no names are arr_0, arr_1 and so on.
using Params = std::map<std::string, LazyTensor>;

// Judges by the first bytes.
bool IsParams(std::string_view file);

// Reads no elements: each array is a view into `file`.
Params ParseParams(const Bytes& file);

}  // namespace onnxferry::mxnet
