#pragma once

#include <optional>

#include "core/error.h"
#include "frontend/attr_reader.h"

namespace onnxferry::mxnet {

// What becomes of an index that is out of range.
enum class IndexMode : uint8_t { kClip, kWrap, kRaise };

struct TakeAttrs {
  int64_t axis = 0;
  IndexMode mode = IndexMode::kClip;
  void Read(AttrReader& read) {
    using enum IndexMode;
    read("axis", axis)("mode", mode, {{"clip", kClip}, {"wrap", kWrap}, {"raise", kRaise}});
  }
};

struct PickAttrs {
  int64_t axis = -1;
  bool keepdims = false;
  IndexMode mode = IndexMode::kClip;
  bool np_shape = false;
  void Read(AttrReader& read) {
    using enum IndexMode;
    read("axis", axis)("keepdims", keepdims)("mode", mode, {{"clip", kClip}, {"wrap", kWrap}});
    read.FromGraph("is_np_shape", np_shape);
  }
};

struct EmbeddingAttrs {
  int64_t input_dim = 0;
  int64_t output_dim = 0;
  void Read(AttrReader& read) {
    // The weight's own type decides that of the result.
    read.Required("input_dim", input_dim).Required("output_dim", output_dim);
    read.Ignore({"dtype", "sparse_grad"});
  }
};

struct OneHotAttrs {
  int64_t depth = 0;
  double on_value = 1;
  double off_value = 0;
  DType dtype = kFloat32;
  void Read(AttrReader& read) {
    read.Required("depth", depth)("on_value", on_value)("off_value", off_value)("dtype", dtype);
  }
};

// The shape that coordinates refer to.
struct IndexedShapeAttrs {
  Ints shape;
  void Read(AttrReader& read) {
    read.Required("shape", shape);
    Require(!shape.empty(), "shape must have at least one size");
  }
};

struct BooleanMaskAttrs {
  int64_t axis = 0;
  void Read(AttrReader& read) { read("axis", axis); }
};

struct IndexArrayAttrs {
  std::optional<Ints> axes;
  void Read(AttrReader& read) { read("axes", axes); }
};

struct AssignedScalarAttrs {
  double scalar = 0;
  void Read(AttrReader& read) { read("scalar", scalar); }
};

}  // namespace onnxferry::mxnet
