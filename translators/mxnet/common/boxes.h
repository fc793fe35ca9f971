#pragma once

// The geometry of boxes, which lie along the last axis, and their suppression.

#include <vector>

#include "frontend/mxnet/attrs/boxes.h"
#include "onnx_emit/ops.h"

namespace onnxferry::mxnet {

// Demands float32 or float64.
void RequireWideFloat(Value x, const std::string& what);

// A constant vector of the dtype of `like`.
Value FloatsLike(Value like, const std::vector<float>& numbers);
// 0, 1, ..., count - 1, in the dtype of `like`.
Value IotaLike(Value like, const Size& count);
// Element `index` of the last axis, without the axis.
Value Column(Value x, int64_t index);
// Takes `positions` [batch, k] from the second axis of `rows` [batch, n, width].
Value GatherRows(Value rows, Value positions);

// The halves of a box, each an x and a y.
struct Corners {
  Value low;
  Value high;

  Value Joined() const { return Concat({low, high}, -1); }
};
struct Extent {
  Value center;
  Value size;
};
Corners CornersOf(Value boxes, BoxFormat format = BoxFormat::kCorner);
Corners CornersOf(const Extent& extent);
Extent ExtentOf(Value boxes, BoxFormat format);

// The areas that two boxes share and that they cover. A box that is inside out has no area.
struct Overlap {
  Value shared;
  Value covered;
};
Overlap OverlapOf(Value a, Value b, BoxFormat format);

// The best of each image's boxes, by descending score and then by position. All are [batch, k].
struct Shortlist {
  Value positions;
  Value valid;  // False for what fills up the list of an image with too few valid boxes.
};
// A valid box has a score above minus infinity.
Shortlist BestBoxes(Value scores, Value valid, const Size& count);

struct Suppression {
  float threshold = 0;
  bool at_threshold = false;  // Whether an overlap that equals the threshold suppresses.
  BoxFormat format = BoxFormat::kCorner;
  // int64[batch, k]. If given, a box suppresses only those of its own class.
  Value classes;
  // A vector that lists every class once. It is worked out from `classes` if left out.
  Value class_list;
};
// Which of the `valid` ones among `boxes` [batch, k, 4], best first, no better survivor overlaps.
Value Survivors(Value boxes, Value valid, const Suppression& suppression);

// The positions of the true elements of each row of `mask`, in order, and then of the others.
Shortlist TrueFirst(Value mask);
// The listed rows, with rows of -1 where the list is not valid.
Value ListedRows(Value rows, const Shortlist& list);
// Appends rows of -1 to `rows` [batch, k, width].
Value PadRows(Value rows, const Size& count);

}  // namespace onnxferry::mxnet
