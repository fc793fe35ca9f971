// Estimators that answer from the fitted rows that are nearest, or that lie within a radius.

#include <limits>

#include "onnx_emit/linalg/linear_systems.h"
#include "onnx_emit/linalg/matrices.h"
#include "onnx_emit/reductions.h"
#include "translators/sklearn/common/arrays.h"
#include "translators/sklearn/common/pairwise.h"
#include "translators/sklearn/common/scores.h"
#include "translators/translator.h"

namespace onnxferry::sklearn {
namespace {

// Reads an array without widening it in the file.
Value Wide(Builder& builder, const Tensor& array) {
  return Cast(builder.Constant(array), kFloat64);
}

// The row of `table` [1, T] for each row of a batch. Where `rejected` [N, 1] holds, the run fails.
Value RowOrFailure(Value table, Value rejected) {
  return Gather(table, Cast(Squeeze(rejected, {1}), kInt64));
}

struct SearchAttrs {
  Tensor points;
  MetricAttrs metric;
  int64_t count = 1;
  double radius = 0;
  void Read(AttrReader& read) {
    metric.Read(read.Required("points", points)("count", count)("radius", radius));
  }

  Values Reduce(Value x, const std::function<Values(Value)>& reduce) const {
    x = metric.metric == "nan_euclidean" ? PromotedFor(AsFloats(x), points) : Cast(x, kFloat64);
    return ReduceDistances(x, x.builder().Constant(points), metric,
                           [&](Value distances) { return reduce(Cast(distances, kFloat64)); });
  }
  Value All(Value x) const {
    return Reduce(x, [](Value distances) { return Values{distances}; })[0];
  }
};

// From each row to its neighbours, as [N, K, F].
Value Offsets(Value x, const Tensor& points, Value indices) {
  const Value found = Gather(x.builder().Constant(points), indices);
  return Cast(found, kFloat64) - Unsqueeze(Cast(x, kFloat64), {1});
}

Ranked Smallest(Value distances, int64_t count) {
  return TopK(distances, count, 1, /*largest=*/false);
}

Value InfiniteIfNaN(Value distances) { return Where(IsNaN(distances), kInfinity, distances); }

Values Nearest(Value x, SearchAttrs search, const HeadAttrs& head) {
  const bool euclidean = search.metric.metric == "euclidean";
  const bool has_gaps = search.metric.metric == "nan_euclidean";
  if (euclidean) search.metric.metric = "sqeuclidean";
  Values found = search.Reduce(x, [&](Value all) {
    const auto [distances, indices] = Smallest(has_gaps ? InfiniteIfNaN(all) : all, search.count);
    return Values{has_gaps ? GatherElements(all, indices, 1) : distances, indices};
  });
  // A matrix product ranks the points, but leaves a fitted row at some distance from itself.
  if (euclidean) {
    const Value offsets = Offsets(x, search.points, found[1]);
    found[0] = Sqrt(ReduceSum(offsets * offsets, {2}));
  }
  return {Cast(found[0], head.dtype), found[1]};
}

// What the neighbours average. With `classes`, values are class numbers, and the mean is a vote.
struct TargetAttrs {
  Tensor values;  // [points, outputs]
  Ints classes;   // How many each output has.
  bool by_distance = false;
  void Read(AttrReader& read) {
    read.Required("values", values)("classes", classes)("by_distance", by_distance);
  }

  // Turns rows of `values` into what is summed, with the outputs side by side.
  Value Summands(Value rows) const {
    if (classes.empty()) return Cast(rows, kFloat64);
    Values flags;
    for (size_t i = 0; i < classes.size(); ++i) {
      const Value numbers = Cast(Iota(rows.builder(), classes[i]), rows.dtype());
      flags.push_back(Narrow(rows, -1, i, 1) == numbers);
    }
    return Cast(Concat(flags, -1), kFloat64);
  }

