// Estimators that solve for each row's code over fitted components. They stop short of the optimum,
// so these take the same steps as scikit-learn, and stop where it does.

#include <numbers>

#include "onnx_emit/layers.h"
#include "onnx_emit/reductions.h"
#include "translators/sklearn/common/arrays.h"
#include "translators/sklearn/common/scores.h"
#include "translators/translator.h"

namespace onnxferry::sklearn {
namespace {

Value Total(Value matrix) { return ReduceSum(matrix, {0, 1}); }

// The dot product of each row of `a` with each row of `b`.
Value Products(Value a, Value b) { return Linear(a, b, {}); }

struct SolverAttrs {
  Tensor components;  // [K, F]
  Tensor gram;        // Their products with each other, in the type that they were fitted in.
  int64_t steps = 0;
  double tolerance = 0;
  void Read(AttrReader& read) {
    read.Required("components", components)("gram", gram)("steps", steps)("tolerance", tolerance);
  }
};

struct PenaltyAttrs {
  double l1 = 0;
  double l2 = 0;
  void Read(AttrReader& read) { read("l1", l1)("l2", l2); }
};

struct DescentAttrs {
  Tensor orders;  // [steps, K], or [1, K] if every step takes the components in one order.
  void Read(AttrReader& read) { read.Required("orders", orders); }
};

Value CoordinateDescent(Value input, const SolverAttrs& solver, const PenaltyAttrs& penalty,
                        const DescentAttrs& attrs) {
  Builder& builder = input.builder();
  const Value x = AsFloats(input);
  const Value h = Like(x, solver.components);
  const Value places = Iota(builder, h.size(0));
  const Value gram =
      Like(x, solver.gram) + Cast(Unsqueeze(places, {1}) == places, x.dtype()) * penalty.l2;
  const Value targets = Products(h, x) - penalty.l1;  // As the codes are here, this is [K, N].
  const Value zero = builder.Scalar(x.dtype(), 0);

  auto sweep = [&](Value step, const Values& state) {
    const Value order = Gather(builder.Constant(attrs.orders), Mod(step, attrs.orders.size(0)));
    auto update = [&](Value i, const Values& inner) {
      const Value t = Gather(order, Unsqueeze(i, {0}));
      const Value code = Gather(inner[0], t);
      const Value gradient = MatMul(Gather(gram, t), inner[0]) - Gather(targets, t);
      const Value curvature = Gather(Gather(gram, t), t, 1);
      const Value next = Where(curvature == 0, code, Relu(code - gradient / curvature));
      const Value violation = Total(Abs(Where(code == 0, Minimum(gradient, 0), gradient)));
      return Step{.states = {ScatterND(inner[0], Unsqueeze(t, {0}), next), inner[1] + violation}};
    };
    const Values swept = Loop(builder, h.size(0), {}, {state[0], zero}, update).states;
    const Value first = Where(step == 0, swept[1], state[1]);
    return Step{.states = {swept[0], first}, .go_on = swept[1] / first > solver.tolerance};
  };
  const Value codes =
      Loop(builder, solver.steps, {}, {FullLike(targets, 0), zero}, sweep).states[0];
  return Transpose(codes, {1, 0});
}

struct DivergenceAttrs {
  double beta = 2;
  bool minibatch = false;  // MiniBatchNMF watches the codes change, and NMF the divergence.
  Tensor sums;             // Of each component.
  void Read(AttrReader& read) { read("beta", beta)("sums", sums)("minibatch", minibatch); }
};

// x is about codes * h.
struct Factorization {
  Value x;
  Value h;
  Value fixed;  // What the update needs of h alone: its Gram matrix, or for beta 1 its row sums.
  double beta;
  PenaltyAttrs penalty;

  static Value Floored(Value product) { return Maximum(product, Epsilon(kFloat32)); }

