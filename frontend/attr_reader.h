#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "frontend/source_graph.h"

namespace onnxferry {

// Each turns an attribute's text into a field, or rejects it.
void ParseAttribute(std::string_view text, bool& field);
void ParseAttribute(std::string_view text, int64_t& field);
void ParseAttribute(std::string_view text, float& field);
void ParseAttribute(std::string_view text, double& field);
void ParseAttribute(std::string_view text, std::string& field);
void ParseAttribute(std::string_view text, DType& field);

bool IsNone(std::string_view text);
// The items of "(1, 2)", "[1,2]" or a bare "1". Nested brackets stay whole, and None has no items.
std::vector<std::string_view> SplitTuple(std::string_view text);

template <typename T>
void ParseAttribute(std::string_view text, std::vector<T>& field);

template <typename T>
void ParseAttribute(std::string_view text, std::optional<T>& field) {
  field.reset();
  if (!IsNone(text)) ParseAttribute(text, field.emplace());
}

template <typename T>
void ParseAttribute(std::string_view text, std::vector<T>& field) {
  field.clear();
  for (std::string_view item : SplitTuple(text)) {
    T value{};
    ParseAttribute(item, value);
    field.push_back(std::move(value));
  }
}

// Fills an operator's attribute struct, which lists its fields in `void Read(AttrReader& read)`:
//
//   read("axis", axis)("keepdims", keepdims).Required("depth", depth);
//   read("mode", mode, {{"clip", Mode::kClip}, {"wrap", Mode::kWrap}});
//
// An absent attribute leaves its field at the default.
class AttrReader {
 public:
  AttrReader(const Attributes& of_node, const Attributes& of_graph)
      : of_node_(of_node), of_graph_(of_graph) {}

  template <typename T>
  AttrReader& operator()(std::string_view name, T& field) {
    Visit(name, [&](std::string_view text) { ParseAttribute(text, field); });
    return *this;
  }
  AttrReader& operator()(std::string_view name, Tensor& field);

  template <typename T>
  AttrReader& operator()(
      std::string_view name, T& field,
      std::initializer_list<std::pair<std::string_view, std::type_identity_t<T>>> choices) {
    Visit(name, [&](std::string_view text) {
      std::vector<std::string_view> words;
      for (const auto& choice : choices) words.push_back(choice.first);
      field = choices.begin()[IndexOfWord(text, words)].second;
    });
    return *this;
  }

  template <typename T>
  AttrReader& Required(std::string_view name, T& field) {
    return RequirePresent(name)(name, field);
  }
  AttrReader& RequirePresent(std::string_view name);

  // Reads the arrays <prefix>0, <prefix>1 and so on, for as long as there are any.
  AttrReader& Numbered(std::string_view prefix, Tensors& fields);

  // The type of an attribute that is an array or a typed number. Text has none.
  AttrReader& DTypeOf(std::string_view name, std::optional<DType>& field);

  // Accepts attributes that have no effect on the result in inference.
  AttrReader& Ignore(std::initializer_list<std::string_view> names);

  // Reads a mode of the whole graph.
  template <typename T>
  AttrReader& FromGraph(std::string_view name, T& field) {
    AttrReader(of_graph_, of_graph_)(name, field);
    return *this;
  }

  // Nothing is ignored silently: refuses the node if it has an attribute that no call has named.
  void RefuseUnread() const;

 private:
  const Attribute* Take(std::string_view name);
  void Visit(std::string_view name, const std::function<void(std::string_view)>& parse);
  static size_t IndexOfWord(std::string_view text, const std::vector<std::string_view>& words);

  const Attributes& of_node_;
  const Attributes& of_graph_;
  std::vector<const Attribute*> read_;
};

template <typename T>
concept AttrStruct = requires(T attrs, AttrReader& read) { attrs.Read(read); };

// Reads a node's attributes into `Attrs`, without minding those that are left over.
template <AttrStruct Attrs>
Attrs ReadAttrs(const SourceGraph& graph, const SourceNode& node) {
  AttrReader read(node.attributes, graph.attributes);
  Attrs attrs;
  attrs.Read(read);
  return attrs;
}

}  // namespace onnxferry
