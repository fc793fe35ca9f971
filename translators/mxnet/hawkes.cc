// The likelihood of marked events under Hawkes processes.

#include "onnx_emit/layers.h"
#include "translators/mxnet/common/demands.h"
#include "translators/translator.h"

namespace onnxferry::mxnet {
namespace {

// Each mark has a process of its own. Gives the log likelihood, and the memory at `max_time`.
Values HawkesLikelihood(Value mu, Value alpha, Value beta, Value memory, Value lags, Value marks,
                        Value lengths, Value max_time) {
  RequireFloat(mu, "the intensity");
  RequireRank(mu, 2, "the intensity");
  RequireRank(lags, 2, "the lags");
  const Size& batch = mu.size(0);
  RequireShape(alpha, {mu.size(1)}, "alpha");
  RequireShape(beta, {mu.size(1)}, "beta");
  RequireShape(memory, mu.shape(), "the state");
  RequireShape(lags, {batch, lags.size(1)}, "the lags");
  RequireShape(marks, lags.shape(), "the marks");
  RequireShape(lengths, {batch}, "the lengths");
  RequireShape(max_time, {batch}, "max_time");
  const DType dtype = mu.dtype();
  for (Value* x : {&mu, &alpha, &beta, &memory, &lags, &lengths, &max_time}) *x = WidenHalf(*x);

  Builder& builder = mu.builder();
  const auto by_step = [](Value x) { return Unsqueeze(Transpose(x, {1, 0}), {2}); };
  const Value valid = Cast(Iota(builder, lags.size(1)), lengths.dtype()) < Unsqueeze(lengths, {1});
  const Value processes = Iota(builder, mu.size(1));
  const auto expected_events = [&](Value gap, Value state, Value decay) {
    return mu * gap + alpha * state * (1 - decay);
  };
  // Each process has its memory, the time of its last event, and its share of the likelihood.
  const Value zeros = FullLike(mu, 0);
  const Steps steps =
      Scan({by_step(CumSum(lags, 1)), by_step(Cast(marks, kInt64)), by_step(valid)},
           {memory, zeros, zeros}, [&](const Values& event, const Values& states) -> Step {
             const Value hit = (event[1] == processes) & event[2];
             const Value gap = event[0] - states[1];
             const Value decay = Exp(-beta * gap);
             const Value gain = Log(mu + alpha * beta * states[0] * decay) -
                                expected_events(gap, states[0], decay);
             return {{Where(hit, 1 + states[0] * decay, states[0]), Where(hit, event[0], states[1]),
                      Where(hit, states[2] + gain, states[2])}};
           });
  const Value gap = Unsqueeze(max_time, {1}) - steps.states[1];
  const Value decay = Exp(-beta * gap);
  const Value shares = steps.states[2] - expected_events(gap, steps.states[0], decay);
  return {Cast(ReduceSum(shares, {1}), dtype), Cast(decay * steps.states[0], dtype)};
}

constexpr Translator kHawkes[] = {
    {"_contrib_hawkesll", Bind<HawkesLikelihood>},
};

}  // namespace

std::span<const Translator> HawkesTranslators() { return kHawkes; }

}  // namespace onnxferry::mxnet
