#pragma once

// Puts a Boundary into the source graph, as operators, so that the check covers it too.

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "api/boundary.h"
#include "api/options.h"
#include "translators/translate.h"

namespace onnxferry {

class Adapters {
 public:
  // Until ShowConstants, the graph's inputs and outputs are the file's, under the file's names.
  Adapters(const Boundary& boundary, SourceModel& model, const std::vector<InputSpec>& specs);

  // The file's name for an input or an output of the model.
  std::string NameInFile(const std::string& name) const;
  // Also drops the arrays of inputs that are now constants.
  NamedTensors NamedAsInFile(NamedTensors arrays) const;
  bool IsConstant(const std::string& name) const { return boundary_.constants.contains(name); }

  void ShowConstants(SourceGraph& graph) const;

  // Integers are cast to `floats`, or else to the type that the model's files give the input.
  void Insert(SourceModel& model, std::optional<DType> floats,
              const std::function<Translated(const SourceModel&)>& translate) const;

 private:
  void Rename(SourceGraph& graph);
  std::map<int, SourceNode> Conversions(SourceModel& model, std::optional<DType> floats) const;

  Boundary boundary_;  // With no name left empty.
  std::vector<int> constants_;
  // By an input's name in the file: its name and its type in the model.
  std::map<std::string, std::pair<std::string, DType>> originals_;
};

// As Framework::RoleOf, for an input that may be adapted.
InputRole RoleOfInput(const SourceModel& model, int input, const TypeLookup& type_of);

}  // namespace onnxferry
