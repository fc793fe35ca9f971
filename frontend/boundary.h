#pragma once

// The two operators that stand between a file's inputs and its source model's. They belong to no
// framework, and are translated and checked like any other.

#include <map>
#include <string>
#include <vector>

#include "frontend/attr_reader.h"

namespace onnxferry {

// Turns what the file takes into what the source takes, in the order of the fields.
inline constexpr char kAdaptOp[] = "onnxferry.adapt";
struct AdaptAttrs {
  DType dtype = kFloat32;
  bool channels_last = false;  // The last axis moves behind the first.
  Tensor mean, std;            // Each broadcasts, if it is given.
  void Read(AttrReader& read) {
    read.Required("dtype", dtype)("channels_last", channels_last)("mean", mean)("std", std);
  }
};

// One value throughout. Each size of -1 is that of the next input, along the next of `axes`.
inline constexpr char kFillOp[] = "onnxferry.fill";
struct FillAttrs {
  Tensor value;
  Ints sizes, axes;
  void Read(AttrReader& read) { read.Required("value", value)("sizes", sizes)("axes", axes); }
};

// Makes the consumers of each input read from an operator instead, whose own operands are inputs.
// Nodes are renumbered, and the inputs keep their order.
void StandInForInputs(SourceGraph& graph, std::map<int, SourceNode> operators);

}  // namespace onnxferry
