#include "frontend/mxnet/symbol.h"

#include <limits>

#include "frontend/files/in_context.h"
#include "frontend/files/json.h"
#include "frontend/mxnet/catalogue.h"
#include "frontend/mxnet/node_facts.h"
#include "frontend/mxnet/outputs.h"

namespace onnxferry::mxnet {
namespace {

// In a whole file, where a node counts once for each of its outputs.
constexpr int kMaxNodes = 1'000'000;
constexpr int kMaxNesting = 32;

// Versions are major * 10000 + minor * 100 + patch.
constexpr int64_t kVersionOfUnmarkedFiles = 800;
constexpr int64_t kFirstVersionWithAuxiliaryInputs = 900;
constexpr int64_t kFirstVersionWithOptionalAxis = 905;

// What holds for a whole file, its subgraphs included.
struct Dialect {
  int64_t version = kVersionOfUnmarkedFiles;
  bool numpy_shapes = false;
};

Dialect ReadDialect(const Json& root) {
  Dialect dialect;
  const std::optional<Json> attributes = root.Find("attrs");
  if (!attributes) return dialect;
  for (const auto& [key, tagged] : attributes->Members()) {
    if (!IsAnyOf(key, {"mxnet_version", "is_np_shape"})) continue;
    const std::vector<Json> type_and_value = tagged.Items();
    Require(type_and_value.size() == 2, std::string(key), " must be a type and a value");
    if (key == "mxnet_version") dialect.version = type_and_value[1].Integer();
    if (key == "is_np_shape") dialect.numpy_shapes = type_and_value[1].Integer() != 0;
  }
  return dialect;
}

bool IsHint(std::string_view key) {
  // Old files spell these bare, and may put an input's name in front: "weight_lr_mult".
  constexpr std::string_view kTrainingHints[] = {"ctx_group", "lr_mult", "wd_mult",
                                                 "force_mirroring", "mirror_stage"};
  return (key.size() > 4 && key.starts_with("__") && key.ends_with("__")) ||
         key.starts_with("cudnn_") || IsAnyOf(key, {"workspace", "ctx"}) ||
         std::ranges::any_of(kTrainingHints, [&](auto hint) { return key.ends_with(hint); });
}

// The inputs that files from before 0.9 leave out.
std::vector<std::string> UnsavedAuxiliaryInputs(const SourceNode& node) {
  if (IsBatchNorm(node) && node.inputs.size() == 3) {
    return {"moving_mean", node.op == "CuDNNBatchNorm" ? "moving_inv_var" : "moving_var"};
  }
  if (node.op == "IdentityAttachKLSparseReg" && node.inputs.size() == 1) return {"moving_avg"};
  return {};
}

bool HasSparseStorage(const SourceNode& node) {
  auto asks_for_it = [&](std::string_view key) {
    return IsAnyOf(AttributeOr<std::string>(node, key, ""), {"row_sparse", "csr"});
  };
  return AttributeOr<int64_t>(node, "__storage_type__", 0) > 0 || asks_for_it("stype") ||
         asks_for_it("forward_stype");
}

// MXNet 2.0 saves these attributes under names that it cannot load again.
void CorrectSpelling(SourceNode& node) {
  auto rename = [&](const std::string& saved, const std::string& meant) {
    if (auto attribute = node.attributes.extract(saved)) {
      node.attributes.insert_or_assign(meant, std::move(attribute.mapped()));
    }
  };
  if (IsAnyOf(node.op, {"sort", "argsort"})) rename("is_ascend_s", "is_ascend");
  if (node.op == "_npi_around") rename("decimal", "decimals");
}

class GraphParser {
 public:
  GraphParser(const Dialect& dialect, int depth, int64_t& nodes_in_file)
      : dialect_(dialect), depth_(depth), nodes_in_file_(nodes_in_file) {
    Require(depth <= kMaxNesting, "subgraphs are nested more than ", kMaxNesting, " deep");
  }

  SourceGraph Parse(const Json& json) && {
    const std::vector<Json> nodes = json["nodes"].Items();
    Count(std::ssize(nodes));
    next_unused_id_ = std::ssize(nodes);
    for (const Json& node : nodes) {
      const int id = std::ssize(positions_);
      Append(InContext(absl::StrCat("node #", id), [&] { return ParseNode(node); }), id);
      positions_.push_back(std::ssize(graph_.nodes) - 1);
    }
    if (graph_.nodes.size() == nodes.size()) graph_.ids_in_file.clear();

    for (const Json& head : json["heads"].Items()) {
      const Edge edge = InContext("heads", [&] { return ParseEdge(head); });
      graph_.outputs.push_back({OutputName(graph_.nodes[edge.node], edge.output), edge});
    }
    Require(!graph_.outputs.empty(), "the graph has no outputs");
    graph_.attributes = {{"mxnet_version", absl::StrCat(dialect_.version)},
                         {"is_np_shape", dialect_.numpy_shapes ? "True" : "False"}};
    if (std::ranges::any_of(graph_.nodes, HasSparseStorage)) {
      graph_.attributes.emplace("has_sparse_storage", "True");
    }
    return std::move(graph_);
  }

