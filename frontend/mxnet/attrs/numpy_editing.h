#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/error.h"
#include "frontend/mxnet/attrs/slicing.h"

namespace onnxferry::mxnet {

// Places along an axis: one index, a slice if there is a `step`, or else those in the last input.
struct PlacesAttrs {
  std::optional<int64_t> index, start, stop, step, axis;
  virtual void Read(AttrReader& read) {
    read("int_ind", index)("start", start)("stop", stop)("step", step)("axis", axis);
  }

  SliceAttrs slice() const { return {{start}, {stop}, {step}, true}; }
};

struct InsertAttrs : PlacesAttrs {
  std::optional<double> value;  // In place of the second input.
  void Read(AttrReader& read) override { PlacesAttrs::Read(read("val", value)); }
};

struct MaskAssignAttrs {
  int64_t start_axis = 0;
  void Read(AttrReader& read) { read("start_axis", start_axis); }
};

struct FillDiagonalAttrs {
  std::vector<double> values;  // Repeated as often as it takes.
  bool wrap = false;
  void Read(AttrReader& read) {
    read.Required("val", values)("wrap", wrap);
    Require(!values.empty(), "val is empty");
  }
};

struct ConstraintAttrs {
  std::string message = "Constraint violated.";
  void Read(AttrReader& read) { read("msg", message); }
};

}  // namespace onnxferry::mxnet
