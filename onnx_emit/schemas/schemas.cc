#include "onnx_emit/schemas/schemas.h"

#include <algorithm>
#include <deque>

#include "onnx_emit/protos.h"
#include "onnx_emit/schemas/registry.h"

namespace onnxferry {
namespace {

// Inference reads constants such as axes and pads, which are never larger than this.
constexpr int64_t kMaxInspectedElements = 4096;

// Null if the opset lacks the operator. The version of ai.onnx.ml is settled only when the model
// is laid out, so there an operator has its newest version that is not deprecated.
const onnx::OpSchema* FindSchema(std::string_view op, int opset) {
  if (!op.starts_with(kMlDomain)) return RegisteredSchema(std::string(op), opset);
  const std::string name(op.substr(kMlDomain.size() + 1));
  for (int version = kNewestMlOpset; version > 0; --version) {
    const auto* schema = RegisteredSchema(name, version, std::string(kMlDomain));
    if (schema && !schema->Deprecated()) return schema;
  }
  return nullptr;
}

const onnx::OpSchema& SchemaOf(std::string_view op, int opset) {
  if (const onnx::OpSchema* schema = FindSchema(op, opset)) return *schema;
  for (int first = kOldestOpset; first <= kNewestOpset; ++first) {
    if (FindSchema(op, first)) throw OpsetTooOld(first, std::string(op));
  }
  Reject("ONNX has no operator ", std::string(op));
}

const onnx::OpSchema::FormalParameter& MainParameter(const onnx::OpSchema& schema) {
  return schema.inputs().empty() ? schema.outputs()[0] : schema.inputs()[schema.Name() == "Where"];
}

// Shows one node to ONNX's inference, with each symbolic size under a name of its own.
class NodeContext : public onnx::InferenceContext {
 public:
  NodeContext(const Node& node, const onnx::OpSchema& schema)
      : node_(node), schema_(schema), inputs_(node.inputs.size()), outputs_(node.outputs.size()) {
    for (const auto& [name, value] : node.attributes) {
      FillAttribute(name, value, attributes_.emplace_back());
    }
    for (size_t i = 0; i < inputs_.size(); ++i) {
      if (node.inputs[i].defined()) Describe(node.inputs[i], *inputs_[i].mutable_tensor_type());
    }
  }

  const onnx::AttributeProto* getAttribute(const std::string& name) const override {
    const auto found = std::ranges::find(attributes_, name, &onnx::AttributeProto::name);
    if (found != attributes_.end()) return &*found;
    const auto declared = schema_.attributes().find(name);
    const bool has_default =
        declared != schema_.attributes().end() && declared->second.default_value.has_type();
    return has_default && name != "auto_pad" ? &declared->second.default_value : nullptr;
  }
  size_t getNumInputs() const override { return inputs_.size(); }
  const onnx::TypeProto* getInputType(size_t index) const override {
    return index < inputs_.size() && node_.inputs[index].defined() ? &inputs_[index] : nullptr;
  }
  const onnx::TensorProto* getInputData(size_t index) const override {
    const LazyTensor* constant = getInputType(index) ? node_.inputs[index].constant() : nullptr;
    if (!constant || !constant->has_data() || constant->count() > kMaxInspectedElements) {
      return nullptr;
    }
    FillTensor(constant->Load(), data_.emplace_back());
    return &data_.back();
  }
  size_t getNumOutputs() const override { return outputs_.size(); }
  onnx::TypeProto* getOutputType(size_t index) override { return &outputs_.at(index); }
  onnx::GraphInferencer* getGraphAttributeInferencer(const std::string& /*name*/) override {
    return nullptr;
  }
  const onnx::SparseTensorProto* getInputSparseData(size_t /*index*/) const override {
    return nullptr;
  }
  const onnx::TensorShapeProto* getSymbolicInput(size_t /*index*/) const override {
    return nullptr;
  }

