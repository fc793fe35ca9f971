// The likelihood of marked events under Hawkes processes.

#include <cmath>

#include "runtime_check/reference.h"

namespace onnxferry::mxnet {
namespace {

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

constexpr Reference kHawkes[] = {
    {"_contrib_hawkesll", Bind<HawkesLikelihood>, Agreement::kSummed},
};

}  // namespace

std::span<const Reference> HawkesReferences() { return kHawkes; }

}  // namespace onnxferry::mxnet
