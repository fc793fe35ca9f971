#include "frontend/sklearn/framework.h"

#include "core/error.h"

namespace onnxferry::sklearn {
namespace {

class Sklearn : public Framework {
 public:
  std::string name() const override { return "sklearn"; }

  void ConvertFloats(SourceGraph& /*graph*/, DType /*dtype*/) const override {
    Reject("an estimator's precision follows its input, so convert the sample instead");
  }

  // The reader puts what it cannot read into the graph, so that all of it is reported at once.
  std::string WhyUnsupported(const SourceNode& node) const override {
    const auto reason = node.attributes.find("refused");
    if (reason == node.attributes.end()) return node.op + " has no translator";
    return std::get<std::string>(reason->second);
  }
};

}  // namespace

const Framework& TheFramework() {
  static const Sklearn framework;
  return framework;
}

}  // namespace onnxferry::sklearn
