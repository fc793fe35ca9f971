#include "frontend/mxnet/catalogue.h"
#include "frontend/mxnet/input_roles.h"
#include "frontend/mxnet/load.h"
#include "frontend/mxnet/node_facts.h"
#include "frontend/mxnet/parameter_types.h"
#include "frontend/mxnet/precision.h"

namespace onnxferry::mxnet {
namespace {

class Mxnet final : public Framework {
 public:
  std::string name() const override { return "mxnet"; }

  std::optional<TensorType> ParameterType(const SourceGraph& graph, const SourceNode& consumer,
                                          int slot, const TypeLookup& type_of) const override {
    return InferParameterType(graph, consumer, slot, type_of);
  }

  InputRole RoleOf(const SourceGraph& graph, int input, const TypeLookup& type_of) const override {
    return InferRole(graph, input, type_of);
  }

  bool NeedsFloats(const SourceGraph& graph, int input) const override {
    return IsUsedAsFloats(graph, input);
  }

  void ConvertFloats(SourceGraph& graph, DType dtype) const override {
    Require(dtype == kFloat32 || dtype == kFloat16,
            "an MXNet model converts to float32 or float16,", " not to ", ToString(dtype));
    dtype == kFloat32 ? ConvertToFloat32(graph) : ConvertToMixedFloat16(graph);
  }

  std::string WhyUnsupported(const SourceNode& node) const override {
    return Reason(node) + "; register a translator for it, or stop before it with --output";
  }

 private:
  static std::string Reason(const SourceNode& node) {
    if (node.op == "Custom") {
      return absl::StrCat("the Custom operator \"", AttributeOr<std::string>(node, "op_type", ""),
                          "\" is Python code that the model's files do not hold");
    }
    const CatalogueRow* row = FindOperator(node.op);
    if (!row) return node.op + " is not in MXNet 1.9.1 or 2.0, so it comes from a fork or a plugin";
    return absl::StrCat(node.op, " is ", WhyLeftOut(*row));
  }
};

}  // namespace

const Framework& TheFramework() {
  static const Mxnet framework;
  return framework;
}

}  // namespace onnxferry::mxnet
