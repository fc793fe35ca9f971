// The metadata entry is a line with the digest of the source graph, and then a line for each
// anchor: "NODE OUTPUT VALUE", with the value's name escaped as in C. A subgraph has an entry of
// its own, whose key ends in "/NODE.SUBGRAPH.SERIAL" for each step of the path to it.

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

bool Parse(const std::string& step, const SourceGraph& graph, BodySite& site) {
  const Strings fields = absl::StrSplit(step, '.');
  return fields.size() == 3 && absl::SimpleAtoi(fields[0], &site.node) &&
         absl::SimpleAtoi(fields[1], &site.subgraph) && absl::SimpleAtoi(fields[2], &site.serial) &&
         site.node >= 0 && site.node < std::ssize(graph.nodes) && site.subgraph >= 0 &&
         site.subgraph < std::ssize(graph.nodes[site.node].subgraphs);
}

}  // namespace

void StoreAnchors(const SourceGraph& graph, const std::vector<Anchor>& anchors, OnnxModel& model,
                  std::span<const BodySite> path) {
  std::string key = kMetadataKey;
  for (const BodySite& site : path) {
    absl::StrAppend(&key, "/", site.node, ".", site.subgraph, ".", site.serial);
  }
  std::string text = Digest(graph);
  for (const auto& [edge, value] : anchors) {
    absl::StrAppend(&text, "\n", edge.node, " ", edge.output, " ", absl::CEscape(value));
  }
  model.metadata[key] = std::move(text);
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

std::vector<AnchoredBody> LoadAnchoredBodies(const SourceGraph& graph, const OnnxModel& model) {
  if (LoadAnchors(graph, model).empty()) return {};
  const std::string prefix = absl::StrCat(kMetadataKey, "/");
  std::map<BodySite, AnchoredBody> by_site;
  for (const auto& [key, text] : model.metadata) {
    if (!key.starts_with(prefix)) continue;
    const size_t end = std::min(key.find('/', prefix.size()), key.size());
    BodySite site;
    if (!Parse(key.substr(prefix.size(), end - prefix.size()), graph, site)) continue;
    by_site[site].metadata[kMetadataKey + key.substr(end)] = text;
  }
  std::vector<AnchoredBody> bodies;
  for (auto& [site, body] : by_site) {
    body.site = site;
    if (!bodies.empty() && bodies.back().site.node == site.node &&
        bodies.back().site.subgraph == site.subgraph) {
      bodies.back().is_last_copy = false;
      body.is_first_copy = false;
    }
    bodies.push_back(std::move(body));
  }
  return bodies;
}

}  // namespace onnxferry
