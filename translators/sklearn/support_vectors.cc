// libsvm's machines, which compute in float64 whatever they are given.

#include "onnx_emit/layers.h"
#include "translators/sklearn/common/arrays.h"
#include "translators/sklearn/common/class_pairs.h"
#include "translators/sklearn/common/pairwise.h"
#include "translators/sklearn/common/scores.h"
#include "translators/translator.h"

namespace onnxferry::sklearn {
namespace {

struct MachineAttrs {
  // Class after class. For a precomputed kernel, their columns in the input. A linear kernel has
  // none, and the features take their place.
  Tensor vectors;
  Tensor counts;  // Of each class's vectors.
  // [pairs, vectors]. Or [classes - 1, vectors]: a vector's weight against each other class.
  Tensor coef;
  Tensor intercept;
  KernelAttrs kernel;
  void Read(AttrReader& read) {
    read("vectors", vectors).Required("counts", counts);
    read.Required("coef", coef).Required("intercept", intercept);
    kernel.Read(read);
  }
};

// [N, vectors], summed one feature at a time.
Value SquaredGaps(Value x, Value vectors) {
  auto add = [](const Values& features, const Values& sums) {
    const Value gaps = Unsqueeze(features[0], {1}) - features[1];
    return Step{.states = {sums[0] + gaps * gaps}};
  };
  const Value zeros = Full(x.builder(), kFloat64, {x.size(0), vectors.size(0)}, 0);
  return Scan({Transpose(x, {1, 0}), Transpose(vectors, {1, 0})}, {zeros}, add).states[0];
}

// The whole exponent is one matrix product, since each further pass over [N, vectors] would take
// as long again. Its terms cancel, so they must be small when measured from `center`.
Value RadialBasis(Value x, Value vectors, Value center, double gamma) {
  constexpr double kLargestTerm = 1000;
  const Value centered = vectors - center;
  const Value terms = Squeeze(SquaredNorms(centered), {1}) * gamma;
  const std::optional<Tensor> largest = ReduceMax(terms, {0}).data();
  if (!largest || largest->Item<double>() > kLargestTerm) {
    return Exp(SquaredGaps(x, vectors) * -gamma);
  }
  x = x - center;
  const Value weight = Pad(centered * (2 * gamma), {0, 0}, {0, 1}, -gamma);
  return Exp(Linear(Concat({x, SquaredNorms(x)}, 1), weight, -terms));
}

Value KernelOf(Value x, const MachineAttrs& attrs, int64_t first, int64_t count) {
  const Value all = x.builder().Constant(attrs.vectors);
  const Value vectors = Narrow(all, 0, first, count);
  if (attrs.kernel.kernel == "precomputed") return Gather(x, vectors, 1);
  if (attrs.kernel.kernel != "rbf") return Kernel(x, vectors, attrs.kernel);
  return RadialBasis(x, vectors, ReduceMean(all, {0}), attrs.kernel.gamma.value_or(1));
}

// [N, rows of coef]: adds to `sums`, which may be left out, the weighted kernel of each vector in
// [begin, end). Taking them in blocks bounds the memory that one row needs.
Value KernelSums(Value x, const MachineAttrs& attrs, int64_t begin, int64_t end, Value sums = {}) {
  constexpr int64_t kVectorsPerBlock = 1024;
  if (begin == end) {
    const Value zeros = Full(x.builder(), kFloat64, {x.size(0), attrs.coef.size(0)}, 0);
    return sums.defined() ? zeros + sums : zeros;
  }
  for (int64_t blocks = std::max<int64_t>(1, (end - begin) / kVectorsPerBlock); blocks > 0;
       --blocks) {
    const int64_t count = (end - begin) / blocks;
    const Value coef = Narrow(Like(x, attrs.coef), 1, begin, count);
    sums = Linear(KernelOf(x, attrs, begin, count), coef, sums);
    begin += count;
  }
  return sums;
}

// [N, pairs], positive where the first of the pair wins. With no classes there is one column.
Value Decisions(Value x, const MachineAttrs& attrs) {
  x = Cast(x, kFloat64);
  if (attrs.kernel.kernel == "linear") return Affine(x, attrs.coef, attrs.intercept);
  const Value intercept = Like(x, attrs.intercept);
  if (attrs.coef.size(0) == attrs.intercept.count()) {
    return KernelSums(x, attrs, 0, attrs.coef.size(1), intercept);
  }
  Values by_class;
  int64_t first = 0;
  for (int64_t count : attrs.counts.ToVector<int64_t>()) {
    by_class.push_back(KernelSums(x, attrs, first, first + count));
    first += count;
  }
  const Value sums = Concat(by_class, 1);
  const ClassPairs pairs(attrs.counts.count());
  const Value i = x.builder().Vector(ToSizes(pairs.first));
  const Value j = x.builder().Vector(ToSizes(pairs.second));
  const int64_t others = pairs.classes - 1;
  return Gather(sums, i * others + j - 1, 1) + Gather(sums, j * others + i, 1) + intercept;
}

Value Machine(Value x, const MachineAttrs& machine, const HeadAttrs& head) {
  return Finish(Decisions(x, machine), head);
}

Value IdentityMatrix(Builder& builder, int64_t size) {
  const Value positions = Iota(builder, size);
  return Cast(Unsqueeze(positions, {1}) == positions, kFloat64);
}

struct VoteAttrs {
  bool break_ties = false;  // By confidence, as decision_function does.
  void Read(AttrReader& read) { read("break_ties", break_ties); }
};

Value Votes(Value x, const MachineAttrs& machine, const VoteAttrs& attrs, const HeadAttrs& head) {
  const Value decisions = Decisions(x, machine);
  const ClassPairs pairs(machine.counts.count());
  // libsvm gives a decision of 0 to the second class, and scikit-learn to the first.
  if (!attrs.break_ties) return Finish(CountVotes(decisions > 0, pairs), head);
  return Finish(VotesWithConfidence(decisions >= 0, decisions, pairs), head);
}

// One pass of coordinate descent on p'Qp, where p sums to 1. Rows of the input are the last axis.
Value Sweep(Value q, Value p, Value qp, Value pqp) {
  const Value identity = IdentityMatrix(q.builder(), q.size(0).number());
  auto update = [](const Values& rows, const Values& states) {
    const Value q_row = rows[0];
    const Value unit = Unsqueeze(rows[1], {1});
    const Value diagonal = ReduceSum(q_row * unit, {0});
    const Value slope = ReduceSum(states[1] * unit, {0});
    const Value change = (states[2] - slope) / diagonal;
    const Value total = 1 + change;
    return Step{.states = {(states[0] + unit * change) / total,
                           (states[1] + q_row * change) / total,
                           (states[2] + change * (change * diagonal + 2 * slope)) / total / total}};
  };
  return Scan({q, identity}, {p, qp, pqp}, update).states[0];
}

// The second method of Wu, Lin and Weng, from `beats[i, j, row]`. libsvm stops it well short of
// the solution, so each row must stop at the same step.
Value Coupled(Value beats) {
  Builder& builder = beats.builder();
  const int64_t classes = beats.size(0).number();
  const Value loses = Transpose(beats, {1, 0, 2});
  const Value q =
      Unsqueeze(IdentityMatrix(builder, classes), {2}) * ReduceSum(loses * loses, {1}, true) -
      beats * loses;
  auto iterate = [&](Value /*iteration*/, const Values& states) {
    const Value p = states[0];
    const Value qp = ReduceSum(q * p, {1});
    const Value pqp = ReduceSum(p * qp, {0});
    const Value moves = ReduceMax(Abs(qp - pqp), {0}) >= 0.005 / classes;
    return Step{.states = {Where(moves, Sweep(q, p, qp, pqp), p)},
                .go_on = ReduceSum(Cast(moves, kFloat64), {0}) > 0};
  };
  const Value uniform = Full(builder, kFloat64, {classes, beats.size(2)}, 1.0 / classes);
  const int64_t most_steps = std::max<int64_t>(100, classes);
  return Loop(builder, most_steps, builder.Scalar(kBool, 1), {uniform}, iterate).states[0];
}

struct PlattAttrs {
  Tensor slope;
  Tensor shift;
  void Read(AttrReader& read) { read.Required("slope", slope).Required("shift", shift); }
};

Value Probabilities(Value x, const MachineAttrs& machine, const PlattAttrs& attrs,
                    const HeadAttrs& head) {
  constexpr double kLeast = 1e-7;
  const Value decisions = Decisions(x, machine);
  const Value against = decisions * Like(decisions, attrs.slope) + Like(decisions, attrs.shift);
  const Value wins = Transpose(Clip(Expit(-against), kLeast, 1 - kLeast), {1, 0});

  // Each cell of the table of pairs is a row of `wins`, its complement, or zero on the diagonal.
  const ClassPairs pairs(machine.counts.count());
  const int64_t count = std::ssize(pairs.first);
  Ints cells(pairs.classes * pairs.classes, 2 * count);
  for (int64_t pair = 0; pair < count; ++pair) {
    cells[pairs.first[pair] * pairs.classes + pairs.second[pair]] = pair;
    cells[pairs.second[pair] * pairs.classes + pairs.first[pair]] = count + pair;
  }
  const Value table = x.builder().Constant(Tensor::Of({pairs.classes, pairs.classes}, cells));
  const Value beats = Gather(Pad(Concat({wins, 1 - wins}, 0), {0, 0}, {1, 0}), table);
  return Finish(Transpose(Coupled(beats), {1, 0}), head);
}

constexpr Translator kSupportVectors[] = {
    {"support_vectors", Bind<Machine>},
    {"support_vector_votes", Bind<Votes>},
    {"support_vector_probabilities", Bind<Probabilities>},
};

}  // namespace

std::span<const Translator> SupportVectorsTranslators() { return kSupportVectors; }

}  // namespace onnxferry::sklearn