 private:
  void Count(int64_t nodes) {
    nodes_in_file_ += nodes;
    Require(nodes_in_file_ <= kMaxNodes, "the graph is past the limit of ", kMaxNodes,
            " nodes and outputs");
  }

  void Append(SourceNode node, int id_in_file) {
    graph_.nodes.push_back(std::move(node));
    graph_.ids_in_file.push_back(id_in_file);
  }

  // Only nodes that came earlier can be named, which rules out cycles.
  Edge ParseEdge(const Json& entry) const {
    const std::vector<Json> fields = entry.Items();
    Require(fields.size() == 2 || fields.size() == 3, "expected [node, output], but found ",
            fields.size(), " numbers");
    const int64_t id = fields[0].Integer();
    const int64_t output = fields[1].Integer();
    Require(id >= 0 && id < std::ssize(positions_), "it refers to node #", id,
            ", which does not come before it");
    const SourceNode& producer = graph_.nodes[positions_[id]];
    Require(output >= 0 && output <= (producer.is_operator() ? std::numeric_limits<int>::max() : 0),
            "it refers to output ", output, " of node #", id, ", which has no such output");
    return {positions_[id], static_cast<int>(output)};
  }

  SourceNode ParseNode(const Json& json) {
    SourceNode node{.name = json["name"].Text()};
    // Each generation of files has its own key, and the later ones win.
    for (const char* generation : {"param", "attr", "attrs"}) {
      const std::optional<Json> attributes = json.Find(generation);
      if (!attributes) continue;
      for (const auto& [key, value] : attributes->Members()) {
        node.attributes[std::string(key)] = value.Text();
      }
    }
    const std::string op = json["op"].Text();
    if (op == "null") {
      Require(!node.name.empty(), "a variable has no name");
      node.kind = SourceNode::Kind::kInput;
      ReadDeclaredType(node);
      return node;
    }

    node.op = op;
    Canonicalize(node);
    for (const Json& input : json["inputs"].Items()) node.inputs.push_back(ParseEdge(input));
    if (const std::optional<Json> subgraphs = json.Find("subgraphs")) {
      for (const Json& subgraph : subgraphs->Items()) {
        node.subgraphs.push_back(GraphParser(dialect_, depth_ + 1, nodes_in_file_).Parse(subgraph));
      }
    }
    Count(VisibleOutputCount(node) - 1);
    Upgrade(node);
    return node;
  }

  void ReadDeclaredType(SourceNode& variable) const {
    variable.dtype = DTypeNumbered(AttributeOr<int64_t>(variable, "__dtype__", -1));
    const Ints sizes = AttributeOr(variable, "__shape__", Ints());
    if (sizes.empty() || sizes.size() > kMaxRank) return;
    const int64_t least_known = dialect_.numpy_shapes ? 0 : 1;
    Dims& dims = variable.suggested_dims.emplace();
    for (int64_t size : sizes) dims.push_back(size >= least_known ? Dim(size) : Dim());
  }

  void Upgrade(SourceNode& node) {
    CorrectSpelling(node);
    if (dialect_.version < kFirstVersionWithAuxiliaryInputs) {
      for (const std::string& input : UnsavedAuxiliaryInputs(node)) {
        node.inputs.push_back({static_cast<int>(graph_.nodes.size()), 0});
        Append({.kind = SourceNode::Kind::kInput,
                .name = node.name.empty() ? input : absl::StrCat(node.name, "_", input)},
               next_unused_id_++);
      }
    }
    // Axis -1 used to mean the whole array.
    if (dialect_.version < kFirstVersionWithOptionalAxis &&
        IsAnyOf(node.op, {"argmax", "argmin"}) && AttributeOr<int64_t>(node, "axis", 0) == -1) {
      node.attributes.erase("axis");
    }
  }

  Dialect dialect_;
  int depth_;
  int64_t& nodes_in_file_;
  SourceGraph graph_;
  std::vector<int> positions_;  // Where each of the file's nodes is in `graph_`.
  int next_unused_id_ = 0;
};

}  // namespace

void Canonicalize(SourceNode& node) {
  if (const CatalogueRow* row = FindOperator(node.op)) node.op = row->name;
  std::erase_if(node.attributes, [](const auto& attribute) { return IsHint(attribute.first); });
}

SourceGraph ParseSymbol(std::string_view json) {
  const Json root = Json::Parse(json);
  int64_t nodes = 0;
  return GraphParser(ReadDialect(root), 0, nodes).Parse(root);
}

}  // namespace onnxferry::mxnet
