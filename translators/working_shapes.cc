#include "translators/working_shapes.h"

#include <algorithm>
#include <limits>
#include <map>
#include <random>
#include <set>
#include <utility>

#include "absl/strings/str_join.h"
#include "translators/footprint.h"
#include "translators/walk.h"

namespace onnxferry {
namespace {

// The sizes that networks are commonly built for. Small ones come first, as they are cheap to
// check.
constexpr int64_t kImageSizes[] = {64,  224, 32,  28,  128, 112, 96, 100,
                                   227, 299, 256, 320, 384, 512, 640};
constexpr int64_t kOtherSizes[] = {6, 16, 4, 3, 2, 1};
constexpr int64_t kLargestScannedSize = 1024;
constexpr double kMaxSampleElements = 1 << 25;

// How many nodes the trials may make: enough to scan a real network, but few for a tiny file.
int64_t MostTrialNodes(const SourceGraph& graph) {
  return std::min<int64_t>(300'000 + 3000 * std::ssize(graph.nodes), 1'500'000);
}

// Past this many bytes of intermediates, smaller sizes are worth looking for.
constexpr double kModestBytes = 1 << 27;
// Below this many, a third and larger set of sizes costs next to nothing.
constexpr double kTinyBytes = 1 << 14;
// A model with this few weights is also checked at small sizes that are drawn by lot.
constexpr int64_t kFewWeights = 100'000;
constexpr int kLargestDrawnSize = 20;
constexpr size_t kDrawnSets = 4;
constexpr int kDrawnTrials = 12;
// How much dearer than the first sizes the second may be.
constexpr double kMaxGrowth = 8;

// How to vary two alternating sizes that work, from the most telling to the least.
constexpr std::pair<int64_t, int64_t> kNudges[] = {{33, -29}, {1, 3},   {3, 1},    {-1, -3},
                                                   {1, 1},    {-1, -1}, {32, -32}, {32, 32},
                                                   {0, 1},    {1, 0},   {2, 2},    {0, 0}};

class ShapeSearch {
 public:
  ShapeSearch(const SourceModel& model, const Walker& walker, const Translated& translated,
              const std::function<void()>& before_trial)
      : model_(model), walker_(walker), inputs_(translated.inputs), before_trial_(before_trial) {
    const std::vector<int> ids = model.graph.LiveInputs();
    for (size_t i = 0; i < inputs_.size(); ++i) {
      const Dims& dims = inputs_[i].type.dims;
      const Dims suggested = model.graph.nodes[ids[i]].suggested_dims.value_or(Dims());
      int extents = 0;
      for (size_t axis = 0; axis < dims.size(); ++axis) {
        if (dims[axis].known()) continue;
        Symbol& symbol = SymbolNamed(dims[axis].symbol);
        if (axis > 0) symbol.turn = extents++ % 2;
        if (suggested.size() == dims.size()) symbol.suggested = suggested[axis].size;
      }
      has_image_ = has_image_ || (dims.size() == 4 && extents == 2);
    }
  }

  std::vector<WorkingShapes> Run(std::span<const NamedTensors> samples) {
    if (!FindFirst(samples)) {
      auto describe = [](std::string* text, const OnnxValueInfo& input) {
        absl::StrAppend(text, input.name, "=", ToString(input.type.dims));
      };
      Reject("found no sizes at which the model works for ", absl::StrJoin(inputs_, " ", describe),
             "; give them with --input, or pass a --sample");
    }
    const Ints first = Shrink(best_);
    max_bytes_ = std::max(kModestBytes, kMaxGrowth * peak_bytes_);
    // Large inputs get the smaller batches.
    if (!FindSecond(first, has_image_ ? 2 : 3)) FindSecond(first, 0);
    if (!has_image_ && peak_bytes_ < kTinyBytes) FindLarger(first);
    if (WeightCount() <= kFewWeights) DrawSizes();
    return std::move(found_);
  }

 private:
  struct Symbol {
    int turn = -1;  // -1 for a batch. Other sizes alternate 0 and 1, so that no image is square.
    int64_t suggested = -1;
  };

  Symbol& SymbolNamed(const std::string& name) {
    const auto [entry, added] = index_of_.try_emplace(name, symbols_.size());
    return added ? symbols_.emplace_back() : symbols_[entry->second];
  }

  Ints Uniform(int64_t batch, int64_t height, int64_t width) const {
    Ints sizes;
    for (const Symbol& symbol : symbols_) {
      sizes.push_back(symbol.turn < 0 ? batch : symbol.turn == 0 ? height : width);
    }
    return sizes;
  }

  Ints SizesIn(const NamedTensors& sample) {
    Ints sizes(symbols_.size(), 1);
    for (size_t i = 0; i < inputs_.size(); ++i) {
      const Dims& dims = inputs_[i].type.dims;
      const Shape& shape = sample[i].tensor.shape();
      for (size_t axis = 0; axis < std::min(dims.size(), shape.size()); ++axis) {
        if (!dims[axis].known()) sizes[index_of_.at(dims[axis].symbol)] = shape[axis];
      }
    }
    return sizes;
  }

  bool FindFirst(std::span<const NamedTensors> samples) {
    Ints common(std::begin(kImageSizes), std::end(kImageSizes));
    common.insert(has_image_ ? common.end() : common.begin(), std::begin(kOtherSizes),
                  std::end(kOtherSizes));
    const int64_t batch = has_image_ ? 1 : 2;
    if (Works(has_image_ ? Uniform(batch, 64, 96) : Uniform(batch, 6, 8))) return true;

    Ints suggested = Uniform(batch, common[0], common[0]);
    for (size_t i = 0; i < symbols_.size(); ++i) {
      if (symbols_[i].turn >= 0 && symbols_[i].suggested > 0) suggested[i] = symbols_[i].suggested;
    }
    if (Works(suggested)) return true;
    for (const NamedTensors& sample : samples) {
      if (Works(SizesIn(sample))) return true;
    }

    for (const Ints& sizes : {common, AxisRange(1, kLargestScannedSize + 1)}) {
      for (int64_t size : sizes) {
        if (Works(Uniform(batch, size, size))) return true;
      }
      if (Climb(sizes)) return true;
    }
    return false;
  }

  // Changes one size at a time, for as long as that gets further through the graph.
  bool Climb(const Ints& candidates) {
    for (int reached = -1; reached < furthest_;) {
      reached = furthest_;
      for (size_t i = 0; i < symbols_.size() && nodes_tried_ <= most_nodes_; ++i) {
        for (int64_t size : candidates) {
          Ints sizes = best_;
          sizes[i] = size;
          if (Works(sizes)) return true;
        }
      }
    }
    return false;
  }

  // Caps the sizes lower and lower until the intermediates are modest. A step must halve them, so
  // that a model whose cost lies elsewhere, as in a fixed number of regions, keeps telling sizes.
  Ints Shrink(Ints sizes) {
    for (int64_t cap = kLargestScannedSize; cap > 0; cap /= 2) {
      for (int64_t width : {cap + cap / 2, cap}) {
        if (peak_bytes_ <= kModestBytes) return sizes;
        max_bytes_ = peak_bytes_ / 2;
        Ints smaller = Uniform(cap, cap, width);
        for (size_t i = 0; i < sizes.size(); ++i) smaller[i] = std::min(smaller[i], sizes[i]);
        if (!Works(smaller)) continue;
        found_.erase(found_.begin());
        sizes = smaller;
      }
    }
    return sizes;
  }

  // A `batch` of 0 keeps that of `first`.
  bool FindSecond(const Ints& first, int64_t batch) {
    return std::ranges::any_of(kNudges, [&](const auto& nudge) {
      Ints sizes = Uniform(0, nudge.first, nudge.second);
      for (size_t i = 0; i < sizes.size(); ++i) {
        sizes[i] = symbols_[i].turn < 0 && batch > 0 ? batch : first[i] + sizes[i];
      }
      return Works(sizes);
    });
  }

  // Where the model allows it, no two symbols get the same size.
  void FindLarger(const Ints& first) {
    max_bytes_ = kMaxGrowth * kMaxGrowth * kTinyBytes;
    Ints falling(first.size());
    for (size_t i = 0; i < first.size(); ++i) falling[i] = 2 + 3 * (first.size() - i);
    for (Ints sizes : {falling, Uniform(5, 7, 4), Uniform(5, 0, 0)}) {
      for (size_t i = 0; i < sizes.size(); ++i) sizes[i] += first[i];
      if (Works(sizes)) return;
    }
  }

  // Each symbol has its own, so they reach 1, inputs of unlike sizes, and tiny images.
  void DrawSizes() {
    max_bytes_ = kMaxGrowth * kMaxGrowth * kTinyBytes;
    std::minstd_rand lots;  // NOLINT(bugprone-random-generator-seed): each check is the same.
    const size_t wanted = found_.size() + kDrawnSets;
    for (int trial = 0; trial < kDrawnTrials && found_.size() < wanted; ++trial) {
      Ints sizes(symbols_.size());
      const int largest = trial % 2 == 0 ? kLargestDrawnSize : kLargestDrawnSize / 4;
      for (int64_t& size : sizes) size = 1 + static_cast<int64_t>(lots() % largest);
      Works(sizes);
    }
  }

  int64_t WeightCount() const {
    int64_t count = 0;
    for (const SourceNode& node : model_.graph.nodes)
      count += node.weight ? node.weight->count() : 0;
    return count;
  }

  bool Works(const Ints& sizes) {
    if (best_.empty()) best_ = sizes;
    const bool positive = std::ranges::all_of(sizes, [](int64_t size) { return size > 0; });
    if (!positive || nodes_tried_ > most_nodes_ || !tried_.insert(sizes).second) return false;
    WorkingShapes shapes;
    std::vector<TensorType> types;
    for (const OnnxValueInfo& input : inputs_) {
      Shape& shape = shapes.inputs.emplace_back();
      double elements = 1;
      for (const Dim& dim : input.type.dims) {
        shape.push_back(dim.known() ? dim.size : sizes[index_of_.at(dim.symbol)]);
        elements *= dim.known() ? 1 : shape.back();
      }
      if (elements > kMaxSampleElements) return false;
      types.push_back({input.type.dtype, {shape.begin(), shape.end()}});
    }

    before_trial_();
    Translated trial = walker_.Try(types);
    const int reached = trial.blockers.empty() ? model_.graph.nodes.size() : trial.blockers[0].node;
    nodes_tried_ += std::max<int64_t>(reached + 1, NodesMade(trial));
    if (reached > furthest_) {
      furthest_ = reached;
      best_ = sizes;
    }
    if (!trial.blockers.empty()) return false;
    const double peak_bytes = PeakBytes(model_.graph, trial);
    if (peak_bytes > max_bytes_) return false;
    peak_bytes_ = peak_bytes;
    shapes.types = std::move(trial.types);
    found_.push_back(std::move(shapes));
    return true;
  }

  const SourceModel& model_;
  const Walker& walker_;
  const std::vector<OnnxValueInfo>& inputs_;
  const std::function<void()>& before_trial_;
  std::vector<Symbol> symbols_;
  std::map<std::string, size_t> index_of_;  // Of each symbol, by its name.
  bool has_image_ = false;

  double max_bytes_ = std::numeric_limits<double>::infinity();
  std::set<Ints> tried_;
  const int64_t most_nodes_ = MostTrialNodes(model_.graph);
  int64_t nodes_tried_ = 0;
  Ints best_;  // The sizes, by symbol, that got furthest.
  int furthest_ = -1;
  std::vector<WorkingShapes> found_;
  double peak_bytes_ = 0;  // Of the last that was found.
};

}  // namespace

std::vector<WorkingShapes> FindWorkingShapes(const SourceModel& model,
                                             const Translators& translators,
                                             const TranslateOptions& options,
                                             const Translated& translated,
                                             std::span<const NamedTensors> samples,
                                             const std::function<void()>& before_trial) {
  WorkingShapes fixed;
  for (const OnnxValueInfo& input : translated.inputs) {
    if (!std::ranges::all_of(input.type.dims, &Dim::known)) {
      // Fixed sizes may take another form, which needs another opset. No trial is ever written.
      TranslateOptions any_opset = options;
      any_opset.opset = kNewestOpset;
      return ShapeSearch(model, Walker(model, translators, any_opset), translated, before_trial)
          .Run(samples);
    }
    Shape& shape = fixed.inputs.emplace_back();
    for (const Dim& dim : input.type.dims) shape.push_back(dim.size);
  }
  fixed.types = translated.types;
  return {fixed};
}

}  // namespace onnxferry
