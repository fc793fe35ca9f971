// The metadata entry is a line with the digest of the source graph, and then a line for each
// anchor: "NODE OUTPUT VALUE", with the value's name escaped as in C.

#include "frontend/anchors.h"

#include <algorithm>
#include <cstdint>
#include <set>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace onnxferry {
namespace {

constexpr char kMetadataKey[] = "onnxferry.anchors";

// Leaves out what differs between two loads of one model: the choice of outputs, the types of the
// inputs, and the edges that are cut for inference. Those are labels, which never come first.
// Attributes are left out too, so that a file made from other attributes is shown where it differs.
std::string Digest(const SourceGraph& graph) {
  std::string text;
  for (const SourceNode& node : graph.nodes) {
    absl::StrAppend(&text, node.op, " ", node.name);
    if (!node.inputs.empty()) {
      absl::StrAppend(&text, " ", node.inputs[0].node, " ", node.inputs[0].output);
    }
    text += '\n';
  }
  return absl::StrCat(absl::Hex(XXH64(text.data(), text.size(), 0), absl::kZeroPad16));
}

bool Parse(const std::string& line, Anchor& anchor) {
  const Strings fields = absl::StrSplit(line, absl::MaxSplits(' ', 2));
  return fields.size() == 3 && absl::SimpleAtoi(fields[0], &anchor.edge.node) &&
         absl::SimpleAtoi(fields[1], &anchor.edge.output) &&
         absl::CUnescape(fields[2], &anchor.value);
}

}  // namespace

void StoreAnchors(const SourceGraph& graph, const std::vector<Anchor>& anchors, OnnxModel& model) {
  std::string text = Digest(graph);
  for (const auto& [edge, value] : anchors) {
    absl::StrAppend(&text, "\n", edge.node, " ", edge.output, " ", absl::CEscape(value));
  }
  model.metadata[kMetadataKey] = std::move(text);
}

std::vector<Anchor> LoadAnchors(const SourceGraph& graph, const OnnxModel& model) {
  const auto entry = model.metadata.find(kMetadataKey);
  if (entry == model.metadata.end()) return {};
  const Strings lines = absl::StrSplit(entry->second, '\n');
  if (lines[0] != Digest(graph)) return {};

  std::vector<Anchor> anchors(lines.size() - 1);
  std::set<Edge> seen;
  for (size_t i = 0; i < anchors.size(); ++i) {
    const Edge& edge = anchors[i].edge;
    const bool valid = Parse(lines[i + 1], anchors[i]) && edge.node >= 0 &&
                       edge.node < std::ssize(graph.nodes) && edge.output >= 0 &&
                       (edge.output == 0 || graph.nodes[edge.node].is_operator()) &&
                       seen.insert(edge).second;
    Require(valid, "line ", i + 2, " of the ONNX metadata entry ", kMetadataKey,
            " is damaged; export the model again, or remove the entry");
  }
  return anchors;
}

}  // namespace onnxferry
