#pragma once

#include <optional>

#include "frontend/attr_reader.h"

namespace onnxferry::mxnet {

// The numbers that stand for something other than a size in a shape. -1 is always inferred.
struct ReshapeCodes {
  int64_t keep, keep_rest, merge, split;
  std::optional<int64_t> drop;
};
inline constexpr ReshapeCodes kClassicCodes = {0, -2, -3, -4, std::nullopt};
inline constexpr ReshapeCodes kNumpyCodes = {-2, -4, -5, -6, -3};

struct ReshapeAttrs {
  Ints shape;
  bool reverse = false;
  Ints target_shape;  // The older spelling, which applies when `shape` is empty.
  bool keep_highest = false;
  void Read(AttrReader& read) {
    read("shape", shape)("reverse", reverse);
    read("target_shape", target_shape)("keep_highest", keep_highest);
  }
};

struct NewShapeAttrs {
  Ints shape;
  // MXNet takes the elements in C order, whatever `order` says.
  virtual void Read(AttrReader& read) { read.Required("newshape", shape).Ignore({"order"}); }
};

struct CodedNewShapeAttrs : NewShapeAttrs {
  bool reverse = false;
  void Read(AttrReader& read) override { NewShapeAttrs::Read(read("reverse", reverse)); }
};

struct ReshapeLikeAttrs {
  std::optional<int64_t> lhs_begin, lhs_end, rhs_begin, rhs_end;
  void Read(AttrReader& read) {
    read("lhs_begin", lhs_begin)("lhs_end", lhs_end)("rhs_begin", rhs_begin)("rhs_end", rhs_end);
  }
};

struct ExpandDimsAttrs {
  int64_t axis = 0;
  void Read(AttrReader& read) { read.Required("axis", axis); }
};

struct SqueezeAttrs {
  std::optional<Ints> axis;
  void Read(AttrReader& read) { read("axis", axis); }
};

struct TransposeAttrs {
  Ints axes;
  void Read(AttrReader& read) { read("axes", axes); }
};

struct SwapAxisAttrs {
  int64_t dim1 = 0;
  int64_t dim2 = 0;
  void Read(AttrReader& read) { read("dim1", dim1)("dim2", dim2); }
};

struct BlockAttrs {
  int64_t block_size = 1;
  void Read(AttrReader& read) { read.Required("block_size", block_size); }
};

}  // namespace onnxferry::mxnet
