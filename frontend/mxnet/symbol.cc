#include "frontend/mxnet/symbol.h"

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
  constexpr std::string_view kTrainingHints[] = {
      "ctx_group", "lr_mult", "wd_mult", "force_mirroring", "mirror_stage", "profiler_scope"};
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

// Gives the auxiliary inputs that the node now needs, and that the file does not have.
std::vector<std::string> Upgrade(SourceNode& node, const Dialect& dialect) {
  CorrectSpelling(node);
  // Axis -1 used to mean the whole array.
  if (dialect.version < kFirstVersionWithOptionalAxis && IsAnyOf(node.op, {"argmax", "argmin"}) &&
      AttributeOr<int64_t>(node, "axis", 0) == -1) {
    node.attributes.erase("axis");
  }
  if (dialect.version >= kFirstVersionWithAuxiliaryInputs) return {};
  return UnsavedAuxiliaryInputs(node);
}

void ReadDeclaredType(SourceNode& variable, const Dialect& dialect) {
  variable.dtype = DTypeNumbered(AttributeOr<int64_t>(variable, "__dtype__", -1));
  const Ints sizes = AttributeOr(variable, "__shape__", Ints());
  if (sizes.empty() || sizes.size() > kMaxRank) return;
  const int64_t least_known = dialect.numpy_shapes ? 0 : 1;
  Dims& dims = variable.suggested_dims.emplace();
  for (int64_t size : sizes) dims.push_back(size >= least_known ? Dim(size) : Dim());
}

// The ids of all nodes, each after its producers: first what `roots` need, depth first, and then
// the others. MXNet saves in such an order, but it also loads a file that was edited out of it.
std::vector<int> ProducersFirst(const std::vector<SourceNode>& nodes, std::vector<Edge> roots) {
  for (int id = 0; id < std::ssize(nodes); ++id) roots.push_back({id});
  enum class State : std::uint8_t { kUnseen, kOnPath, kPlaced };
  std::vector<State> states(nodes.size());
  std::vector<std::pair<int, size_t>> path;  // Nodes, and how many inputs of each are placed.
  const auto enter = [&](int id) {
    Require(states[id] != State::kOnPath, "the graph has a cycle through node #", id);
    if (states[id] == State::kPlaced) return;
    states[id] = State::kOnPath;
    path.emplace_back(id, 0);
  };
  std::vector<int> order;
  for (Edge root : roots) {
    for (enter(root.node); !path.empty();) {
      auto& [id, placed] = path.back();
      if (placed < nodes[id].inputs.size()) {
        enter(nodes[id].inputs[placed++].node);
        continue;
      }
      states[id] = State::kPlaced;
      order.push_back(id);
      path.pop_back();
    }
  }
  return order;
}

// Puts a file's nodes in order and up to date. The edges that it is given hold the file's ids.
SourceGraph Assemble(std::vector<SourceNode> nodes, const std::vector<Edge>& heads,
                     const std::vector<int>& order, const Dialect& dialect) {
  SourceGraph graph;
  graph.nodes.reserve(nodes.size());
  const auto append = [&](SourceNode node, int id_in_file) {
    graph.nodes.push_back(std::move(node));
    graph.ids_in_file.push_back(id_in_file);
    return static_cast<int>(graph.nodes.size()) - 1;
  };
  std::vector<int> positions(nodes.size());
  const auto resolve = [&](Edge edge) {
    Require(edge.output == 0 || graph.nodes[positions[edge.node]].is_operator(), "node #",
            edge.node, " is a variable, so it has no output ", edge.output);
    return Edge{positions[edge.node], edge.output};
  };
  int next_unused_id = std::ssize(nodes);
  for (int id : order) {
    SourceNode& node = nodes[id];
    for (Edge& input : node.inputs) input = resolve(input);
    for (const std::string& input : Upgrade(node, dialect)) {
      const std::string name = node.name.empty() ? input : absl::StrCat(node.name, "_", input);
      node.inputs.push_back({append({SourceNode::Kind::kInput, name}, next_unused_id++)});
    }
    positions[id] = append(std::move(node), id);
  }
  if (std::ranges::is_sorted(graph.ids_in_file)) graph.ids_in_file.clear();

  for (Edge head : heads) {
    const Edge edge = resolve(head);
    graph.outputs.push_back({OutputName(graph.nodes[edge.node], edge.output), edge});
  }
  graph.attributes = {{"mxnet_version", absl::StrCat(dialect.version)},
                      {"is_np_shape", dialect.numpy_shapes ? "True" : "False"}};
  if (std::ranges::any_of(graph.nodes, HasSparseStorage)) {
    graph.attributes.emplace("has_sparse_storage", "True");
  }
  return graph;
}

