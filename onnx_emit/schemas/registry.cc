#include "onnx_emit/schemas/registry.h"

#include <mutex>
#include <string_view>

#include "absl/container/flat_hash_set.h"
#include "core/error.h"
#include "onnx/checker.h"
#include "onnx/defs/operator_sets.h"
#include "onnx/defs/operator_sets_ml.h"

namespace onnxferry {
namespace {

struct SchemaMaker {
  std::string_view op;
  onnx::OpSchema (*make)();
};

constexpr SchemaMaker kMakers[] = {
#include "onnx_schema_makers.inc"
};

// ONNX's registry has no lock of its own.
std::mutex registry_mutex;

void Register(const google::protobuf::RepeatedPtrField<onnx::NodeProto>& nodes);

void Register(const std::string& op) {
  static absl::flat_hash_set<std::string> registered;
  if (!registered.insert(op).second) return;
  for (const SchemaMaker& maker : kMakers) {
    if (maker.op != op) continue;
    onnx::OpSchema schema = maker.make();
    // Inference then goes through the operator's definition in terms of others.
    if (!schema.has_type_and_shape_inference_function() && schema.HasFunction()) {
      Register(schema.GetFunction()->node());
    }
    onnx::RegisterSchema(std::move(schema));
  }
}

void Register(const google::protobuf::RepeatedPtrField<onnx::NodeProto>& nodes) {
  for (const onnx::NodeProto& node : nodes) {
    Register(node.op_type());
    for (const onnx::AttributeProto& attribute : node.attribute()) Register(attribute.g().node());
  }
}

}  // namespace

const onnx::OpSchema* RegisteredSchema(const std::string& op, int version,
                                       const std::string& domain) {
  const std::lock_guard lock(registry_mutex);
  Register(op);
  return onnx::OpSchemaRegistry::Schema(op, version, domain);
}

void RunOnnxChecker(const onnx::ModelProto& model) {
  const std::lock_guard lock(registry_mutex);
  Register(model.graph().node());
  try {
    onnx::checker::check_model(model, /*full_check=*/true);
  } catch (const std::runtime_error& error) {
    Refuse("ONNX's checker rejects the translation: ", error.what());
  }
}

}  // namespace onnxferry
