#pragma once

#include <vector>

#include "core/shape.h"

namespace onnxferry::kernels {

// How a window slides along one spatial axis. At position p, its tap k lies on element
// `p * stride + k * dilation - pad_before`. A tap outside the image lies on padding.
struct WindowAxis {
  int64_t kernel = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t pad_before = 0;
  int64_t pad_after = 0;  // Only an average that counts padding needs it.
  int64_t output = 0;     // The size of the kernel's result along this axis.
};

// One entry for each axis after the batch and the channels.
using Window = std::vector<WindowAxis>;

// The sizes of a kernel's result. Rejects a window that does not suit an input of shape `input`,
// or whose numbers are not positive where they must be, or are large enough to overflow.
Shape CheckedOutputSizes(const Window& window, const Shape& input);

struct Interval {
  int64_t begin = 0;
  int64_t end = 0;

  int64_t size() const { return end - begin; }
};

// Those i in [0, count) for which `start + i * step` lies in [0, size).
Interval StepsWithin(int64_t start, int64_t step, int64_t count, int64_t size);

}  // namespace onnxferry::kernels
