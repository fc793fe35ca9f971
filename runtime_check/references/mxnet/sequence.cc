// Operators on batches of padded sequences.

#include "frontend/mxnet/attrs/sequence.h"

#include <cmath>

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

Tensors HawkesLikelihood(const Tensor& intensities, const Tensor& alphas, const Tensor& betas,
                         const Tensor& states, const Tensor& all_lags, const Tensor& all_marks,
                         const Tensor& valid_lengths, const Tensor& max_times) {
  const int64_t batch = intensities.size(0);
  const int64_t processes = intensities.size(1);
  const int64_t steps = all_lags.size(1);
  const auto numbers = [](const Tensor& x, const Shape& shape) {
    return x.Reshaped(shape).ToVector<double>();
  };
  const std::vector<double> mu = numbers(intensities, {batch, processes});
  const std::vector<double> alpha = numbers(alphas, {processes});
  const std::vector<double> beta = numbers(betas, {processes});
  const std::vector<double> lags = numbers(all_lags, {batch, steps});
  const Ints marks = all_marks.Reshaped({batch, steps}).ToVector<int64_t>();
  const std::vector<double> lengths = numbers(valid_lengths, {batch});
  const std::vector<double> ends = numbers(max_times, {batch});
  std::vector<double> state = numbers(states, {batch, processes});
  std::vector<double> likelihood(batch);

  // A negative rate makes a decay grow, and it must overflow where MXNet's does.
  const auto stored = [wide = intensities.dtype() == kFloat64](double x) {
    return wide ? x : static_cast<float>(x);
  };
  for (int64_t i = 0; i < batch; ++i) {
    Require(lengths[i] <= steps, "a length is past the end of its sequence: ", lengths[i]);
    std::vector<double> last(processes);
    // Lets process k decay until `time`, and charges for the events that it should have had.
    const auto advance = [&](int64_t k, double time) {
      const int64_t at = i * processes + k;
      const double gap = time - std::exchange(last[k], time);
      const double decay = stored(std::exp(-beta[k] * gap));
      likelihood[i] -= stored(mu[at] * gap + alpha[k] * state[at] * (1 - decay));
      state[at] = stored(state[at] * decay);
      return at;
    };
    double time = 0;
    for (int64_t j = 0; j < lengths[i]; ++j) {
      const int64_t k = marks[i * steps + j];
      Require(k >= 0 && k < processes, "mark ", k, " is out of range");
      time += lags[i * steps + j];
      const int64_t at = advance(k, time);
      likelihood[i] += std::log(stored(mu[at] + alpha[k] * beta[k] * state[at]));
      state[at] += 1;
    }
    for (int64_t k = 0; k < processes; ++k) advance(k, ends[i]);
  }
  return {Tensor::Vector(likelihood).As(intensities.dtype()),
          Tensor::Of({batch, processes}, state).As(intensities.dtype())};
}

using enum Agreement;
constexpr Reference kSequence[] = {
    {"SequenceMask", Bind<Mask>, kExact},
    {"SequenceLast", Bind<Last>, kExact},
    {"SequenceReverse", Bind<Reverse>, kExact},
    {"_contrib_hawkesll", Bind<HawkesLikelihood>, kSummed},
};

}  // namespace

std::span<const Reference> SequenceReferences() { return kSequence; }

}  // namespace onnxferry::mxnet