std::vector<Edge> ParseEdges(const Json& list, int64_t node_count) {
  std::vector<Edge> edges;
  for (const Json& entry : list.Items()) {
    const std::vector<Json> fields = entry.Items();
    Require(fields.size() == 2 || fields.size() == 3, "expected [node, output], but found ",
            fields.size(), " numbers");
    const int64_t id = fields[0].Integer();
    const int64_t output = fields[1].Integer();
    Require(id >= 0 && id < node_count, "it refers to node #", id, ", but the graph has ",
            node_count, " nodes");
    Require(output >= 0 && output < kMaxNodes, "no node has an output ", output);
    edges.push_back({static_cast<int>(id), static_cast<int>(output)});
  }
  return edges;
}

class FileParser {
 public:
  explicit FileParser(const Dialect& dialect) : dialect_(dialect) {}

  SourceGraph ParseGraph(const Json& json, int depth) {
    Require(depth <= kMaxNesting, "subgraphs are nested more than ", kMaxNesting, " deep");
    const std::vector<Json> entries = json["nodes"].Items();
    const int64_t count = std::ssize(entries);
    Count(count);
    std::vector<SourceNode> nodes;
    nodes.reserve(count);
    for (const Json& entry : entries) {
      nodes.push_back(InContext(absl::StrCat("node #", nodes.size()),
                                [&] { return ParseNode(entry, count, depth); }));
    }
    const Json head_list = json["heads"];
    const std::vector<Edge> heads =
        InContext("heads", [&] { return ParseEdges(head_list, count); });
    Require(!heads.empty(), "the graph has no outputs");
    // MXNet binds a subgraph's variables in the order in which a walk from its outputs meets them.
    const std::vector<int> order = ProducersFirst(nodes, depth > 0 ? heads : std::vector<Edge>());
    return Assemble(std::move(nodes), heads, order, dialect_);
  }

 private:
  void Count(int64_t nodes) {
    nodes_in_file_ += nodes;
    Require(nodes_in_file_ <= kMaxNodes, "the graph is past the limit of ", kMaxNodes,
            " nodes and outputs");
  }

  SourceNode ParseNode(const Json& json, int64_t node_count, int depth) {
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
      ReadDeclaredType(node, dialect_);
      return node;
    }

    node.op = op;
    Canonicalize(node);
    node.inputs = ParseEdges(json["inputs"], node_count);
    if (const std::optional<Json> subgraphs = json.Find("subgraphs")) {
      for (const Json& subgraph : subgraphs->Items()) {
        node.subgraphs.push_back(ParseGraph(subgraph, depth + 1));
      }
    }
    Count(VisibleOutputCount(node) - 1);
    return node;
  }

  Dialect dialect_;
  int64_t nodes_in_file_ = 0;
};

}  // namespace

void Canonicalize(SourceNode& node) {
  if (const CatalogueRow* row = FindOperator(node.op)) node.op = row->name;
  std::erase_if(node.attributes, [](const auto& attribute) { return IsHint(attribute.first); });
}

SourceGraph ParseSymbol(std::string_view json) {
  const Json root = Json::Parse(json);
  return FileParser(ReadDialect(root)).ParseGraph(root, 0);
}

}  // namespace onnxferry::mxnet
