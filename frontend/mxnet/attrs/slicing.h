#pragma once

#include <optional>
#include <vector>

#include "frontend/attr_reader.h"
#include "frontend/mxnet/attrs/bounds.h"

namespace onnxferry::mxnet {

struct SliceAttrs {
  std::vector<std::optional<int64_t>> begin, end, step;
  bool allows_empty = false;
  void Read(AttrReader& read) {
    read.Required("begin", begin).Required("end", end)("step", step);
    read.FromGraph("is_np_shape", allows_empty);
  }
};

struct SliceAxisAttrs {
  int64_t axis = 0;
  int64_t begin = 0;
  std::optional<int64_t> end;
  void Read(AttrReader& read) { read.Required("axis", axis).Required("begin", begin)("end", end); }
};

struct SliceLikeAttrs {
  Ints axes;
  void Read(AttrReader& read) { read("axes", axes); }
};

struct SliceChannelAttrs {
  int64_t num_outputs = 1;
  int64_t axis = 1;
  bool squeeze_axis = false;
  void Read(AttrReader& read) {
    read.Required("num_outputs", num_outputs)("axis", axis)("squeeze_axis", squeeze_axis);
    RequirePositive("num_outputs", num_outputs);
  }
};

struct SplitAttrs {
  Ints indices;  // Where each part starts, if there are no `sections`.
  int64_t axis = 1;
  bool squeeze_axis = false;
  int64_t sections = 0;
  void Read(AttrReader& read) {
    read("indices", indices)("axis", axis)("squeeze_axis", squeeze_axis)("sections", sections);
    Require(sections > 0 || !indices.empty(), "neither indices nor sections is given");
  }
};

struct ReverseAttrs {
  Ints axis;
  void Read(AttrReader& read) { read.Required("axis", axis); }
};

struct DiagAttrs {
  int64_t k = 0;
  int64_t axis1 = 0;
  int64_t axis2 = 1;
  virtual void Read(AttrReader& read) {
    read("k", k)("axis1", axis1)("axis2", axis2);
    RequireWithin("k", k, -kMaxElements, kMaxElements);
  }
};

}  // namespace onnxferry::mxnet
