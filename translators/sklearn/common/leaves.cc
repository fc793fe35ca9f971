#include "translators/sklearn/common/leaves.h"

#include <cmath>

#include "absl/container/flat_hash_map.h"
#include "absl/types/span.h"
#include "translators/sklearn/common/arrays.h"
#include "translators/sklearn/common/tree_ensemble.h"

namespace onnxferry::sklearn {
namespace {

// ONNX Runtime takes a few rows at a time through all of a node's trees, which is several times
// faster while those trees stay in the cache. So a forest is split into groves of about this size.
constexpr int64_t kNodesPerEnsemble = 20'000;
// Sorting the rows costs about as much as three trees, and a few microseconds for a lone row.
constexpr int64_t kFewestTreesToSort = 40;
constexpr int64_t kFewestNodesToSort = 200'000;
// Bounds the memory that one row's leaves take up before they are added.
constexpr int64_t kValuesPerLookUp = 2048;
// ONNX Runtime adds up to 128 terms in order, and one of them is the sum so far.
constexpr int64_t kTreesPerLookUp = 127;

// The narrowest float that holds all whole numbers up to `largest`.
std::optional<DType> FloatThatCountsTo(double largest) {
  for (const DType dtype : {kFloat32, kFloat64}) {
    if (largest * Epsilon(dtype) <= 2) return dtype;
  }
  return std::nullopt;
}

// Cuts between turns, as seldom as keeps each part's cost within the limit.
std::vector<Grove> Cut(Grove trees, int64_t turns, int64_t limit, int64_t (*cost_of)(Grove)) {
  std::vector<Grove> parts;
  int64_t cost = 0;
  for (size_t first = 0; first < trees.size(); first += turns) {
    const Grove round = trees.subspan(first, turns);
    cost += cost_of(round);
    if (parts.empty() || cost > limit) {
      parts.push_back(round);
      cost = cost_of(round);
    } else {
      parts.back() = {parts.back().begin(), round.end()};
    }
  }
  return parts;
}

int64_t CountTrees(Grove grove) { return std::ssize(grove); }

bool GainsFromSorting(const Forest& forest) {
  return forest.uses_ensembles() && CountTrees(forest.trees()) >= kFewestTreesToSort &&
         CountNodes(forest.trees()) >= kFewestNodesToSort;
}

// int64[N, 1]: the rows, by their leaf in the first tree. Most of a forest's time goes on branches
// that the processor guesses wrong, and it guesses better when a row is like the one before.
Value LikeRowsTogether(const Forest& forest) {
  const Value leaves = SumOfVotes(forest, forest.trees().first(1), kFloat32, 1,
                                  [](const Tree&, int32_t leaf) { return Vote{0, 1.0 * leaf}; });
  return TopK(leaves, leaves.size(0), 0).indices;
}

class LeafSum {
 public:
  LeafSum(const Forest& forest, const LeafAttrs& attrs)
      : forest_(forest), turns_(attrs.turns), scale_(attrs.scale), baseline_(attrs.baseline) {
    const Grove trees = forest.trees();
    Require(attrs.values.size() == trees.size() && turns_ > 0 && trees.size() % turns_ == 0,
            "the leaves' values do not fit the trees");
    width_ = attrs.values[0].size(1);
    for (const Tree& tree : trees) {
      const Tensor& values = attrs.values[tree.index()];
      Require(values.shape() == Shape{tree.size(), width_} && width_ > 0,
              "the leaves' values do not fit tree ", tree.index());
      values_.push_back(values.values<double>().data());
    }
    Require(!baseline_.defined() || (width_ == 1 && baseline_.count() == turns_),
            "the baseline must have a number for each turn");
  }

  Value Total() const {
    if (!forest_.uses_ensembles() || !AllLeaves(HasOneValue)) return LookedUp();
    const bool counts = scale_ == 1 && !baseline_.defined() && AllLeaves(HasAOne);
    return Cast(counts ? Counted() : Voted(kFloat64), kFloat64);
  }

 private:
  using Row = absl::Span<const double>;

  static bool IsNotZero(double value) { return value != 0; }
  static bool HasOneValue(Row row) { return std::ranges::count_if(row, IsNotZero) <= 1; }
  static bool HasAOne(Row row) { return std::ranges::count(row, 1.0) == 1; }

  Row RowOf(const Tree& tree, int32_t leaf) const {
    return {values_[tree.index()] + leaf * width_, static_cast<size_t>(width_)};
  }

  bool AllLeaves(bool (*holds)(Row)) const {
    for (const Tree& tree : forest_.trees()) {
      for (int32_t node = 0; node < tree.size(); ++node) {
        if (tree.is_leaf(node) && !holds(RowOf(tree, node))) return false;
      }
    }
    return true;
  }

  int64_t columns() const { return turns_ * width_; }

