// Every pooling here is separable, so it is done one axis at a time.

#include "runtime_check/kernels/pooling.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "runtime_check/kernels/float_lane.h"
#include "runtime_check/kernels/resampling.h"

namespace onnxferry::kernels {
namespace {

int64_t Start(const WindowAxis& axis, int64_t position) {
  return position * axis.stride - axis.pad_before;
}

AxisTaps TapsOnImage(const WindowAxis& axis, int64_t size) {
  CheckTapCount(axis.output, std::min(axis.kernel, size));
  AxisTaps taps(axis.output);
  for (int64_t position = 0; position < axis.output; ++position) {
    const int64_t start = Start(axis, position);
    const Interval inside = StepsWithin(start, axis.dilation, axis.kernel, size);
    for (int64_t k = inside.begin; k < inside.end; ++k) {
      taps[position].push_back({start + k * axis.dilation});
    }
  }
  return taps;
}

Shape PooledShape(const Tensor& x, const Window& window) {
  Shape shape = CheckedOutputSizes(window, x.shape());
  shape.insert(shape.begin(), {x.size(0), x.size(1)});
  return shape;
}

Tensor PoolEachAxis(Tensor x, const Window& window, decltype(Resample) resample) {
  const Shape shape = PooledShape(x, window);
  if (NumElements(shape) == 0) return Tensor::Zeros(x.dtype(), shape);
  for (int64_t axis = 2; axis < x.rank(); ++axis) {
    x = resample(x, axis, TapsOnImage(window[axis - 2], x.size(axis)));
  }
  return x;
}

Tensor WideSums(const Tensor& x, const Window& window) {
  return PoolEachAxis(Widened(x), window, Resample);
}

int64_t CountTaps(const WindowAxis& axis, int64_t position, int64_t size, Divisor divisor) {
  if (divisor == Divisor::kKernel) return axis.kernel;
  int64_t start = Start(axis, position);
  if (divisor == Divisor::kPaddedImage) {
    start += axis.pad_before;
    size += axis.pad_before + axis.pad_after;
  }
  return StepsWithin(start, axis.dilation, axis.kernel, size).size();
}

// The divisor at each place of an output plane.
std::vector<double> Divisors(const Window& window, const Shape& input, Divisor divisor) {
  std::vector<double> counts = {1};
  for (size_t i = 0; i < window.size(); ++i) {
    for (double count : std::exchange(counts, {})) {
      for (int64_t position = 0; position < window[i].output; ++position) {
        counts.push_back(count * CountTaps(window[i], position, input[i + 2], divisor));
      }
    }
  }
  return counts;
}

// The offsets into an image plane of the taps at one place of the output, in row-major order.
Ints OffsetsOfTaps(const std::vector<AxisTaps>& axes, const Shape& input, int64_t place,
                   int64_t output_area) {
  Ints offsets = {0};
  for (size_t i = 0; i < axes.size(); ++i) {
    output_area /= std::ssize(axes[i]);
    for (int64_t offset : std::exchange(offsets, {})) {
      for (const Tap& tap : axes[i][place / output_area % axes[i].size()]) {
        offsets.push_back(offset * input[i + 2] + tap.index);
      }
    }
  }
  return offsets;
}

}  // namespace

Window GlobalWindow(const Shape& input) {
  Window window;
  for (size_t axis = 2; axis < input.size(); ++axis) {
    window.push_back({.kernel = input[axis], .output = 1});
  }
  return window;
}

Tensor MaxPool(const Tensor& x, const Window& window) {
  return PoolEachAxis(x, window, ResampleMax);
}

Tensor ArgMaxPool(const Tensor& x, const Window& window) {
  Tensor result = Tensor::Uninitialized(kInt64, PooledShape(x, window));
  if (result.count() == 0) return result;
  std::vector<AxisTaps> axes;
  for (size_t i = 0; i < window.size(); ++i) axes.push_back(TapsOnImage(window[i], x.size(i + 2)));
  const std::vector<double> values = x.ToVector<double>();
  const std::vector<double> maxima = MaxPool(x, window).ToVector<double>();
  const int64_t planes = x.size(0) * x.size(1);
  const int64_t input_area = x.count() / planes;
  const int64_t output_area = result.count() / planes;
  const std::span<int64_t> found = result.mutable_values<int64_t>();
  for (int64_t place = 0; place < output_area; ++place) {
    const Ints offsets = OffsetsOfTaps(axes, x.shape(), place, output_area);
    for (int64_t plane = 0; plane < planes; ++plane) {
      const int64_t i = plane * output_area + place;
      const auto first = std::ranges::find_if(offsets, [&](int64_t offset) {
        return values[plane * input_area + offset] == maxima[i];
      });
      found[i] = first == offsets.end() ? -1 : *first;
    }
  }
  return result;
}

Tensor SumPool(const Tensor& x, const Window& window) { return WideSums(x, window).As(x.dtype()); }

Tensor AveragePool(const Tensor& x, const Window& window, Divisor divisor) {
  const Tensor sums = WideSums(x, window);
  if (sums.count() == 0) return sums.As(x.dtype());
  const std::vector<double> divisors = Divisors(window, x.shape(), divisor);
  const Tensor averages = InFloatLane(sums, [&]<typename T>(const T* from) {
    Tensor y = Tensor::Uninitialized(sums.dtype(), sums.shape());
    T* to = y.mutable_values<T>().data();
    for (int64_t plane = 0, planes = x.size(0) * x.size(1); plane < planes; ++plane) {
      for (double count : divisors) *to++ = *from++ / static_cast<T>(std::max(count, 1.0));
    }
    return y;
  });
  return averages.As(x.dtype());
}

}  // namespace onnxferry::kernels
