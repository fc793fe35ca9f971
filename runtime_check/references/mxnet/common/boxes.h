#pragma once

// Boxes in the precision of their tensor, since a rounding may decide what is suppressed.

#include <algorithm>
#include <map>
#include <vector>

#include "frontend/mxnet/attrs/boxes.h"

namespace onnxferry::mxnet {

template <typename T>
struct Box {
  T low[2];
  T high[2];
  T area;

  explicit Box(const T* numbers, BoxFormat format = BoxFormat::kCorner) {
    const bool centred = format == BoxFormat::kCenter;
    T size[2];
    for (int axis : {0, 1}) {
      const T first = numbers[axis], second = numbers[axis + 2];
      low[axis] = centred ? first - second / 2 : first;
      high[axis] = centred ? first + second / 2 : second;
      size[axis] = centred ? second : second - first;
    }
    area = size[0] < 0 || size[1] < 0 ? 0 : size[0] * size[1];
  }

  T Shared(const Box& other) const {
    auto side = [&](int axis) {
      return std::max<T>(
          0, std::min(high[axis], other.high[axis]) - std::max(low[axis], other.low[axis]));
    };
    return side(0) * side(1);
  }

  T Iou(const Box& other) const {
    const T shared = Shared(other);
    return shared / (area + other.area - shared);
  }
};

// The best `count` of `positions`, by descending score and then in the order that they came in.
template <typename Score>
Ints BestFirst(Ints positions, int64_t count, const Score& score) {
  auto better = [&](int64_t a, int64_t b) {
    return score(a) > score(b) || (score(a) == score(b) && a < b);
  };
  if (count < std::ssize(positions)) {
    std::nth_element(positions.begin(), positions.begin() + count, positions.end(), better);
    positions.resize(count);
  }
  std::sort(positions.begin(), positions.end(), better);
  return positions;
}

// Is offered boxes from the best to the worst, and keeps those that no kept box of their class
// hides.
template <typename T>
class Suppressor {
 public:
  template <typename Hides>
  bool Keeps(const Box<T>& box, int64_t id, const Hides& hides) {
    std::vector<Box<T>>& kept = kept_[id];
    if (std::ranges::any_of(kept, [&](const Box<T>& better) { return hides(better, box); })) {
      return false;
    }
    kept.push_back(box);
    return true;
  }

 private:
  std::map<int64_t, std::vector<Box<T>>> kept_;
};

}  // namespace onnxferry::mxnet
