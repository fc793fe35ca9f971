#include "translators/translator.h"

namespace onnxferry {

Translators::Translators(std::string_view framework) {
  for (const Family<Translator>& family : TranslatorFamilies()) {
    if (family.framework != framework) continue;
    for (const Translator& row : family.rows) Add(std::string(row.op), row.translate);
  }
}

const Translators::Function* Translators::Find(std::string_view op) const {
  const auto found = functions_.find(op);
  return found == functions_.end() ? nullptr : &found->second;
}

}  // namespace onnxferry