  // Of a leaf that has one value.
  Vote VoteAt(const Tree& tree, int32_t leaf) const {
    const Row row = RowOf(tree, leaf);
    const int64_t column = (std::ranges::find_if(row, IsNotZero) - row.begin()) % width_;
    const bool starts = baseline_.defined() && tree.index() < turns_;
    const double start = starts ? baseline_.values<double>()[tree.index()] : 0;
    return {tree.index() % turns_ * width_ + column, start + scale_ * row[column]};
  }

  Value SumOfGroves(DType dtype, int64_t columns, const VoteOf& vote) const {
    Values sums;
    for (const Grove grove : Cut(forest_.trees(), turns_, kNodesPerEnsemble, CountNodes)) {
      sums.push_back(SumOfVotes(forest_, grove, dtype, columns, vote));
    }
    return SumInOrder(sums);
  }

  Value Voted(DType dtype) const {
    return SumOfGroves(dtype, columns(), std::bind_front(&LeafSum::VoteAt, this));
  }

  // Counts are exact in float32, in which the trees are smaller. And ONNX Runtime is faster with
  // one column than with several, so a large forest counts its classes in the digits of one number.
  Value Counted() const {
    const int64_t base = std::ssize(forest_.trees()) + 1;
    const std::optional<DType> dtype = FloatThatCountsTo(std::pow(base, columns()));
    if (!dtype || CountNodes(forest_.trees()) <= kNodesPerEnsemble) return Voted(kFloat32);
    Ints places = {1};
    while (std::ssize(places) < columns()) places.push_back(places.back() * base);
    const Value number = SumOfGroves(*dtype, 1, [&](const Tree& tree, int32_t leaf) {
      return Vote{0, static_cast<double>(places[VoteAt(tree, leaf).column])};
    });
    return Mod(Cast(number, kInt64) / number.builder().Constant(Tensor::Vector(places)), base);
  }

  // Rounding breaks the ties between classes, so fractions are added in scikit-learn's order.
  Value LookedUp() const {
    const int64_t most_trees = std::min(kTreesPerLookUp * turns_, kValuesPerLookUp / width_);
    Value sum;
    for (const Grove grove : Cut(forest_.trees(), turns_, most_trees, CountTrees)) {
      const Value terms = RowsReached(grove);
      sum = ReduceSum(sum.defined() ? Concat({Unsqueeze(sum, {1}), terms}, 1) : terms, {1});
    }
    return baseline_.defined() ? sum + Like(sum, baseline_) : sum;
  }

  // [N, rounds, turns * width]. A leaf holds one number, which is its row in a table.
  Value RowsReached(Grove grove) const {
    absl::flat_hash_map<Row, int32_t> places;
    std::vector<double> table;
    const Value leaves = LeafNumbers(forest_, grove, [&](const Tree& tree, int32_t leaf) {
      const auto [entry, is_new] = places.try_emplace(RowOf(tree, leaf), places.size());
      if (is_new) {
        for (const double value : entry->first) table.push_back(scale_ * value);
      }
      return entry->second;
    });
    const Value rows = leaves.builder().Constant(Tensor::Of({std::ssize(places), width_}, table));
    return Reshape(Gather(rows, leaves), {leaves.size(0), std::ssize(grove) / turns_, columns()});
  }

  const Forest& forest_;
  std::vector<const double*> values_;
  int64_t width_;
  int64_t turns_;
  double scale_;
  Tensor baseline_;
};

}  // namespace

Value LeafNumbers(const Forest& forest, Grove grove, const NumberOf& number) {
  if (!forest.uses_ensembles()) return Descend(forest.input(), grove, number);
  const DType dtype = FloatThatCountsTo(CountNodes(grove)).value_or(kFloat64);
  Values numbers;
  for (const Grove part : Cut(grove, 1, kNodesPerEnsemble, CountNodes)) {
    auto vote = [&](const Tree& tree, int32_t leaf) {
      return Vote{&tree - part.data(), static_cast<double>(number(tree, leaf))};
    };
    numbers.push_back(SumOfVotes(forest, part, dtype, std::ssize(part), vote));
  }
  return Cast(Concat(numbers, 1), kInt32);
}

// Dividing once, after the sum, keeps the ties that scikit-learn has.
Value SumOfLeaves(Value x, const ForestAttrs& trees, const LeafAttrs& leaves, Value start) {
  Forest forest(x, trees);
  const Value order = GainsFromSorting(forest) ? LikeRowsTogether(forest) : Value();
  if (order.defined()) forest.TakeRows(order);
  Value sum = LeafSum(forest, leaves).Total();
  if (order.defined()) sum = ScatterND(sum, order, sum);
  if (start.defined()) sum = sum + start;
  return leaves.divisor == 1 ? sum : sum / leaves.divisor;
}

}  // namespace onnxferry::sklearn
