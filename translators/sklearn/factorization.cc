// Estimators that solve for each row's code over fitted components. They stop short of the optimum,
// so these take the same steps as scikit-learn, and stop where it does.

#include <numbers>

#include "onnx_emit/linalg/matrices.h"
#include "onnx_emit/reductions.h"
#include "translators/sklearn/common/arrays.h"
#include "translators/sklearn/common/pairwise.h"
#include "translators/sklearn/common/scores.h"
#include "translators/translator.h"

namespace onnxferry::sklearn {
namespace {

Value Total(Value matrix) { return ReduceSum(matrix, {0, 1}); }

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
  const Value products = Like(x, solver.gram);
  const Value gram = products + IdentityFor(products, h.size(0)) * penalty.l2;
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
  Tensor sums;             // Of each component, for beta 1.
  void Read(AttrReader& read) { read("beta", beta)("sums", sums)("minibatch", minibatch); }
};

// x is about codes * h.
struct Factorization {
  Value x;
  Value h;
  Value gram;
  Value sums;  // In the type that they were fitted in.
  double beta;
  PenaltyAttrs penalty;

  static Value Floored(Value product) { return Maximum(product, Epsilon(kFloat32)); }

  // The parts of the gradient that raise the codes, and that lower them.
  Value Push(Value codes) const {
    if (beta == 2) return Products(x, h);
    const Value product = MatMul(codes, h);
    return Products(x * Pow(beta < 2 ? Floored(product) : product, beta - 2), h);
  }
  Value Pull(Value codes) const {
    if (beta == 2) return MatMul(codes, gram) + penalty.l1;
    if (beta == 1) return Cast(sums + penalty.l1, x.dtype());
    const Value product = MatMul(codes, h);
    return Products(Pow(beta < 1 ? Floored(product) : product, beta - 1), h) + penalty.l1;
  }

  Value Updated(Value codes) const {
    const Value pull = Pull(codes) + codes * penalty.l2;
    const Value ratio = Push(codes) / Where(pull == 0, Epsilon(kFloat32), pull);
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
  auto update = [&](Value, const Values& state) {
    const Value codes = problem.Updated(state[0]);
    if (solver.tolerance == 0) return Step{.states = {codes}};
    const Value change = codes - state[0];
    const Value share = Sqrt(Total(change * change) / Total(codes * codes));
    return Step{.states = {codes}, .go_on = !(share <= solver.tolerance)};
  };
  return Loop(start.builder(), solver.steps, {}, {start}, update).states[0];
}

Value UntilErrorSettles(const Factorization& problem, Value start, const SolverAttrs& solver) {
  const Value first = problem.Error(start);
  auto update = [&](Value i, const Values& state) {
    // NMF keeps the sums from step to step, and adds the penalty to them each time.
    Factorization now = problem;
    now.sums = problem.sums + Cast(i, problem.sums.dtype()) * problem.penalty.l1;
    Value codes = now.Updated(state[0]);
    if (problem.beta < 1) codes = Where(codes < Epsilon(kFloat64), 0, codes);
    if (solver.tolerance == 0) return Step{.states = {codes, state[1]}};
    const Value due = Mod(i, 10) == 9;
    auto measure = [&] { return Values{problem.Error(codes)}; };
    const Value error = If(due, measure, [&] { return Values{state[1]}; })[0];
    const Value settled = due & ((state[1] - error) / first < solver.tolerance);
    return Step{.states = {codes, error}, .go_on = !settled};
  };
  return Loop(start.builder(), solver.steps, {}, {start, first}, update).states[0];
}

Value MultiplicativeUpdates(Value input, const SolverAttrs& solver, const PenaltyAttrs& penalty,
                            const DivergenceAttrs& attrs) {
  const Value x = AsFloats(input);
  const Value h = Like(x, solver.components);
  const Value sums = x.builder().Constant(attrs.sums);
  const Value start = Expand(Sqrt(ReduceMean(x, {0, 1}) / h.size(0)), {x.size(0), h.size(0)});
  const auto solve = attrs.minibatch ? UntilCodesSettle : UntilErrorSettles;
  return solve({x, h, Like(x, solver.gram), sums, attrs.beta, penalty}, start, solver);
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

constexpr Translator kFactorization[] = {
    {"coordinate_descent", Bind<CoordinateDescent>},
    {"multiplicative_updates", Bind<MultiplicativeUpdates>},
    {"topics", Bind<Topics>},
};

}  // namespace

std::span<const Translator> FactorizationTranslators() { return kFactorization; }

}  // namespace onnxferry::sklearn
