// The fused steps of attention.

#include "frontend/mxnet/attrs/transformer.h"

#include "runtime_check/kernels/elementwise.h"
#include "runtime_check/kernels/matmul.h"
#include "runtime_check/kernels/movement.h"
#include "runtime_check/reference.h"

namespace onnxferry::mxnet {
namespace {

Tensor DivSqrtDim(const Tensor& x) {
  return kernels::Divide(x, Tensor::Full(x.dtype(), {}, std::sqrt(x.size(-1))));
}

// Splits [time, batch, heads * count * width] into `count` of [batch * heads, time, width].
Tensors Deinterleave(const Tensor& x, int64_t count, const HeadsAttrs& attrs) {
  Require(x.rank() == 3 && x.size(2) % attrs.heads == 0,
          "the input must be [time, batch, a multiple of heads]");
  const int64_t width = x.size(2) / attrs.heads / count;
  const Tensor by_head = x.Reshaped({x.size(0), x.size(1) * attrs.heads, count * width});
  return kernels::Split(kernels::MoveAxis(by_head, 0, 1), 2, Ints(count, width));
}

Tensor ScaledProducts(const Tensor& queries, const Tensor& keys) {
  const Tensor products = kernels::MatMul(queries, keys, {.b = true});
  return kernels::Multiply(products, Tensor::Full(keys.dtype(), {}, 1 / std::sqrt(keys.size(2))));
}

Tensor SelfQk(const Tensor& x, const HeadsAttrs& attrs) {
  const Tensors parts = Deinterleave(x, 3, attrs);
  return ScaledProducts(parts[0], parts[1]);
}

Tensor EncoderDecoderQk(const Tensor& queries, const Tensor& keys_values, const HeadsAttrs& attrs) {
  return ScaledProducts(Deinterleave(queries, 1, attrs)[0], Deinterleave(keys_values, 2, attrs)[0]);
}

template <int Count>
Tensor ValueAttention(const Tensor& x, const Tensor& attention, const HeadsAttrs& attrs) {
  const Tensor mixed = kernels::MatMul(attention, Deinterleave(x, Count, attrs).back());
  return kernels::MoveAxis(mixed, 1, 0).Reshaped({mixed.size(1), x.size(1), x.size(2) / Count});
}

// The rows of a [batch, time, heads, width] tensor, and the windows around them.
class Windows {
 public:
  Windows(const Tensor& x, const Tensor& dilation, const SlidingWindowAttrs& attrs)
      : shape_{x.size(0), x.size(1), x.size(2)},
        dilations_(dilation.Reshaped({x.size(2)}).As(kInt32).ToVector<int64_t>()),
        before_(attrs.w),
        length_(attrs.w + 1 + (attrs.symmetric ? attrs.w : 0)) {
    Require(x.rank() == 4, "the input must be [batch, time, heads, width]");
  }

  int64_t length() const { return length_; }
  int64_t BatchOf(int64_t row) const { return row / shape_[2] / shape_[1]; }
  int64_t TimeOf(int64_t row) const { return row / shape_[2] % shape_[1]; }
  Shape ShapeWith(int64_t width) const { return {shape_[0], shape_[1], shape_[2], width}; }

  // Visits each place of each row's window at which the sequence has a token.
  void ForEach(absl::FunctionRef<void(int64_t row, int64_t place, int64_t neighbour)> visit) const {
    const int64_t rows = NumElements(shape_);
    for (int64_t row = 0; row < rows; ++row) {
      for (int64_t place = 0; place < length_; ++place) {
        const int64_t shift = dilations_[row % shape_[2]] * (place - before_);
        const int64_t time = TimeOf(row) + shift;
        if (time >= 0 && time < shape_[1]) visit(row, place, row + shift * shape_[2]);
      }
    }
  }

 private:
  Shape shape_;
  Ints dilations_;
  int64_t before_;
  int64_t length_;
};

Tensor WindowScore(const Tensor& query, const Tensor& key, const Tensor& dilation,
                   const SlidingWindowAttrs& attrs) {
  const Windows windows(query, dilation, attrs);
  Require(key.shape() == query.shape(), "the keys must be shaped as the queries");
  const int64_t width = query.size(3);
  Tensor result = Tensor::Zeros(kFloat32, windows.ShapeWith(windows.length()));
  const std::span<float> scores = result.mutable_values<float>();
  const std::span<const float> queries = query.values<float>();
  const std::span<const float> keys = key.values<float>();
  windows.ForEach([&](int64_t row, int64_t place, int64_t neighbour) {
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int64_t i = 0; i < width; ++i)
      sum += queries[row * width + i] * keys[neighbour * width + i];
    scores[row * windows.length() + place] = sum;
  });
  return result;
}

Tensor WindowContext(const Tensor& score, const Tensor& value, const Tensor& dilation,
                     const SlidingWindowAttrs& attrs) {
  const Windows windows(value, dilation, attrs);
  Require(score.shape() == windows.ShapeWith(windows.length()), "the scores do not fit the values");
  const int64_t width = value.size(3);
  Tensor result = Tensor::Zeros(kFloat32, value.shape());
  const std::span<float> context = result.mutable_values<float>();
  const std::span<const float> scores = score.values<float>();
  const std::span<const float> values = value.values<float>();
  windows.ForEach([&](int64_t row, int64_t place, int64_t neighbour) {
    const float weight = scores[row * windows.length() + place];
    for (int64_t i = 0; i < width; ++i) {
      context[row * width + i] += weight * values[neighbour * width + i];
    }
  });
  return result;
}

Tensor WindowMask(const Tensor& score, const Tensor& dilation, const Tensor& valid_length,
                  const SlidingWindowAttrs& attrs) {
  const Windows windows(score, dilation, attrs);
  const Ints lengths = valid_length.Reshaped({score.size(0)}).ToVector<int64_t>();
  for (int64_t length : lengths) {
    Require(length <= score.size(1), "a length is past the end of its sequence: ", length);
  }
  Tensor result = Tensor::Zeros(kFloat32, windows.ShapeWith(windows.length()));
  const std::span<float> mask = result.mutable_values<float>();
  windows.ForEach([&](int64_t row, int64_t place, int64_t neighbour) {
    const int64_t latest = windows.TimeOf(std::max(row, neighbour));
    mask[row * windows.length() + place] = latest < lengths[windows.BatchOf(row)];
  });
  return result;
}

using enum Agreement;
constexpr Reference kTransformer[] = {
    {"_contrib_div_sqrt_dim", Bind<DivSqrtDim>, kRounded},
    {"_contrib_interleaved_matmul_selfatt_qk", Bind<SelfQk>, kSummed},
    {"_contrib_interleaved_matmul_selfatt_valatt", Bind<ValueAttention<3>>, kSummed},
    {"_contrib_interleaved_matmul_encdec_qk", Bind<EncoderDecoderQk>, kSummed},
    {"_contrib_interleaved_matmul_encdec_valatt", Bind<ValueAttention<2>>, kSummed},
    {"_contrib_sldwin_atten_score", Bind<WindowScore>, kSummed},
    {"_contrib_sldwin_atten_context", Bind<WindowContext>, kSummed},
    {"_contrib_sldwin_atten_mask_like", Bind<WindowMask>, kExact},
};

}  // namespace

std::span<const Reference> TransformerReferences() { return kTransformer; }

}  // namespace onnxferry::mxnet
