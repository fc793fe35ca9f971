// The operators of compact bilinear pooling, which MXNet runs only on a GPU.

#include "frontend/mxnet/attrs/sketching.h"

#include "onnx_emit/layers.h"
#include "onnx_emit/linalg/fourier.h"
#include "translators/mxnet/common/demands.h"
#include "translators/translator.h"

namespace onnxferry::mxnet {
namespace {

// The number of vectors along the last axis.
Size VectorCount(Value x) {
  RequireFloat(x, "the data");
  Require(x.rank() == 2 || x.rank() == 4, "the data must have rank 2 or 4, but has ", x.rank());
  return Product(x.sizes(0, -1));
}

// Gives `vectors` the dtype of x, and all its axes but the last.
Value InPlaceOf(Value x, Value vectors) {
  Sizes shape = x.sizes(0, -1);
  shape.push_back(Product(vectors.sizes(1)));
  return Cast(Reshape(vectors, shape), x.dtype());
}

Value CountSketch(Value x, Value buckets, Value signs, const CountSketchAttrs& attrs) {
  RequireShape(buckets, {1, x.size(-1)}, "h");
  RequireShape(signs, {1, x.size(-1)}, "s");
  const Value terms = WidenHalf(Reshape(x, {VectorCount(x), x.size(-1)}) * signs);
  const Value zeros = Full(x.builder(), terms.dtype(), {terms.size(0), attrs.out_dim}, 0);
  const Value places = Expand(Cast(buckets, kInt64), terms.shape());
  return InPlaceOf(x, ScatterElements(zeros, places, terms, 1, "add"));
}

// Real numbers go in, and real and imaginary parts come out in turns.
Value Fft(Value x, const FourierAttrs&) {
  const Value real = Reshape(WidenHalf(x), {VectorCount(x), x.size(-1), 1});
  return InPlaceOf(x, Fourier(Concat({real, FullLike(real, 0)}, 2), Turn::kForward));
}

Value InverseFft(Value x, const FourierAttrs&) {
  const Value pairs = Reshape(WidenHalf(x), {VectorCount(x), x.size(-1) / 2, 2});
  return InPlaceOf(x, Narrow(Fourier(pairs, Turn::kInverse), 2, 0, 1));
}

constexpr Translator kSketching[] = {
    {"_contrib_count_sketch", Bind<CountSketch>},
    {"_contrib_fft", Bind<Fft>},
    {"_contrib_ifft", Bind<InverseFft>},
};

}  // namespace

std::span<const Translator> SketchingTranslators() { return kSketching; }

}  // namespace onnxferry::mxnet
