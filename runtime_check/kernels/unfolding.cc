#include "runtime_check/kernels/unfolding.h"

namespace onnxferry::kernels {

Unfolding::Unfolding(const Window& window, const Shape& image, const Shape& positions,
                     Interval columns)
    : step_(window.back().stride) {
  const int64_t taps = NumElements(KernelSizes(window));
  count_ = NumElements(Shape{taps, columns.size()});
  const WindowAxis& last = window.back();
  const int64_t width = positions.back();

  // Where a row of the grid starts in the plane under one tap, or -1 if it lies on padding.
  auto locate = [&](int64_t row, int64_t tap) -> int64_t {
    int64_t offset = 0;
    int64_t step = image.back();
    for (int64_t i = std::ssize(window) - 2; i >= 0; --i) {
      const WindowAxis& axis = window[i];
      const int64_t place =
          row % positions[i] * axis.stride + tap % axis.kernel * axis.dilation - axis.pad_before;
      if (place < 0 || place >= image[i]) return -1;
      offset += place * step;
      step *= image[i];
      row /= positions[i];
      tap /= axis.kernel;
    }
    return offset;
  };

  for (int64_t tap = 0; tap < taps && count_ > 0; ++tap) {
    const int64_t start = tap % last.kernel * last.dilation - last.pad_before;
    const Interval inside = StepsWithin(start, last.stride, width, image.back());
    for (int64_t row = columns.begin / width; row * width < columns.end; ++row) {
      const int64_t offset = locate(row, tap / last.kernel);
      const int64_t begin = std::max(inside.begin, columns.begin - row * width);
      const int64_t end = std::min(inside.end, columns.end - row * width);
      if (offset < 0 || begin >= end) continue;
      runs_.push_back({offset + start + begin * last.stride,
                       tap * columns.size() + row * width + begin - columns.begin, end - begin});
    }
  }
}

Shape KernelSizes(const Window& window) {
  Shape sizes;
  for (const WindowAxis& axis : window) sizes.push_back(axis.kernel);
  return sizes;
}

}  // namespace onnxferry::kernels
