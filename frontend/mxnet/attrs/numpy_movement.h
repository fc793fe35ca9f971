#pragma once

#include <optional>

#include "core/error.h"
#include "frontend/mxnet/attrs/bounds.h"
#include "frontend/mxnet/attrs/joining.h"
#include "frontend/mxnet/attrs/release.h"
#include "frontend/mxnet/attrs/slicing.h"

namespace onnxferry::mxnet {

// For operators that take any number of inputs and nothing else. Some inherit a `dim` from Concat,
// which they never read.
struct InputListAttrs {
  void Read(AttrReader& read) { read.Ignore({"num_args", "dim"}); }
};

struct NumpyConcatAttrs {
  ConcatAttrs concat;
  void Read(AttrReader& read) {
    if (!SavedByMxnet2(read)) concat.dim = 0;
    concat.Read(read("axis", concat.dim));
  }
};

struct MoveAxisAttrs {
  Ints source, destination;
  void Read(AttrReader& read) {
    read.Required("source", source).Required("destination", destination);
    Require(source.size() == destination.size(), "source and destination must be equally long");
  }
};

struct RollAxisAttrs {
  int64_t axis = 0;
  int64_t start = 0;
  void Read(AttrReader& read) { read.Required("axis", axis)("start", start); }
};

struct NumpyBroadcastAttrs {
  static constexpr int64_t kKeep = -2;
  Ints shape;
  void Read(AttrReader& read) { read("shape", shape); }
};

struct FlipAttrs {
  std::optional<Ints> axis;
  void Read(AttrReader& read) { read.Required("axis", axis); }
};

struct RollAttrs {
  Ints shift;  // One for each axis, or one for all.
  std::optional<Ints> axis;
  void Read(AttrReader& read) {
    read.Required("shift", shift)("axis", axis);
    Require(shift.size() == 1 || (axis ? shift.size() == axis->size() : !shift.empty()),
            "expected one shift, or one for each axis");
  }
};

struct QuarterTurnAttrs {
  int64_t k = 1;
  Ints axes;
  void Read(AttrReader& read) {
    read("k", k)("axes", axes);
    Require(axes.size() == 2, "axes must name the two axes of the plane");
  }
};

struct NumpyPadAttrs {
  enum class Mode : uint8_t { kConstant, kEdge, kReflect, kSymmetric, kMaximum, kMinimum };
  Mode mode = Mode::kConstant;
  Ints before, after;
  double constant_value = 0;
  void Read(AttrReader& read) {
    using enum Mode;
    read("mode", mode,
         {{"constant", kConstant},
          {"edge", kEdge},
          {"reflect", kReflect},
          {"symmetric", kSymmetric},
          {"maximum", kMaximum},
          {"minimum", kMinimum}});
    // MXNet 2.0 spells it in the plural. Both versions reflect evenly, whatever the type.
    read("constant_value", constant_value)("constant_values", constant_value);
    read.Ignore({"reflect_type"});
    // A pair for each axis, but two lone numbers for a vector.
    std::vector<Ints> groups;
    read.Required("pad_width", groups);
    for (const Ints& group : groups) {
      for (int64_t width : group) {
        Require(width >= 0 && width <= kMaxElements, "cannot pad by ", width);
        (before.size() == after.size() ? before : after).push_back(width);
      }
    }
  }
};

struct RepeatsAttrs {
  Ints repeats;  // One for each element, or one for all.
  std::optional<int64_t> axis;
  void Read(AttrReader& read) { read.Required("repeats", repeats)("axis", axis); }
};

struct DiagonalAttrs : DiagAttrs {
  void Read(AttrReader& read) override { read("offset", k)("axis1", axis1)("axis2", axis2); }
};

struct WhichDiagonalAttrs {
  int64_t k = 0;
  void Read(AttrReader& read) {
    read("k", k);
    RequireWithin("k", k, -kMaxElements, kMaxElements);
  }
};

}  // namespace onnxferry::mxnet
