#pragma once

#include <optional>

#include "frontend/attr_reader.h"

namespace onnxferry::mxnet {

struct BroadcastAxisAttrs {
  Ints axis;
  Ints size;

  void Read(AttrReader& read) { read("axis", axis)("size", size); }
};

struct BroadcastToAttrs {
  Ints shape;  // A 0 keeps the input's size.

  void Read(AttrReader& read) { read("shape", shape); }
};

struct BroadcastLikeAttrs {
  // They count only if both are given.
  std::optional<Ints> lhs_axes;
  std::optional<Ints> rhs_axes;

  void Read(AttrReader& read) { read("lhs_axes", lhs_axes)("rhs_axes", rhs_axes); }
};

}  // namespace onnxferry::mxnet
