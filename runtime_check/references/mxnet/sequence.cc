// Operators on batches of padded sequences.

#include "frontend/mxnet/attrs/sequence.h"

#include "runtime_check/kernels/movement.h"
#include "runtime_check/reference.h"

namespace onnxferry::mxnet {
namespace {

// Applies `change` to each sequence of the batch, as [time, ...], and stacks the results.
Tensor ForEachSequence(const Tensor& x, const std::optional<Tensor>& given,
                       const SequenceAttrs& attrs, int64_t result_axis,
                       const std::function<Tensor(const Tensor&, int64_t length)>& change) {
  const int64_t batch = x.size(1 - attrs.axis);
  Require(given || !attrs.use_sequence_length, "the lengths are missing");
  const Ints lengths = attrs.use_sequence_length ? given->Reshaped({batch}).ToVector<int64_t>()
                                                 : Ints(batch, x.size(attrs.axis));
  Tensors results;
  for (int64_t i = 0; i < batch; ++i) {
    Require(lengths[i] >= 0, "a length is negative: ", lengths[i]);
    results.push_back(change(kernels::Pick(x, 1 - attrs.axis, i), lengths[i]));
  }
  return kernels::Stack(results, result_axis);
}

Tensor Mask(const Tensor& x, const std::optional<Tensor>& lengths, const SequenceAttrs& attrs,
            const SequenceMaskAttrs& mask) {
  return ForEachSequence(x, lengths, attrs, 1 - attrs.axis, [&](const Tensor& steps, int64_t n) {
    const Tensor kept = kernels::SliceAxis(steps, 0, {0, std::min(n, steps.size(0))});
    Shape padding = steps.shape();
    padding[0] -= kept.size(0);
    return kernels::Concat(Tensors{kept, Tensor::Full(x.dtype(), padding, mask.value)}, 0);
  });
}

Tensor Last(const Tensor& x, const std::optional<Tensor>& lengths, const SequenceAttrs& attrs) {
  return ForEachSequence(x, lengths, attrs, 0, [](const Tensor& steps, int64_t n) {
    Require(n >= 1, "an empty sequence has no last step");
    return kernels::Pick(steps, 0, n - 1);
  });
}

Tensor Reverse(const Tensor& x, const std::optional<Tensor>& lengths, const SequenceAttrs& attrs) {
  Require(attrs.axis == 0, "the axis must be 0");
  return ForEachSequence(x, lengths, attrs, 1, [](const Tensor& steps, int64_t n) {
    Tensors parts = kernels::Split(steps, 0, {n, steps.size(0) - n});
    parts[0] = kernels::Reverse(parts[0], 0);
    return kernels::Concat(parts, 0);
  });
}

using enum Agreement;
constexpr Reference kSequence[] = {
    {"SequenceMask", Bind<Mask>, kExact},
    {"SequenceLast", Bind<Last>, kExact},
    {"SequenceReverse", Bind<Reverse>, kExact},
};

}  // namespace

std::span<const Reference> SequenceReferences() { return kSequence; }

}  // namespace onnxferry::mxnet
