// The fused steps of attention.

#include "frontend/mxnet/attrs/transformer.h"

#include "onnx_emit/layers.h"
#include "translators/mxnet/common/demands.h"
#include "translators/translator.h"

namespace onnxferry::mxnet {
namespace {

Value DivideByRootOfWidth(Value x) {
  const Value width = Cast(x.builder().Scalar(x.size(-1)), kFloat64);
  return x / Cast(Sqrt(width), x.dtype());
}

// `x` is [time, batch, heads * count * width]: each head has `count` projections, such as its
// query, key and value. Gives one of them as [time, batch * heads, width].
Value Projection(Value x, int64_t index, int64_t count, const HeadsAttrs& attrs) {
  RequireRank(x, 3, "the projections");
  RequireFloat(x, "the projections");
  const Size parts = Size(attrs.heads) * count;
  const Size width = x.size(2) / parts;
  if (width.known()) RequireEqual(x.size(2), width * parts, "the length of the last axis");
  const Size rows = x.size(1) * attrs.heads;
  if (count == 1) return Reshape(x, {x.size(0), rows, width});
  return Gather(Reshape(x, {x.size(0), rows, count, width}), x.builder().Scalar(Size(index)), 2);
}

Value Scores(Value queries, Value keys) {
  RequireEqual(keys.sizes(1), queries.sizes(1), "the number and width of the keys' heads");
  return MatMul(DivideByRootOfWidth(Transpose(queries, {1, 0, 2})), Transpose(keys, {1, 2, 0}));
}

Value SelfScores(Value x, const HeadsAttrs& attrs) {
  return Scores(Projection(x, 0, 3, attrs), Projection(x, 1, 3, attrs));
}

Value CrossScores(Value queries, Value keys_values, const HeadsAttrs& attrs) {
  const Value query_heads = Projection(queries, 0, 1, attrs);
  const Value key_heads = Projection(keys_values, 0, 2, attrs);
  RequireEqual(keys_values.size(1), queries.size(1), "the batch size of the keys");
  return Scores(query_heads, key_heads);
}

// The values are the last of `Count` projections.
template <int Count>
Value WeightedValues(Value x, Value attention, const HeadsAttrs& attrs) {
  const Value values = Projection(x, Count - 1, Count, attrs);
  RequireRank(attention, 3, "the attention");
  const Size queries = Count == 3 ? x.size(0) : attention.size(1);
  RequireShape(attention, {values.size(1), queries, x.size(0)}, "the attention");
  const Value mixed = MatMul(attention, Transpose(values, {1, 0, 2}));
  return Reshape(Transpose(mixed, {1, 0, 2}), {queries, x.size(1), values.size(2) * attrs.heads});
}

// Sliding windows work on [batch, time, heads, width]. Each head has a dilation of its own.

Size WindowLength(const SlidingWindowAttrs& attrs) {
  return Size(attrs.w) * (attrs.symmetric ? 2 : 1) + 1;
}

// How far each place of the window is from its own token, in dilations.
Value WindowOffsets(Builder& builder, const SlidingWindowAttrs& attrs) {
  return Iota(builder, WindowLength(attrs)) - attrs.w;
}

Value Dilations(Value dilation, Value x) {
  RequireRank(x, 4, "the first input");
  RequireShape(dilation, {x.size(2)}, "the dilations");
  return Cast(dilation, kInt64);
}

struct Neighbours {
  Value tokens;  // Shaped as the input.
  Value exist;   // [time, heads]
};

// The tokens at one place of every window. Taking the places one at a time, in a Scan, keeps the
// memory to that of the input.
Neighbours NeighboursAt(Value x, Value dilations, Value offset) {
  Builder& builder = x.builder();
  const Value time = Unsqueeze(Iota(builder, x.size(1)), {1}) + offset * dilations;
  const Value exist = (time >= 0) & (time < x.size(1));
  const Value rows = Where(exist, time, 0) * x.size(2) + Iota(builder, x.size(2));
  return {Gather(Reshape(x, {x.size(0), x.size(1) * x.size(2), x.size(3)}), rows, 1), exist};
}

Value WindowScores(Value queries, Value keys, Value dilation, const SlidingWindowAttrs& attrs) {
  const Value dilations = Dilations(dilation, queries);
  RequireShape(keys, queries.shape(), "the keys");
  const auto score = [&](const Values& place, const Values&) -> Step {
    const Neighbours neighbours = NeighboursAt(keys, dilations, place[0]);
    return {.rows = {Where(neighbours.exist, ReduceSum(queries * neighbours.tokens, {3}), 0)}};
  };
  return MoveAxis(Scan({WindowOffsets(keys.builder(), attrs)}, {}, score).stacked[0], 0, 3);
}

Value WindowContext(Value scores, Value values, Value dilation, const SlidingWindowAttrs& attrs) {
  const Value dilations = Dilations(dilation, scores);
  RequireRank(values, 4, "the values");
  RequireShape(scores, {values.size(0), values.size(1), values.size(2), WindowLength(attrs)},
               "the scores");
  const auto add = [&](const Values& place, const Values& sum) -> Step {
    const Neighbours neighbours = NeighboursAt(values, dilations, place[0]);
    const Value term = Unsqueeze(place[1], {3}) * neighbours.tokens;
    return {{sum[0] + Where(Unsqueeze(neighbours.exist, {2}), term, 0)}};
  };
  const Values places = {WindowOffsets(values.builder(), attrs), MoveAxis(scores, 3, 0)};
  return Scan(places, {FullLike(values, 0)}, add).states[0];
}

// 1 where both a token and its neighbour lie within the sequence's length.
Value WindowMask(Value scores, Value dilation, Value lengths, const SlidingWindowAttrs& attrs) {
  const Value dilations = Unsqueeze(Dilations(dilation, scores), {1});
  RequireEqual(scores.size(3), WindowLength(attrs), "the length of the window");
  RequireShape(lengths, {scores.size(0)}, "the lengths");
  const Value time = AlongAxis(Iota(scores.builder(), scores.size(1)), scores, 1);
  const Value neighbour = time + WindowOffsets(scores.builder(), attrs) * dilations;
  const Value end = AlongAxis(Cast(lengths, kInt64), scores, 0);
  return Cast((neighbour >= 0) & (neighbour < end) & (time < end), kFloat32);
}

constexpr Translator kTransformer[] = {
    {"_contrib_div_sqrt_dim", Bind<DivideByRootOfWidth>},
    {"_contrib_interleaved_matmul_selfatt_qk", Bind<SelfScores>},
    {"_contrib_interleaved_matmul_selfatt_valatt", Bind<WeightedValues<3>>},
    {"_contrib_interleaved_matmul_encdec_qk", Bind<CrossScores>},
    {"_contrib_interleaved_matmul_encdec_valatt", Bind<WeightedValues<2>>},
    {"_contrib_sldwin_atten_score", Bind<WindowScores>},
    {"_contrib_sldwin_atten_context", Bind<WindowContext>},
    {"_contrib_sldwin_atten_mask_like", Bind<WindowMask>},
};

}  // namespace

std::span<const Translator> TransformerTranslators() { return kTransformer; }

}  // namespace onnxferry::mxnet