  Values Outputs(Value means, const HeadAttrs& head) const {
    if (classes.size() < 2) return {Finish(means, head)};
    return Split(means, 1, Sizes(classes.begin(), classes.end()));
  }
};

// Neighbours at no distance share all of the weight.
Value InverseDistances(Value distances) {
  const Value coincide = distances == 0;
  return Where(ReduceAny(coincide, {1}, true), Cast(coincide, distances.dtype()), 1 / distances);
}

Values NeighborMean(Value distances, Value indices, const TargetAttrs& targets,
                    const HeadAttrs& head) {
  const Value terms = targets.Summands(Gather(indices.builder().Constant(targets.values), indices));
  if (!targets.by_distance) return targets.Outputs(ReduceSum(terms, {1}) / indices.size(1), head);
  const Value weights = Unsqueeze(InverseDistances(Cast(distances, kFloat64)), {2});
  return targets.Outputs(ReduceSum(terms * weights, {1}) / ReduceSum(weights, {1}), head);
}

struct OutlierAttrs {
  Tensor outlier;  // The result for a row without neighbours. Left out, such a row fails.
  void Read(AttrReader& read) { read("outlier", outlier); }
};

Values RadiusMean(Value x, const SearchAttrs& search, const TargetAttrs& targets,
                  const OutlierAttrs& attrs, const HeadAttrs& head) {
  const Value terms = targets.Summands(x.builder().Constant(targets.values));
  const Values sums = search.Reduce(x, [&](Value distances) {
    const Value inside = distances <= search.radius;
    const Value weights = targets.by_distance ? Where(inside, InverseDistances(distances), 0)
                                              : Cast(inside, kFloat64);
    return Values{MatMul(weights, terms), ReduceSum(weights, {1}, true)};
  });
  const Value alone = sums[1] == 0;
  const Value outlier = attrs.outlier.defined()
                            ? Like(terms, attrs.outlier)
                            : RowOrFailure(Full(x.builder(), kFloat64, {1, 1}, 0), alone);
  return targets.Outputs(Where(alone, outlier, sums[0] / sums[1]), head);
}

struct MajorityAttrs {
  Tensors labels;  // For each output: the label of a row that has no votes, and then the classes.
  void Read(AttrReader& read) { read.Numbered("labels", labels); }
};

Value Majority(std::span<const Value> shares, const MajorityAttrs& attrs) {
  Values columns;
  for (size_t i = 0; i < shares.size(); ++i) {
    columns.push_back(LabelsAt(ArgMax(Pad(shares[i], {0, 1}, {0, 0}), 1), attrs.labels.at(i)));
  }
  return columns.size() == 1 ? columns[0] : Stack(columns, 1);
}

struct GraphAttrs {
  int64_t columns = 0;
  bool connectivity = false;  // Whether it holds ones, and not distances.
  void Read(AttrReader& read) { read("columns", columns)("connectivity", connectivity); }
};

Value NeighborGraph(Value distances, Value indices, const GraphAttrs& attrs,
                    const HeadAttrs& head) {
  const Value cells = Cast(attrs.connectivity ? FullLike(distances, 1) : distances, head.dtype);
  const Value zeros = Full(cells.builder(), head.dtype, {cells.size(0), attrs.columns}, 0);
  return ScatterElements(zeros, indices, cells, 1);
}

Value RadiusGraph(Value x, const SearchAttrs& search, const GraphAttrs& attrs,
                  const HeadAttrs& head) {
  return search.Reduce(x, [&](Value distances) {
    const Value inside = distances <= search.radius;
    return Values{Cast(attrs.connectivity ? inside : Where(inside, distances, 0), head.dtype)};
  })[0];
}

struct OutlierFactorAttrs {
  Tensor reaches;  // For each point, the distance to its farthest neighbour.
  Tensor densities;
  void Read(AttrReader& read) {
    read.Required("reaches", reaches).Required("densities", densities);
  }
};

Value OutlierFactor(Value distances, Value indices, const OutlierFactorAttrs& attrs,
                    const HeadAttrs& head) {
  auto of_neighbors = [&](const Tensor& all) {
    return Gather(Wide(indices.builder(), all), indices);
  };
  const Value reaches = Maximum(Cast(distances, kFloat64), of_neighbors(attrs.reaches));
  const Value sparsity = ReduceMean(reaches, {1}, true) + 1e-10;
  return Finish(-ReduceMean(of_neighbors(attrs.densities), {1}, true) * sparsity, head);
}

struct IsomapAttrs {
  Tensor geodesics;  // [points, points]
  Tensor coef;
  CenteringAttrs centering;
  void Read(AttrReader& read) {
    centering.Read(read.Required("geodesics", geodesics).Required("coef", coef));
  }

