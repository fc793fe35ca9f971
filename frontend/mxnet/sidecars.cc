#include "frontend/mxnet/sidecars.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "frontend/files/json.h"
#include "frontend/mxnet/node_facts.h"

namespace onnxferry::mxnet {
namespace {

// Both formats list objects that hold a name and a shape, in which 0 stands for any size.
void SuggestShapes(const Json& list, std::string_view name_key, std::string_view shape_key,
                   SourceGraph& graph) {
  std::map<std::string, Dims> shapes;
  for (const Json& entry : list.Items()) {
    Dims dims;
    for (const Json& size : entry[shape_key].Items()) {
      dims.push_back(size.Integer() > 0 ? Dim(size.Integer()) : Dim());
    }
    Require(dims.size() <= kMaxRank, "a shape has more than ", kMaxRank, " dimensions");
    shapes[entry[name_key].Text()] = std::move(dims);
  }
  for (SourceNode& node : graph.nodes) {
    if (node.kind == SourceNode::Kind::kInput && shapes.contains(node.name)) {
      node.suggested_dims = shapes[node.name];
    }
  }
}

void ReadShapes(std::string_view text, SourceModel& model) {
  SuggestShapes(Json::Parse(text), "name", "shape", model.graph);
}

void ReadSignature(std::string_view text, SourceModel& model) {
  SuggestShapes(Json::Parse(text)["inputs"], "data_name", "data_shape", model.graph);
}

void ReadLabels(std::string_view text, SourceModel& model) {
  Require(IsUtf8(text), "it is not UTF-8 text");
  std::vector<std::string> labels =
      absl::StrSplit(absl::StrReplaceAll(std::string(WithoutByteOrderMark(text)), {{"\r\n", "\n"}}),
                     absl::ByAnyChar("\r\n"));
  for (std::string& label : labels) absl::StripTrailingAsciiWhitespace(&label);
  while (!labels.empty() && labels.back().empty()) labels.pop_back();
  Require(!labels.empty(), "the file is empty");
  model.metadata["labels"] = absl::StrJoin(labels, "\n");
}

struct Sidecar {
  const char* name;
  void (*read)(std::string_view text, SourceModel& model);
};

constexpr Sidecar kSidecars[] = {
    {"shapes.json", ReadShapes},
    {"signature.json", ReadSignature},
    {"synset.txt", ReadLabels},
};

}  // namespace

void ReadSidecars(const Checkpoint& checkpoint, SourceModel& model) {
  const std::string prefix = PrefixOf(checkpoint.symbol);
  for (const ModelFile& file : checkpoint.neighbours) {
    if (file.path.parent_path() != checkpoint.symbol.path.parent_path()) continue;
    for (const auto& [name, read] : kSidecars) {
      if (!IsAnyOf(file.name(),
                   {name, absl::StrCat("model-", name), absl::StrCat(prefix, "-", name)})) {
        continue;
      }
      model.files.push_back(file.on_disk);
      try {
        read(file.Read().view, model);
      } catch (const Error& error) {
        model.notes.push_back(absl::StrCat("Ignored ", file.name(), ": ", error.what(), "."));
      }
    }
  }
}

}  // namespace onnxferry::mxnet
