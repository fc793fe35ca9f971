#pragma once

#include <optional>

#include "core/error.h"
#include "frontend/attr_reader.h"

namespace onnxferry::mxnet {

struct ConcatAttrs {
  std::optional<int64_t> dim = 1;  // In MXNet 2.0, None flattens the inputs first.
  void Read(AttrReader& read) { read("dim", dim).Ignore({"num_args"}); }
};

struct StackAttrs {
  int64_t axis = 0;
  void Read(AttrReader& read) { read("axis", axis).Ignore({"num_args"}); }
};

struct TileAttrs {
  Ints reps;
  void Read(AttrReader& read) { read.Required("reps", reps); }
};

struct RepeatAttrs {
  int64_t repeats = 1;
  std::optional<int64_t> axis;
  void Read(AttrReader& read) { read.Required("repeats", repeats)("axis", axis); }
};

struct PadAttrs {
  enum class Mode : uint8_t { kConstant, kEdge, kReflect };
  Mode mode = Mode::kConstant;
  Ints pad_width;  // Before and after, for each axis in turn.
  double constant_value = 0;
  void Read(AttrReader& read) {
    using enum Mode;
    read.RequirePresent("mode");
    read("mode", mode, {{"constant", kConstant}, {"edge", kEdge}, {"reflect", kReflect}});
    read.Required("pad_width", pad_width)("constant_value", constant_value);
    Require(pad_width.size() == 8 || pad_width.size() == 10,
            "pad_width must have two entries for each axis, of 4 or 5");
    Require(Ints(pad_width.begin(), pad_width.begin() + 4) == Ints(4, 0),
            "the batch and channel axes cannot be padded");
  }
};

}  // namespace onnxferry::mxnet