  Value Updated(Value codes) const {
    const Value product = MatMul(codes, h);
    const Value above =
        Products(beta == 2 ? x : x * Pow(beta < 2 ? Floored(product) : product, beta - 2), h);
    const Value pull = beta == 2 ? MatMul(codes, fixed)
                       : beta == 1
                           ? fixed
                           : Products(Pow(beta < 1 ? Floored(product) : product, beta - 1), h);
    const Value below = pull + penalty.l1 + codes * penalty.l2;
    const Value ratio = above / Where(below == 0, Epsilon(kFloat32), below);
    if (beta >= 1 && beta <= 2) return codes * ratio;
    return codes * Pow(ratio, 1 / (beta < 1 ? 2 - beta : beta - 1));
  }

  Value Divergence(Value codes) const {
    const Value product = MatMul(codes, h);
    if (beta == 2) return Total((x - product) * (x - product)) / 2;
    auto where_present = [&](Value terms) { return Total(Where(x > Epsilon(kFloat32), terms, 0)); };
    const Value ratio = x / Floored(product);
    if (beta == 1) return where_present(x * Log(ratio) - x) + Total(product);
    if (beta == 0) return where_present(ratio - Log(ratio)) - x.count();
    const Value terms = Pow(x, beta) - x * Pow(Floored(product), beta - 1) * beta;
    return (where_present(terms) + Total(Pow(product, beta)) * (beta - 1)) / (beta * (beta - 1));
  }

