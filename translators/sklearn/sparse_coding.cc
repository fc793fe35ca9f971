// Codes that use few of a dictionary's K atoms. Each solver starts from the rows' products with the
// atoms, which are [N, K].

#include "translators/sklearn/common/arrays.h"
#include "translators/sklearn/common/pairwise.h"
#include "translators/sklearn/common/scores.h"
#include "translators/translator.h"

namespace onnxferry::sklearn {
namespace {

enum class Algorithm : uint8_t { kThreshold, kPursuit, kLeastAngle, kLasso };

struct CoderAttrs {
  Algorithm algorithm = Algorithm::kPursuit;
  Tensor atoms;
  Tensor gram;  // Their products with each other, in the type that they were fitted in.
  int64_t steps = 0;
  double alpha = 0;
  double tolerance = 0;
  bool positive = false;
  bool split_sign = false;
  void Read(AttrReader& read) {
    using enum Algorithm;
    read("algorithm", algorithm,
         {{"threshold", kThreshold},
          {"omp", kPursuit},
          {"lars", kLeastAngle},
          {"lasso_lars", kLasso}});
    read.Required("atoms", atoms)("gram", gram)("steps", steps)("alpha", alpha);
    read("tolerance", tolerance)("positive", positive)("split_sign", split_sign);
  }
};

Value Shrunk(Value correlations, const CoderAttrs& attrs) {
  if (attrs.positive) return Relu(correlations - attrs.alpha);
  return Sign(correlations) * Relu(Abs(correlations) - attrs.alpha);
}

// Orthogonal matching pursuit. Each row keeps an orthonormal basis of the atoms that it has taken,
// written over all atoms, and adds its projection on each new direction to its code.
Value MatchingPursuit(Value correlations, const CoderAttrs& attrs) {
  Builder& builder = correlations.builder();
  const Value gram = Like(correlations, attrs.gram);
  const Value places = Iota(builder, gram.size(0));
  auto take_atom = [&](Value step, const Values& state) {
    const Value code = state[0], basis = state[1];
    const Value left = correlations - MatMul(code, gram);
    const Value best = ArgMax(Abs(left), 1, true);
    const Value to_best = Gather(gram, best);
    const Value overlaps = MatMul(to_best, Transpose(basis, {0, 2, 1}));
    const Value new_part =
        GatherElements(Squeeze(to_best, {1}), best, 1) - ReduceSum(overlaps * overlaps, {2});
    const Value gain = GatherElements(left, best, 1);
    const Value helps = (gain * gain >= attrs.tolerance) & (new_part > attrs.tolerance) &
                        (GatherElements(code, best, 1) == 0);
    const Value rest = Cast(places == best, code.dtype()) - Squeeze(MatMul(overlaps, basis), {1});
    const Value direction = Where(helps, rest / Sqrt(new_part), 0);
    const Value is_step = Unsqueeze(Iota(builder, attrs.steps), {1}) == step;
    return Step{.states = {code + direction * ReduceSum(direction * correlations, {1}, true),
                           Where(is_step, Unsqueeze(direction, {1}), basis)}};
  };
  const Value basis =
      Full(builder, gram.dtype(), {correlations.size(0), attrs.steps, gram.size(0)}, 0);
  return Loop(builder, attrs.steps, {}, {FullLike(correlations, 0), basis}, take_atom).states[0];
}

Value Dot(Value a, Value b) { return ReduceSum(a * b, {1}, true); }
Value Outer(Value row) { return Transpose(row, {1, 0}) * row; }
Value PositiveOrInfinite(Value x) { return Where(x > 0, x, kInfinity); }

// Least-angle regression for one row. The code moves in straight lines, along which the active
// atoms stay equally correlated with what is left of the row.
Value LeastAngle(Value correlations, Value gram, const CoderAttrs& attrs) {
  Builder& builder = gram.builder();
  const bool lasso = attrs.algorithm == Algorithm::kLasso;
  const Value places = Iota(builder, gram.size(0));
  auto strengths = [&](Value left, Value signs) {
    return Where(signs == 0, attrs.positive ? left : Abs(left), -kInfinity);
  };
  auto level_of = [&](Value left, Value signs) {
    const Value most = ReduceMax(strengths(left, signs), {1}, true);
    return Where(IsInf(most), 0, most);
  };
  auto unfinished = [&](Value level) { return Reshape(level > attrs.alpha + attrs.tolerance, {}); };

  // `inverse` is that of the active atoms' Gram matrix, with zeros for the others.
  auto advance = [&](Value, const Values& state) {
    const Value code = state[0], crossed = state[3];
    Value signs = state[1], inverse = state[2];
    const Value left = correlations - MatMul(code, gram);
    const Value level = level_of(left, signs);

    // The strongest atom joins, unless the last step took a coefficient to zero.
    const Value joins = (places == ArgMax(strengths(left, signs), 1, true)) & !crossed;
    const Value overlaps = MatMul(Cast(joins, kFloat64), gram);
    const Value own_part = Cast(joins, kFloat64) - MatMul(overlaps, inverse);
    inverse = inverse + Outer(own_part) / Where(crossed, 1, Dot(own_part, overlaps));
    signs = Where(joins, Sign(left), signs);

    const Value direction = MatMul(signs, inverse);
    const Value slopes = MatMul(direction, gram);
    Value meets = PositiveOrInfinite((level - left) / (1 - slopes));
    if (!attrs.positive) meets = Minimum(meets, PositiveOrInfinite((level + left) / (1 + slopes)));
    Value length = Minimum(ReduceMin(Where(signs == 0, meets, kInfinity), {1}, true), level);
    const Value to_zero = PositiveOrInfinite(-code / direction);
    const Value first_zero = ReduceMin(to_zero, {1}, true);
    const Value crosses = first_zero < length;
    const Value crossing = crosses & (to_zero == first_zero);

    if (lasso) length = Minimum(length, first_zero);
    Value next = code + direction * length;
    signs = Where(crossing, lasso ? FullLike(signs, 0) : -signs, signs);
    if (lasso) {
      const Value leaving = Cast(crossing, kFloat64);
      const Value tied_in = MatMul(leaving, inverse);
      inverse = (inverse - Outer(tied_in) / Where(crosses, Dot(tied_in, leaving), 1)) *
                Outer(1 - leaving);
      next = Where(crossing, 0, next);
    }
    const Value reached = level_of(correlations - MatMul(next, gram), signs);
    const Value cut_short = code + (next - code) * ((level - attrs.alpha) / (level - reached));
    next = Where(reached < attrs.alpha - attrs.tolerance, cut_short, next);
    return Step{.states = {next, signs, inverse, crosses}, .go_on = unfinished(reached)};
  };
  const Value zeros = FullLike(correlations, 0);
  const Values start = {zeros, zeros, FullLike(gram, 0), Full(builder, kBool, {1, 1}, 0)};
  return Loop(builder, attrs.steps, unfinished(level_of(correlations, zeros)), start, advance)
      .states[0];
}

Value Solved(Value correlations, const CoderAttrs& attrs) {
  if (attrs.algorithm == Algorithm::kThreshold) return Shrunk(correlations, attrs);
  if (attrs.algorithm == Algorithm::kPursuit) return MatchingPursuit(correlations, attrs);
  const Value gram = Like(correlations, attrs.gram);
  return ForEachRow(correlations,
                    [&](Value row) { return Values{LeastAngle(row, gram, attrs)}; })[0];
}

Value SparseCode(Value x, const CoderAttrs& attrs, const HeadAttrs& head) {
  const Value code = Solved(Affine(Cast(x, kFloat64), attrs.atoms), attrs);
  return Finish(attrs.split_sign ? Relu(Concat({code, -code}, 1)) : code, head);
}

constexpr Translator kSparseCoding[] = {{"sparse_code", Bind<SparseCode>}};

}  // namespace

std::span<const Translator> SparseCodingTranslators() { return kSparseCoding; }

}  // namespace onnxferry::sklearn
