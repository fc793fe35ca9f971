#include "api/internal/frontend.h"

#include <algorithm>

#include "frontend/nearest_names.h"

namespace onnxferry {

const Framework& FrameworkNamed(const std::string& name) {
  for (const Family<Frontend>& family : FrontendFamilies()) {
    if (family.framework == name) return family.rows.front().framework();
  }
  Reject("there is no framework \"", name, "\"");
}

const Frontend& FileFrontend() {
  for (const Family<Frontend>& family : FrontendFamilies()) {
    if (family.rows.front().load) return family.rows.front();
  }
  Refuse("this build reads no saved models");
}

const Frontend& FrontendOfOperator(const std::string& op) {
  Strings all;
  for (const Family<Frontend>& family : FrontendFamilies()) {
    const Frontend& frontend = family.rows.front();
    if (!frontend.operator_names) continue;
    const Strings names = frontend.operator_names();
    if (std::ranges::count(names, op)) return frontend;
    all.insert(all.end(), names.begin(), names.end());
  }
  Reject("there is no operator \"", op, "\"", DidYouMean(op, all));
}

}  // namespace onnxferry