  Value Error(Value codes) const { return Sqrt(Relu(Divergence(codes)) * 2); }
};

Value UntilCodesSettle(const Factorization& problem, Value start, const SolverAttrs& solver) {
  return Loop(start.builder(), solver.steps, {}, {start},
              [&](Value, const Values& state) {
                const Value codes = problem.Updated(state[0]);
                if (solver.tolerance == 0) return Step{.states = {codes}};
                const Value change = codes - state[0];
                const Value share = Sqrt(Total(change * change) / Total(codes * codes));
                return Step{.states = {codes}, .go_on = !(share <= solver.tolerance)};
              })
      .states[0];
}

Value UntilErrorSettles(const Factorization& problem, Value start, const SolverAttrs& solver) {
  const Value first = problem.Error(start);
  return Loop(start.builder(), solver.steps, {}, {start, first},
              [&](Value i, const Values& state) {
                Value codes = problem.Updated(state[0]);
                if (problem.beta < 1) codes = Where(codes < Epsilon(kFloat64), 0, codes);
                if (solver.tolerance == 0) return Step{.states = {codes, state[1]}};
                const Value due = Mod(i, 10) == 9;
                const Value error = If(
                    due, [&] { return Values{problem.Error(codes)}; },
                    [&] { return Values{state[1]}; })[0];
                return Step{.states = {codes, error},
                            .go_on = !(due & ((state[1] - error) / first < solver.tolerance))};
              })
      .states[0];
}

Value MultiplicativeUpdates(Value input, const SolverAttrs& solver, const PenaltyAttrs& penalty,
                            const DivergenceAttrs& attrs) {
  const Value x = AsFloats(input);
  const Value h = Like(x, solver.components);
  const Value start = Expand(Sqrt(ReduceMean(x, {0, 1}) / h.size(0)), {x.size(0), h.size(0)});
  const auto solve = attrs.minibatch ? UntilCodesSettle : UntilErrorSettles;
  const Value fixed = Like(x, attrs.beta == 1 ? attrs.sums : solver.gram);
  return solve({x, h, fixed, attrs.beta, penalty}, start, solver);
}

// Bernardo's algorithm AS 103, which scikit-learn uses. The true digamma differs by up to 1e-9.
Value RoughDigamma(Value x) {
  Value shifted = x;
  Value sum = FullLike(x, 0);
  for (int i = 0; i < 6; ++i) {
    const Value low = Cast(shifted < 6, x.dtype());
    sum = sum - low / shifted;
    shifted = shifted + low;
  }
  const Value r = 1 / (shifted * shifted);
  const Value series = Log(shifted) - 0.5 / shifted - r * (1.0 / 12 - r * (1.0 / 120 - r / 252));
  return Where(x <= 1e-6, -std::numbers::egamma - 1 / x, sum + series);
}

// exp(E[log p]) for each row of Dirichlet parameters.
Value GeometricMeans(Value counts) {
  const Size topics = counts.size(1);
  const Value digammas = RoughDigamma(Concat({counts, ReduceSum(counts, {1}, true)}, 1));
  return Exp(Narrow(digammas, 1, 0, topics) - Narrow(digammas, 1, topics, 1));
}

struct TopicAttrs {
  double prior = 0;
  void Read(AttrReader& read) { read("prior", prior); }
};

// Each row stops by itself.
Value Topics(Value input, const SolverAttrs& solver, const TopicAttrs& attrs) {
  Builder& builder = input.builder();
  const Value x = Cast(input, solver.components.dtype());
  const Value words = Like(x, solver.components);
  auto update = [&](Value, const Values& state) {
    const Value shares = GeometricMeans(state[0]);
    const Value explained = x / (MatMul(shares, words) + Epsilon(x.dtype()));
    const Value counts =
        Where(state[1], state[0], shares * Products(explained, words) + attrs.prior);
    const Value settled = ReduceMean(Abs(counts - state[0]), {1}, true) < solver.tolerance;
    return Step{.states = {counts, settled}, .go_on = !ReduceAll(settled, {0, 1})};
  };
  const Values start = {Full(builder, x.dtype(), {x.size(0), words.size(0)}, 1),
                        Full(builder, kBool, {x.size(0), 1}, 0)};
  return Linked(Loop(builder, solver.steps, {}, start, update).states[0], Link::kNormalized);
}

// Orthogonal matching pursuit. Each row keeps an orthonormal basis of the atoms that it has taken,
// written over all atoms, and adds its projection on each new direction to its code.
Value MatchingPursuit(Value correlations, const SolverAttrs& solver) {
  Builder& builder = correlations.builder();
  const Value gram = Like(correlations, solver.gram);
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
    const Value helps = (gain * gain >= solver.tolerance) & (new_part > solver.tolerance) &
                        (GatherElements(code, best, 1) == 0);
    const Value rest = Cast(places == best, code.dtype()) - Squeeze(MatMul(overlaps, basis), {1});
    const Value direction = Where(helps, rest / Sqrt(new_part), 0);
    const Value is_step = Unsqueeze(Iota(builder, solver.steps), {1}) == step;
    return Step{.states = {code + direction * ReduceSum(direction * correlations, {1}, true),
                           Where(is_step, Unsqueeze(direction, {1}), basis)}};
  };
  const Value basis =
      Full(builder, gram.dtype(), {correlations.size(0), solver.steps, gram.size(0)}, 0);
  return Loop(builder, solver.steps, {}, {FullLike(correlations, 0), basis}, take_atom).states[0];
}

struct CoderAttrs {
  std::optional<double> shrinkage;  // Given, it takes the place of matching pursuit.
  bool positive = false;
  bool split_sign = false;
  void Read(AttrReader& read) {
    read("shrinkage", shrinkage)("positive", positive)("split_sign", split_sign);
  }
};

Value SparseCode(Value input, const SolverAttrs& solver, const CoderAttrs& attrs,
                 const HeadAttrs& head) {
  const Value x = Cast(input, kFloat64);
  const Value correlations = Affine(x, solver.components);
  Value code = attrs.shrinkage ? Sign(correlations) * Relu(Abs(correlations) - *attrs.shrinkage)
                               : MatchingPursuit(correlations, solver);
  if (attrs.positive) code = Relu(code);
  return Finish(attrs.split_sign ? Relu(Concat({code, -code}, 1)) : code, head);
}

constexpr Translator kFactorization[] = {
    {"coordinate_descent", Bind<CoordinateDescent>},
    {"multiplicative_updates", Bind<MultiplicativeUpdates>},
    {"topics", Bind<Topics>},
    {"sparse_code", Bind<SparseCode>},
};

}  // namespace

std::span<const Translator> FactorizationTranslators() { return kFactorization; }

}  // namespace onnxferry::sklearn
