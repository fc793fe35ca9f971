#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "runtime_check/kernels/float_lane.h"
#include "runtime_check/kernels/parallel.h"
#include "runtime_check/kernels/resampling.h"
#include "runtime_check/onnx/interpolation.h"
#include "runtime_check/onnx/op.h"

namespace onnxferry::ops {
namespace {

using kernels::Tap;

class Sampler {
 public:
  explicit Sampler(const OpCall& call) : aligned_(call.Flag("align_corners")) {
    const std::string mode = call.String("mode", "linear");
    if (mode == "nearest") {
      radius_ = 0;
    } else if (mode == "cubic" || mode == "bicubic") {
      radius_ = 2;
    } else {
      Require(mode == "linear" || mode == "bilinear", "unknown mode \"", mode, "\"");
    }
    const std::string padding = call.String("padding_mode", "zeros");
    clamps_ = padding == "border";
    reflects_ = padding == "reflection";
    Require(clamps_ || reflects_ || padding == "zeros", "unknown padding_mode \"", padding, "\"");
  }

  // Extends each of the taps along one more axis, around a coordinate that runs from -1 to 1.
  template <typename T>
  void Extend(const std::vector<Tap>& taps, T coordinate, int64_t size,
              std::vector<Tap>& extended) const {
    extended.clear();
    double x = aligned_ ? (coordinate + 1) / 2 * (size - 1) : ((coordinate + 1) * size - 1) / 2;
    if (radius_ == 0) x = std::nearbyint(x);
    if (!(std::abs(x) < kMaxElements)) x = x > 0 ? kMaxElements : -kMaxElements;
    const auto below = static_cast<int64_t>(std::floor(x));
    for (int64_t i = below - std::max(radius_ - 1, 0); i <= below + radius_; ++i) {
      const int64_t index = Padded(i, size);
      if (index < 0 || index >= size) continue;
      const double weight = radius_ == 2 ? CubicWeight(i - x, -0.75) : LinearWeight(i - x);
      for (const Tap& tap : taps)
        extended.push_back({tap.index * size + index, tap.weight * weight});
    }
  }

 private:
  // The element that stands at `i` on the padded axis. It is out of range where padding is zero.
  int64_t Padded(int64_t i, int64_t size) const {
    if (clamps_) return std::min(std::max<int64_t>(i, 0), size - 1);
    if (!reflects_) return i;
    if (size <= 1) return 0;
    const int64_t period = aligned_ ? 2 * size - 2 : 2 * size;
    const int64_t phase = (i % period + period) % period;
    return phase < size ? phase : period - phase - (aligned_ ? 0 : 1);
  }

  bool aligned_;
  bool clamps_;
  bool reflects_;
  int radius_ = 1;
};

Tensor GridSample(const OpCall& call) {
  const Tensor &x = call.input(0), &grid = call.input(1);
  const int64_t rank = x.rank() - 2;
  if (rank < 1 || grid.rank() != x.rank() || grid.size(0) != x.size(0) || grid.size(-1) != rank) {
    Reject("grid ", ToString(grid.shape()), " does not suit input ", ToString(x.shape()));
  }
  constexpr int64_t kMostAxes = 8;  // Each axis multiplies the taps of a sample.
  if (rank > kMostAxes) Refuse("cannot sample along ", rank, " axes; the limit is ", kMostAxes);
  const Sampler sampler(call);
  const int64_t channels = x.size(1);
  Shape shape(grid.shape().begin(), grid.shape().end() - 1);
  shape.insert(shape.begin() + 1, channels);
  const int64_t input_area = NumElements(std::span(x.shape()).subspan(2));
  const int64_t area = NumElements(std::span(shape).subspan(2));

  return kernels::InFloatLane(x, [&]<typename T>(const T* planes) {
    Tensor y = Tensor::Uninitialized(DTypeOf<T>(), shape);
    T* out = y.mutable_values<T>().data();
    const std::vector<T> coordinates = grid.ToVector<T>();
    kernels::ParallelFor(x.size(0) * area, 50 + 8 * channels, [&](int64_t begin, int64_t end) {
      std::vector<Tap> taps, extended;
      for (int64_t point = begin; point < end; ++point) {
        taps = {Tap()};
        for (int64_t axis = 0; axis < rank; ++axis) {  // The grid names the innermost axis first.
          sampler.Extend(taps, coordinates[(point + 1) * rank - 1 - axis], x.size(axis + 2),
                         extended);
          taps.swap(extended);
        }
        const int64_t first = point / area * channels;
        for (int64_t plane = first; plane < first + channels; ++plane) {
          double sum = 0;
          for (const Tap& tap : taps) sum += tap.weight * planes[plane * input_area + tap.index];
          out[plane * area + point % area] = sum;
        }
      }
    });
    return y;
  });
}

constexpr OnnxOp kOps[] = {{"GridSample", GridSample}};

}  // namespace

std::span<const OnnxOp> GridSampleOps() { return kOps; }

}  // namespace onnxferry::ops
