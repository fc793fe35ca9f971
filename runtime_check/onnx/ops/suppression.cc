// Non-maximum suppression.

#include <algorithm>
#include <cmath>
#include <vector>

#include "runtime_check/kernels/parallel.h"
#include "runtime_check/onnx/op.h"

namespace onnxferry::ops {
namespace {

struct Box {
  float low[2];
  float high[2];
  float area;
};

Box ReadBox(const float* values, bool centred) {
  Box box{};
  for (int axis = 0; axis < 2; ++axis) {
    const float a = values[axis], b = values[axis + 2];
    box.low[axis] = centred ? a - b / 2 : std::min(a, b);
    box.high[axis] = centred ? a + b / 2 : std::max(a, b);
  }
  box.area = (box.high[0] - box.low[0]) * (box.high[1] - box.low[1]);
  return box;
}

bool OverlapsMoreThan(const Box& a, const Box& b, float threshold) {
  const float height = std::min(a.high[0], b.high[0]) - std::max(a.low[0], b.low[0]);
  const float width = std::min(a.high[1], b.high[1]) - std::max(a.low[1], b.low[1]);
  const float shared = height * width;
  return height > 0 && width > 0 && shared / (a.area + b.area - shared) > threshold;
}

struct Suppression {
  int64_t most_boxes;
  float overlap;
  std::optional<float> least_score;

  // Of equal scores, the earlier box comes first.
  Ints Select(const std::vector<Box>& boxes, const float* scores) const {
    Ints candidates;
    for (int64_t i = 0; i < std::ssize(boxes); ++i) {
      if (least_score ? scores[i] > *least_score : !std::isnan(scores[i])) candidates.push_back(i);
    }
    std::ranges::stable_sort(candidates, std::greater(), [&](int64_t i) { return scores[i]; });
    Ints kept;
    for (int64_t i : candidates) {
      if (std::ssize(kept) >= most_boxes) break;
      auto hides = [&](int64_t j) { return OverlapsMoreThan(boxes[i], boxes[j], overlap); };
      if (std::ranges::none_of(kept, hides)) kept.push_back(i);
    }
    return kept;
  }
};

Tensor NonMaxSuppression(const OpCall& call) {
  const Tensor &corners = call.input(0), &scores = call.input(1);
  if (scores.rank() != 3 || corners.shape() != Shape{scores.size(0), scores.size(2), 4}) {
    Reject("boxes ", ToString(corners.shape()), " do not suit scores ", ToString(scores.shape()));
  }
  const Suppression suppression = {
      .most_boxes = call.has(2) ? call.input(2).Item<int64_t>() : 0,
      .overlap = call.has(3) ? call.input(3).Item<float>() : 0,
      .least_score = call.has(4) ? std::optional(call.input(4).Item<float>()) : std::nullopt};
  const bool centred = call.Flag("center_point_box");
  const int64_t classes = scores.size(1), count = scores.size(2);
  Ints rows;
  for (int64_t image = 0; image < scores.size(0) && scores.count() > 0; ++image) {
    std::vector<Box> boxes;
    for (int64_t i = 0; i < count; ++i) {
      boxes.push_back(ReadBox(&corners.values<float>()[(image * count + i) * 4], centred));
    }
    std::vector<Ints> kept(classes);
    kernels::ParallelFor(classes, 50 * count, [&](int64_t begin, int64_t end) {
      for (int64_t c = begin; c < end; ++c) {
        kept[c] = suppression.Select(boxes, &scores.values<float>()[(image * classes + c) * count]);
      }
    });
    for (int64_t c = 0; c < classes; ++c) {
      for (int64_t i : kept[c]) rows.insert(rows.end(), {image, c, i});
    }
  }
  return Tensor::Of({std::ssize(rows) / 3, 3}, rows);
}

constexpr OnnxOp kOps[] = {{"NonMaxSuppression", NonMaxSuppression}};

}  // namespace

std::span<const OnnxOp> SuppressionOps() { return kOps; }

}  // namespace onnxferry::ops
