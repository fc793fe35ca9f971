#pragma once

#include "frontend/attr_reader.h"
#include "frontend/mxnet/attrs/bounds.h"

namespace onnxferry::mxnet {

struct DotAttrs {
  bool transpose_a = false;
  bool transpose_b = false;
  void Read(AttrReader& read) {
    read("transpose_a", transpose_a)("transpose_b", transpose_b).Ignore({"forward_stype"});
  }
};

struct GemmAttrs {
  DotAttrs dot;
  double alpha = 1;
  int64_t axis = -2;  // Along which the rows are numbered.
  void Read(AttrReader& read) { dot.Read(read("alpha", alpha)("axis", axis)); }
};

struct GemmAddendAttrs {
  double beta = 1;
  void Read(AttrReader& read) { read("beta", beta); }
};

struct SyrkAttrs {
  bool transpose = false;
  double alpha = 1;
  void Read(AttrReader& read) { read("transpose", transpose)("alpha", alpha); }
};

struct TrmmAttrs {
  bool transpose = false;
  double alpha = 1;
  bool rightside = false;
  bool lower = true;
  void Read(AttrReader& read) {
    read("transpose", transpose)("alpha", alpha)("rightside", rightside)("lower", lower);
  }
};

// Positive above the main diagonal.
struct OffsetAttrs {
  int64_t offset = 0;
  void Read(AttrReader& read) {
    read("offset", offset);
    RequireWithin("offset", offset, -kMaxElements, kMaxElements);
  }
};

struct TriangleAttrs {
  int64_t offset = 0;
  bool lower = true;  // Counts only without an offset.
  void Read(AttrReader& read) {
    OffsetAttrs diagonal;
    diagonal.Read(read("lower", lower));
    offset = diagonal.offset;
  }
};

struct DeterminantAttrs {
  bool np_shape = false;
  void Read(AttrReader& read) { read.FromGraph("is_np_shape", np_shape); }
};

struct KhatriRaoAttrs {
  static void Read(AttrReader& read) { read.Ignore({"num_args"}); }
};

}  // namespace onnxferry::mxnet
