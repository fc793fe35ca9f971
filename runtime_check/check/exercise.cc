#include "runtime_check/check/exercise.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <string>

namespace onnxferry::check {
namespace {

// The number that fills a tensor, NaNs aside: NaN if there is none, and nothing if there are two.
std::optional<double> Filling(const Tensor& tensor) {
  if (tensor.dtype() == kString) {
    const std::span<const std::string> all = tensor.values<std::string>();
    if (std::ranges::adjacent_find(all, std::not_equal_to()) != all.end()) return std::nullopt;
    return all.empty() ? std::nan("") : static_cast<double>(std::hash<std::string>()(all[0]) >> 11);
  }
  // Most tensors show two numbers at once, so convert them a little at a time.
  constexpr int64_t kBlock = 256;
  double filling = std::nan("");
  for (int64_t begin = 0; begin < tensor.count(); begin += kBlock) {
    const Tensor block = Tensor::View(tensor.dtype(), {std::min(kBlock, tensor.count() - begin)},
                                      &tensor.bytes()[begin * SizeOf(tensor.dtype())], nullptr);
    for (double x : block.ToVector<double>()) {
      if (std::isnan(filling)) filling = x;
      if (x != filling && !std::isnan(x)) return std::nullopt;
    }
  }
  return filling;
}

}  // namespace

Exercise::Exercise(const Layout& layout) : graph_(layout.source()), states_(graph_.nodes.size()) {}

void Exercise::Propagate(int node) {
  const SourceNode& source = graph_.nodes[node];
  if (source.kind != SourceNode::Kind::kInput &&
      std::ranges::all_of(source.inputs, [&](Edge input) { return IsFixed(input.node); })) {
    MarkFixed(node);
  }
}

void Exercise::Observe(Edge edge, const Tensor& tensor) {
  State& state = states_[edge.node];
  if (state > State::kUnproven || !graph_.nodes[edge.node].is_operator()) return;
  state = State::kUnproven;
  const std::optional<double> filling = Filling(tensor);
  if (filling && std::isnan(*filling)) return;
  // A lone fraction does not agree by luck, as a 0 or a 1 may.
  if (!filling || (tensor.count() == 1 && *filling != std::trunc(*filling)) ||
      constants_.try_emplace(edge, *filling).first->second != *filling) {
    state = State::kExercised;
  }
}

std::vector<int> Exercise::Unproven() const {
  std::vector<int> nodes;
  for (int node = 0; node < std::ssize(states_); ++node) {
    if (IsUnproven(node)) nodes.push_back(node);
  }
  return nodes;
}

bool IsUniform(const Tensor& tensor) { return Filling(tensor).has_value(); }

}  // namespace onnxferry::check
