#pragma once

// A translator writes a source operator as a formula of Values.

#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/call.h"
#include "onnx_emit/ops.h"

namespace onnxferry {

class Translation;
using TranslatorCall = Call<Value, Translation>;

// A row of a family's table.
struct Translator {
  std::string_view op;
  Values (*translate)(const TranslatorCall&);
};

std::vector<Family<Translator>> TranslatorFamilies();

// The translators of one framework, to which users can add.
class Translators {
 public:
  using Function = std::function<Values(const TranslatorCall&)>;

  explicit Translators(std::string_view framework);

  void Add(const std::string& op, Function translate) { functions_[op] = std::move(translate); }
  // Null if the operator has no translator.
  const Function* Find(std::string_view op) const;

 private:
  std::map<std::string, Function, std::less<>> functions_;
};

// The builder, with what a translator may ask of the walk through the source graph.
class Translation : public Builder {
 public:
  using Builder::Builder;
  virtual ~Translation() = default;

  // Translates a subgraph in place, given one Value for each of its inputs.
  virtual Values Inline(const SourceGraph& subgraph, std::span<const Value> inputs) = 0;

  // A size that the current node leaves for its consumers to decide. `index` tells apart the sizes
  // of one node.
  virtual Size SizeLeftOpen(int index) = 0;

  // Tells the user of something that was assumed or left out.
  virtual void Note(const std::string& sentence) = 0;
};

}  // namespace onnxferry
