#include "runtime_check/kernels/normalization.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "core/error.h"
#include "runtime_check/kernels/float_lane.h"
#include "runtime_check/kernels/layout.h"
#include "runtime_check/kernels/parallel.h"

namespace onnxferry::kernels {
namespace {

// Sees the axes [first, end) as one.
AxisSplit SplitAround(const Shape& shape, int64_t first, int64_t end) {
  if (first < 0 || first > end || end > std::ssize(shape)) {
    Reject("axes ", first, " to ", end - 1, " are out of range for shape ", ToString(shape));
  }
  const std::span<const int64_t> sizes = shape;
  return {NumElements(sizes.first(first)), NumElements(sizes.subspan(first, end - first)),
          NumElements(sizes.subspan(end))};
}

// The parameter's elements, or `fallback` for each if it is undefined.
template <typename T>
std::vector<T> Parameter(const Tensor& parameter, int64_t count, T fallback) {
  if (!parameter.defined()) return std::vector<T>(count, fallback);
  if (parameter.count() != count) {
    Reject("expected a parameter of ", count, " elements, but found ", ToString(parameter.type()));
  }
  return parameter.ToVector<T>();
}

// (x - centre) * scale + shift, with one of each parameter for each index of the middle block.
Tensor Affine(const Tensor& x, AxisSplit blocks, const Tensor& centre, const Tensor& scale,
              const Tensor& shift) {
  return InFloatLane(x, [&]<typename T>(const T* in) {
    const std::vector<T> centres = Parameter<T>(centre, blocks.size, 0);
    const std::vector<T> scales = Parameter<T>(scale, blocks.size, 1);
    const std::vector<T> shifts = Parameter<T>(shift, blocks.size, 0);
    Tensor y = Tensor::Uninitialized(DTypeOf<T>(), x.shape());
    T* out = y.mutable_values<T>().data();
    // The innermost loop runs along the parameters, or else along the elements that share one.
    const bool along_parameters = blocks.inner == 1;
    const int64_t length = along_parameters ? blocks.size : blocks.inner;
    ParallelFor(length ? x.count() / length : 0, length, [&](int64_t begin, int64_t end) {
      for (int64_t row = begin; row < end; ++row) {
        const T* from = in + row * length;
        T* to = out + row * length;
        if (along_parameters) {
          const T *c = centres.data(), *a = scales.data(), *b = shifts.data();
#pragma omp simd
          for (int64_t i = 0; i < length; ++i) to[i] = (from[i] - c[i]) * a[i] + b[i];
        } else {
          const int64_t k = row % blocks.size;
          const T c = centres[k], a = scales[k], b = shifts[k];
#pragma omp simd
          for (int64_t i = 0; i < length; ++i) to[i] = (from[i] - c) * a + b;
        }
      }
    });
    return y;
  });
}

// The sum of (x - centre) ^ kPower over `count` elements that are `step` apart.
template <int kPower, typename T>
double SumOfPowers(const T* x, int64_t count, int64_t step, double centre) {
  auto term = [centre](double value) {
    return kPower == 1 ? value - centre : (value - centre) * (value - centre);
  };
  double sum = 0;
  if (step == 1) {
#pragma omp simd reduction(+ : sum) simdlen(8)
    for (int64_t i = 0; i < count; ++i) sum += term(x[i]);
  } else {
    for (int64_t i = 0; i < count; ++i) sum += term(x[i * step]);
  }
  return sum;
}

// Frameworks and runtimes square in the data's own type, and so get an infinite variance.
template <typename T>
bool AnySquareOverflows(const T* x, int64_t count, int64_t step, double centre) {
  for (int64_t i = 0; i < count; ++i) {
    const T distance = x[i * step] - centre;
    if (std::isinf(distance * distance)) return true;
  }
  return false;
}

}  // namespace

Tensor ScaleAndShift(const Tensor& x, int64_t axis, const Tensor& scale, const Tensor& shift) {
  return Affine(x, SplitAround(x.shape(), axis, axis + scale.rank()), {}, scale, shift);
}

Tensor NormalizeChannels(const Tensor& x, int64_t axis, const Moments& moments, double epsilon,
                         const Tensor& scale, const Tensor& shift) {
  const AxisSplit blocks = SplitAt(x.shape(), axis);
  const std::vector<double> variances = Parameter<double>(moments.variance, blocks.size, 1);
  std::vector<double> factors = Parameter<double>(scale, blocks.size, 1);
  for (int64_t c = 0; c < blocks.size; ++c) factors[c] /= std::sqrt(variances[c] + epsilon);
  return Affine(x, blocks, moments.mean, Tensor::Vector(factors), shift);
}

Moments ChannelMoments(const Tensor& x, int64_t axis) {
  const AxisSplit blocks = SplitAt(x.shape(), axis);
  const Tensor wide = x.As(kFloat64);
  const double* values = wide.values<double>().data();
  const auto count = static_cast<double>(blocks.outer * blocks.inner);
  std::vector<double> means(blocks.size), variances(blocks.size);
  for (int64_t row = 0; row < blocks.outer * blocks.size; ++row) {
    means[row % blocks.size] += SumOfPowers<1>(values + row * blocks.inner, blocks.inner, 1, 0);
  }
  for (double& mean : means) mean /= count;
  for (int64_t row = 0; row < blocks.outer * blocks.size; ++row) {
    const int64_t c = row % blocks.size;
    variances[c] += SumOfPowers<2>(values + row * blocks.inner, blocks.inner, 1, means[c]) / count;
  }
  return {Tensor::Vector(means), Tensor::Vector(variances)};
}

Standardized Standardize(const Tensor& x, int64_t first_axis, int64_t end_axis, double epsilon) {
  const AxisSplit blocks = SplitAround(x.shape(), first_axis, end_axis);
  Shape reduced = x.shape();
  std::fill(reduced.begin() + first_axis, reduced.begin() + end_axis, 1);
  Moments moments = {Tensor::Uninitialized(kFloat64, reduced),
                     Tensor::Uninitialized(kFloat64, reduced)};
  const std::span<double> means = moments.mean.mutable_values<double>();
  const std::span<double> variances = moments.variance.mutable_values<double>();
  const Tensor values = InFloatLane(x, [&]<typename T>(const T* in) {
    Tensor y = Tensor::Uninitialized(DTypeOf<T>(), x.shape());
    T* out = y.mutable_values<T>().data();
    ParallelFor(std::ssize(means), 3 * blocks.size, [&](int64_t begin, int64_t end) {
      const int64_t count = blocks.size, step = blocks.inner;
      for (int64_t line = begin; line < end; ++line) {
        const int64_t start = blocks.LineStart(line);
        const T* from = in + start;
        T* to = out + start;
        const double mean = means[line] = SumOfPowers<1>(from, count, step, 0) / count;
        variances[line] = SumOfPowers<2>(from, count, step, mean) / count;
        if (variances[line] * count > std::numeric_limits<T>::max() &&
            AnySquareOverflows(from, count, step, mean)) {
          variances[line] = HUGE_VAL;
        }
        const double factor = 1 / std::sqrt(variances[line] + epsilon);
        for (int64_t i = 0; i < count * step; i += step) to[i] = (from[i] - mean) * factor;
      }
    });
    return y;
  });
  return {values, moments};
}

Tensor NormalizeLocalResponse(const Tensor& x, const LocalResponse& response) {
  Require(response.before >= 0 && response.after >= 0, "the window's size must be positive");
  const AxisSplit blocks = SplitAt(x.shape(), 1);
  if (x.count() == 0) return x;
  const int64_t area = blocks.inner;
  return InFloatLane(x, [&]<typename T>(const T* in) {
    Tensor y = Tensor::Zeros(DTypeOf<T>(), x.shape());
    T* out = y.mutable_values<T>().data();
    const T bias = response.bias, scale = response.scale, power = -response.power;
    ParallelFor(blocks.outer * blocks.size, 20 * area, [&](int64_t begin, int64_t end) {
      for (int64_t plane = begin; plane < end; ++plane) {
        const int64_t channel = plane % blocks.size;
        const int64_t last = plane + std::min(response.after, blocks.size - 1 - channel);
        T* to = out + plane * area;
        for (int64_t other = plane - std::min(response.before, channel); other <= last; ++other) {
          const T* from = in + other * area;
#pragma omp simd
          for (int64_t i = 0; i < area; ++i) to[i] += from[i] * from[i];
        }
        const T* from = in + plane * area;
        for (int64_t i = 0; i < area; ++i) to[i] = from[i] * std::pow(bias + scale * to[i], power);
      }
    });
    return y;
  });
}

}  // namespace onnxferry::kernels