  // `onward` holds the geodesics from each point that `distances` lead to.
  Value Embed(Value distances, Value onward) const {
    const Value shortest = ReduceMin(Unsqueeze(distances, {2}) + Cast(onward, kFloat64), {1});
    return Affine(CenterKernel(shortest * shortest * -0.5, centering), coef);
  }
};

Value NeighborIsomap(Value distances, Value indices, const IsomapAttrs& attrs,
                     const HeadAttrs& head) {
  const Value onward = Gather(indices.builder().Constant(attrs.geodesics), indices);
  return Finish(attrs.Embed(Cast(distances, kFloat64), onward), head);
}

Value RadiusIsomap(Value x, const SearchAttrs& search, const IsomapAttrs& attrs,
                   const HeadAttrs& head) {
  const Value distances = search.All(x);
  const Value inside = distances <= search.radius;
  const Value infinity = Full(x.builder(), kFloat64, {1, 1}, kInfinity);
  const Value steps =
      Where(inside, distances, RowOrFailure(infinity, !ReduceAny(inside, {1}, true)));
  const Value onward = Wide(x.builder(), attrs.geodesics);
  return Finish(ForEachRow(steps, [&](Value row) { return Values{attrs.Embed(row, onward)}; })[0],
                head);
}

struct BarycenterAttrs {
  Tensor points;
  Tensor embedding;
  double ridge = 0;
  void Read(AttrReader& read) {
    read.Required("points", points).Required("embedding", embedding)("ridge", ridge);
  }
};

// Finds the mix of its neighbours that best gives a row, and mixes their embeddings alike.
Value Barycenter(Value x, Value indices, const BarycenterAttrs& attrs) {
  const Value offsets = Offsets(x, attrs.points, indices);
  const Value trace = ReduceSum(offsets * offsets, {1, 2}, true);
  const Value gram = MatMul(offsets, Transposed(offsets));
  const Value ridge = IdentityFor(gram, gram.size(1)) * (Where(trace > 0, trace, 1) * attrs.ridge);
  const Value weights =
      Solve(gram + ridge, Full(x.builder(), kFloat64, {x.size(0), gram.size(1), 1}, 1));
  const Value embedded = Gather(Wide(x.builder(), attrs.embedding), indices);
  return ReduceSum(embedded * weights, {1}) / ReduceSum(weights, {1});
}

struct ImputerAttrs {
  std::optional<double> missing;  // Left out, it is NaN.
  bool by_distance = false;
  Tensor means;  // For a cell that no row can give.
  Ints kept;
  Ints flagged;
  void Read(AttrReader& read) {
    read("missing", missing)("by_distance", by_distance).Required("means", means);
    read("kept", kept)("flagged", flagged);
  }
};

// What the neighbours give each of `cells` [C, 2]. The rows and the points have NaN for gaps.
Value Donations(Value x, Value cells, const SearchAttrs& search, const ImputerAttrs& attrs) {
  Builder& builder = x.builder();
  const Value row = ColumnOf(cells, 0);
  const Value column = ColumnOf(cells, 1);
  const Value offered = Gather(Transpose(builder.Constant(search.points), {1, 0}), column);
  const Value distances = Gather(InfiniteIfNaN(search.All(x)), row);
  const auto [nearest, donors] =
      Smallest(Where(IsNaN(offered), kInfinity, distances), search.count);
  const Value usable = nearest < kInfinity;
  const Value weights = attrs.by_distance ? InverseDistances(nearest) : Cast(usable, kFloat64);
  const Value given = Where(usable, Cast(GatherElements(offered, donors, 1), kFloat64), 0);
  const Value total = ReduceSum(weights, {1});
  return Where(total == 0, Gather(Wide(builder, attrs.means), column),
               ReduceSum(given * weights, {1}) / total);
}

Value NeighborImpute(Value input, const SearchAttrs& search, const ImputerAttrs& attrs) {
  Builder& builder = input.builder();
  const Value x = AsFloats(input);
  const Value missing = attrs.missing ? x == *attrs.missing : IsNaN(x);
  const Value gapped = Where(missing, std::numeric_limits<double>::quiet_NaN(), x);
  const Value cells = Transpose(NonZero(missing), {1, 0});
  const Value donated =
      ScatterND(x, cells, Cast(Donations(gapped, cells, search, attrs), x.dtype()));
  const Value never_seen = ReduceAll(IsNaN(builder.Constant(search.points)), {0});
  const Value filled = Where(never_seen, 0, donated);
  const Value kept = ColumnsOf(filled, attrs.kept);
  if (attrs.flagged.empty()) return kept;
  return Concat({kept, Cast(ColumnsOf(missing, attrs.flagged), x.dtype())}, 1);
}

constexpr Translator kNeighbors[] = {
    {"nearest", Bind<Nearest>},
    {"neighbor_mean", Bind<NeighborMean>},
    {"neighbor_graph", Bind<NeighborGraph>},
    {"neighbor_isomap", Bind<NeighborIsomap>},
    {"radius_mean", Bind<RadiusMean>},
    {"radius_graph", Bind<RadiusGraph>},
    {"radius_isomap", Bind<RadiusIsomap>},
    {"majority", Bind<Majority>},
    {"outlier_factor", Bind<OutlierFactor>},
    {"barycenter", Bind<Barycenter>},
    {"neighbor_impute", Bind<NeighborImpute>},
};

}  // namespace

std::span<const Translator> NeighborsTranslators() { return kNeighbors; }

}  // namespace onnxferry::sklearn
