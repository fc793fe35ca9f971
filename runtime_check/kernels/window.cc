#include "runtime_check/kernels/window.h"

#include <algorithm>

#include "core/error.h"

namespace onnxferry::kernels {

Shape CheckedOutputSizes(const Window& window, const Shape& input) {
  // With this bound, no position on an axis overflows.
  constexpr int64_t kLimit = int64_t{1} << 30;
  if (window.empty() || input.size() != window.size() + 2) {
    Reject("a window of ", window.size(), " axes does not suit an input of shape ",
           ToString(input));
  }
  Shape sizes;
  for (const WindowAxis& axis : window) {
    Require(std::min({axis.kernel, axis.stride, axis.dilation}) >= 1, "kernel ", axis.kernel,
            ", stride ", axis.stride, " and dilation ", axis.dilation, " must all be positive");
    const auto [least, most] = std::minmax(
        {axis.kernel, axis.stride, axis.dilation, axis.pad_before, axis.pad_after, axis.output});
    Require(least >= -kLimit && most <= kLimit, "a window's sizes must be within ", kLimit);
    if (axis.output < 0) Reject("the window is larger than its input of shape ", ToString(input));
    sizes.push_back(axis.output);
  }
  return sizes;
}

Interval StepsWithin(int64_t start, int64_t step, int64_t count, int64_t size) {
  auto steps_to_reach = [&](int64_t place) {
    return place <= start ? 0 : std::min(count, (place - start + step - 1) / step);
  };
  const int64_t begin = steps_to_reach(0);
  return {begin, std::max(begin, steps_to_reach(size))};
}

}  // namespace onnxferry::kernels
