// The operators of compact bilinear pooling, which MXNet runs only on a GPU.

#include "frontend/mxnet/attrs/sketching.h"

#include <complex>
#include <numbers>

#include "runtime_check/kernels/elementwise.h"
#include "runtime_check/kernels/float_lane.h"
#include "runtime_check/kernels/indexing.h"
#include "runtime_check/kernels/movement.h"
#include "runtime_check/reference.h"

namespace onnxferry::mxnet {
namespace {

using Complex = std::complex<double>;

Shape WithLength(Shape shape, int64_t length) {
  Require(!shape.empty(), "the data has no axes");
  shape.back() = length;
  return shape;
}

Tensor CountSketch(const Tensor& x, const Tensor& buckets, const Tensor& signs,
                   const CountSketchAttrs& attrs) {
  const Tensor terms = kernels::Widened(kernels::Multiply(x, signs));
  const Tensor zeros = Tensor::Zeros(terms.dtype(), WithLength(x.shape(), attrs.out_dim));
  return kernels::ScatterElements(zeros, kernels::Expand(buckets, x.shape()), terms, x.rank() - 1,
                                  kernels::Update::kAdd)
      .As(x.dtype());
}

// Transforms every `stride`th element of `x` into `out`, splitting by the smallest prime factor.
void Transform(const Complex* x, size_t stride, std::span<const Complex> roots,
               std::span<Complex> out) {
  const size_t n = out.size();
  if (n == 1) {
    out[0] = *x;
    return;
  }
  size_t radix = 2;
  while (n % radix != 0) ++radix;
  const size_t part = n / radix;
  std::vector<Complex> parts(n);
  for (size_t r = 0; r < radix; ++r) {
    Transform(x + r * stride, stride * radix, roots, std::span(parts).subspan(r * part, part));
  }
  for (size_t k = 0; k < n; ++k) {
    out[k] = 0;
    for (size_t r = 0; r < radix; ++r)
      out[k] += parts[r * part + k % part] * roots[r * k % n * stride];
  }
}

// As cuFFT does, this leaves the inverse unscaled.
std::vector<Complex> TransformLines(const std::vector<Complex>& lines, size_t n, int direction) {
  if (lines.empty()) return {};
  std::vector<Complex> roots(n);
  for (size_t k = 0; k < n; ++k)
    roots[k] = std::polar(1.0, direction * 2 * std::numbers::pi * k / n);
  std::vector<Complex> out(lines.size());
  for (size_t at = 0; at < lines.size(); at += n) {
    Transform(&lines[at], 1, roots, std::span(out).subspan(at, n));
  }
  return out;
}

Tensor Fft(const Tensor& x, const FourierAttrs&) {
  const std::vector<double> reals = x.ToVector<double>();
  std::vector<double> parts;
  for (Complex z : TransformLines({reals.begin(), reals.end()}, x.size(-1), -1)) {
    parts.insert(parts.end(), {z.real(), z.imag()});
  }
  return Tensor::Of(WithLength(x.shape(), 2 * x.size(-1)), parts).As(x.dtype());
}

Tensor InverseFft(const Tensor& x, const FourierAttrs&) {
  Require(x.size(-1) % 2 == 0, "the last axis must hold pairs, but has size ", x.size(-1));
  const std::vector<double> parts = x.ToVector<double>();
  std::vector<Complex> lines;
  for (size_t i = 0; i < parts.size(); i += 2) lines.emplace_back(parts[i], parts[i + 1]);
  std::vector<double> reals;
  for (Complex z : TransformLines(lines, x.size(-1) / 2, 1)) reals.push_back(z.real());
  return Tensor::Of(WithLength(x.shape(), x.size(-1) / 2), reals).As(x.dtype());
}

constexpr Reference kSketching[] = {
    {"_contrib_count_sketch", Bind<CountSketch>, Agreement::kSummed},
    {"_contrib_fft", Bind<Fft>, Agreement::kSummed},
    {"_contrib_ifft", Bind<InverseFft>, Agreement::kSummed},
};

}  // namespace

std::span<const Reference> SketchingReferences() { return kSketching; }

}  // namespace onnxferry::mxnet
