#include "runtime_check/references/mxnet/common/joining.h"

#include "runtime_check/kernels/indexing.h"
#include "runtime_check/kernels/movement.h"
#include "runtime_check/references/mxnet/common/axis.h"

namespace onnxferry::mxnet {

AlongAxis::AlongAxis(const Tensor& input, std::optional<int64_t> given)
    : x(given ? input : input.Reshaped({input.count()})),
      axis(CheckedAxis(given.value_or(0), x.rank())) {}

Tensor Join(std::span<const Tensor> inputs, const ConcatAttrs& attrs) {
  Require(!inputs.empty(), "there is nothing to join");
  if (attrs.dim) return kernels::Concat(inputs, CheckedAxis(*attrs.dim, inputs[0].rank()));
  Tensors flat;
  for (const Tensor& x : inputs) flat.push_back(x.Reshaped({x.count()}));
  return kernels::Concat(flat, 0);
}

Tensor Repeat(const Tensor& input, const RepeatAttrs& attrs) {
  if (attrs.repeats == 0) return Tensor::Zeros(input.dtype(), {0});
  const auto [x, axis] = AlongAxis(input, attrs.axis);
  Tensor sources = kernels::Iota(NumElements(Shape{x.size(axis), attrs.repeats}));
  for (int64_t& source : sources.mutable_values<int64_t>()) source /= attrs.repeats;
  return kernels::Gather(x, sources, axis);
}

}  // namespace onnxferry::mxnet
