#pragma once

// Builds MXNet's files, small and by hand.

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "frontend/mxnet/load.h"

namespace onnxferry::mxnet {

// One node of a symbol file. A variable has no operator.
struct Line {
  std::string name;
  std::string op = "null";
  std::vector<int> inputs;
  std::map<std::string, std::string> attributes;
};

// With no heads given, the last node is the head.
inline std::string Symbol(const std::vector<Line>& lines, std::vector<int> heads = {},
                          int version = 10901) {
  const auto entries = [](const std::vector<int>& ids) {
    return absl::StrJoin(ids, ",",
                         [](std::string* text, int id) { absl::StrAppend(text, "[", id, ",0]"); });
  };
  const auto member = [](std::string* text, const auto& pair) {
    absl::StrAppend(text, "\"", pair.first, "\":\"", pair.second, "\"");
  };
  const auto node = [&](std::string* text, const Line& line) {
    absl::StrAppend(text, R"({"op":")", line.op, R"(","name":")", line.name, R"(","attrs":{)",
                    absl::StrJoin(line.attributes, ",", member), R"(},"inputs":[)",
                    entries(line.inputs), "]}");
  };
  if (heads.empty()) heads = {static_cast<int>(lines.size()) - 1};
  return absl::StrCat(R"({"nodes":[)", absl::StrJoin(lines, ",", node), R"(],"heads":[)",
                      entries(heads), R"(],"attrs":{"mxnet_version":["int",)", version, "]}}");
}

template <typename... Fields>
std::string Packed(Fields... fields) {
  std::string bytes;
  (bytes.append(reinterpret_cast<const char*>(&fields), sizeof(fields)), ...);
  return bytes;
}

// An array list, from its records and their names.
inline std::string ArrayList(const std::map<std::string, std::string>& records) {
  std::string file = Packed(uint64_t{0x112}, uint64_t{0}, records.size());
  for (const auto& [name, record] : records) file += record;
  file += Packed(records.size());
  for (const auto& [name, record] : records) file += Packed(name.size()) + name;
  return file;
}

// A params file in which each name has the float32 vector [value].
inline Bytes WeightsNamed(const std::vector<std::string>& names, float value = 1) {
  std::map<std::string, std::string> records;
  for (const std::string& name : names) {
    records[name] = Packed(0xF993FAC9, 0, 1, int64_t{1}, 1, 0, 0, value);
  }
  return Bytes::Own(ArrayList(records));
}

inline SourceModel Prepared(const std::string& symbol, const std::optional<Bytes>& params = {}) {
  SourceModel model = LoadFromMemory(symbol, params);
  PrepareForInference(model);
  return model;
}

inline std::vector<std::string> InputNames(const SourceModel& model) {
  std::vector<std::string> names;
  for (int id : model.graph.LiveInputs()) names.push_back(model.graph.nodes[id].name);
  return names;
}

inline std::vector<std::string> OutputNames(const SourceModel& model) {
  std::vector<std::string> names;
  for (const SourceOutput& output : model.graph.outputs) names.push_back(output.name);
  return names;
}

// A file that real MXNet wrote.
inline std::filesystem::path Recorded(const std::string& name) {
  return "tests/data/mxnet/" + name;
}

}  // namespace onnxferry::mxnet