  Sizes SizesOf(const onnx::TensorShapeProto& shape) const {
    Sizes sizes;
    for (const auto& dim : shape.dim()) {
      if (dim.has_dim_value()) {
        Require(dim.dim_value() >= 0, "the input is too small: the result would have a size of ",
                dim.dim_value());
      }
      sizes.push_back(dim.has_dim_value()   ? dim.dim_value()
                      : dim.has_dim_param() ? symbolic_[std::stoi(dim.dim_param())]
                                            : kUnknownSize);
    }
    return sizes;
  }

 private:
  void Describe(Value value, onnx::TypeProto::Tensor& type) {
    type.set_elem_type(static_cast<int>(value.dtype()));
    onnx::TensorShapeProto& shape = *type.mutable_shape();
    for (const Size& size : value.shape()) {
      if (size.known()) {
        shape.add_dim()->set_dim_value(size.number());
        continue;
      }
      const auto position = std::ranges::find(symbolic_, size) - symbolic_.begin();
      if (position == symbolic_.size()) symbolic_.push_back(size);
      shape.add_dim()->set_dim_param(std::to_string(position));
    }
  }

  const Node& node_;
  const onnx::OpSchema& schema_;
  std::vector<onnx::AttributeProto> attributes_;
  std::vector<onnx::TypeProto> inputs_;
  std::vector<onnx::TypeProto> outputs_;
  mutable std::deque<onnx::TensorProto> data_;
  Sizes symbolic_;
};

}  // namespace

int SinceVersion(std::string_view op, int opset) { return SchemaOf(op, opset).SinceVersion(); }

MainType MainTypeOf(const Node& node, int opset) {
  const onnx::OpSchema& schema = SchemaOf(node.op, opset);
  const std::string& main = MainParameter(schema).GetTypeStr();
  // The last formal parameter may stand for any number of operands.
  auto is_main = [&](const std::vector<onnx::OpSchema::FormalParameter>& formals, size_t i) {
    return !formals.empty() && formals[std::min(i, formals.size() - 1)].GetTypeStr() == main;
  };
  MainType positions;
  for (int i = 0; i < node.inputs.size(); ++i) {
    if (node.inputs[i].defined() && is_main(schema.inputs(), i)) positions.inputs.push_back(i);
  }
  for (int i = 0; i < node.outputs.size(); ++i) {
    if (is_main(schema.outputs(), i)) positions.outputs.push_back(i);
  }
  return positions;
}

bool SchemaAllows(std::string_view op, int opset, DType main_type) {
  const onnx::OpSchema* schema = FindSchema(op, opset);
  if (!schema) return false;
  const std::string element = main_type == kFloat32   ? "float"
                              : main_type == kFloat64 ? "double"
                                                      : ToString(main_type);
  const std::string wanted = "tensor(" + element + ")";
  return std::ranges::any_of(MainParameter(*schema).GetTypes(),
                             [&](onnx::DataType allowed) { return *allowed == wanted; });
}

void InferOutputs(Node& node, int opset, const std::vector<Sizes>& shapes) {
  const onnx::OpSchema& schema = SchemaOf(node.op, opset);
  Require(node.inputs.size() >= schema.min_input() && node.inputs.size() <= schema.max_input(),
          "ONNX's ", node.op, " cannot take ", node.inputs.size(), " inputs");
  NodeContext context(node, schema);
  try {
    schema.GetTypeAndShapeInferenceFunction()(context);
  } catch (const onnx::InferenceError& error) {
    Reject("the operands do not fit ONNX's ", node.op, ": ", error.what());
  }
  for (size_t i = 0; i < node.outputs.size(); ++i) {
    const onnx::TypeProto::Tensor& type = context.getOutputType(i)->tensor_type();
    // A few schemas infer nothing. Their results have the type of their first operand.
    node.outputs[i].dtype = DTypeFromOnnx(type.elem_type()).value_or(node.inputs[0].dtype());
    if (shapes.empty() && !type.has_shape()) Refuse("ONNX cannot tell the rank of this ", node.op);
    node.outputs[i].shape = shapes.empty() ? context.SizesOf(type.shape()) : shapes.at(i);
  }
}

}  // namespace onnxferry
