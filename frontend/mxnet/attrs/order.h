#pragma once

// In all of these, an axis of None stands for the flattened input.

#include <cstdint>
#include <optional>

#include "frontend/attr_reader.h"

namespace onnxferry::mxnet {

struct SearchAttrs {
  std::optional<int64_t> axis;
  bool keepdims = false;

  void Read(AttrReader& read) { read("axis", axis)("keepdims", keepdims); }
};

struct SortAttrs {
  std::optional<int64_t> axis = -1;
  bool is_ascend = true;

  void Read(AttrReader& read) { read("axis", axis)("is_ascend", is_ascend); }
};

struct ArgSortAttrs {
  SortAttrs order;
  DType dtype = kFloat32;

  void Read(AttrReader& read) { order.Read(read("dtype", dtype)); }
};

struct TopKAttrs {
  enum class Result : std::uint8_t { kValue, kIndices, kMask, kBoth };

  SortAttrs order = {.is_ascend = false};
  int64_t k = 1;  // Below 1, the whole axis.
  Result ret_typ = Result::kIndices;
  DType dtype = kFloat32;

  void Read(AttrReader& read) {
    order.Read(read);
    read("k", k)("dtype", dtype);
    read("ret_typ", ret_typ,
         {{"value", Result::kValue},
          {"indices", Result::kIndices},
          {"mask", Result::kMask},
          {"both", Result::kBoth}});
  }
};

}  // namespace onnxferry::mxnet
