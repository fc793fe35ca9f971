#include "onnx_emit/protos.h"

#include <algorithm>

namespace onnxferry {
namespace {

using onnx::AttributeProto;

// The oldest version of the file format that has both opsets.
int IrVersionFor(Opsets opsets) {
  struct Release {
    int ir_version;
    Opsets newest;
  };
  constexpr Release kReleases[] = {{7, {14, 2}},  {8, {18, 3}},  {9, {20, 4}},  {10, {22, 5}},
                                   {11, {23, 5}}, {12, {24, 5}}, {13, {27, 5}}, {14, {28, 5}}};
  return std::ranges::find_if(kReleases,
                              [&](const Release& release) {
                                return opsets.standard <= release.newest.standard &&
                                       opsets.ml <= release.newest.ml;
                              })
      ->ir_version;
}

void FillValueInfo(const OnnxValueInfo& info, onnx::ValueInfoProto& proto) {
  proto.set_name(info.name);
  onnx::TypeProto::Tensor& type = *proto.mutable_type()->mutable_tensor_type();
  type.set_elem_type(static_cast<int>(info.type.dtype));
  if (!info.has_shape) return;
  onnx::TensorShapeProto& shape = *type.mutable_shape();
  for (const Dim& dim : info.type.dims) {
    auto& declared = *shape.add_dim();
    if (dim.known()) declared.set_dim_value(dim.size);
    if (!dim.known() && !dim.symbol.empty()) declared.set_dim_param(dim.symbol);
  }
}

void FillGraphWithoutInitializers(const OnnxGraph& graph, onnx::GraphProto& proto) {
  proto.set_name(graph.name);
  for (const OnnxValueInfo& input : graph.inputs) FillValueInfo(input, *proto.add_input());
  for (const OnnxValueInfo& output : graph.outputs) FillValueInfo(output, *proto.add_output());
  for (const OnnxNode& node : graph.nodes) {
    onnx::NodeProto& added = *proto.add_node();
    added.set_name(node.name);
    added.set_op_type(node.op);
    if (!node.domain.empty()) added.set_domain(node.domain);
    added.mutable_input()->Add(node.inputs.begin(), node.inputs.end());
    added.mutable_output()->Add(node.outputs.begin(), node.outputs.end());
    for (const auto& [name, value] : node.attributes) {
      FillAttribute(name, value, *added.add_attribute());
    }
  }
}

struct AttributeFiller {
  AttributeProto& proto;

  auto operator()(int64_t value) const {
    proto.set_i(value);
    return AttributeProto::INT;
  }
  auto operator()(float value) const {
    proto.set_f(value);
    return AttributeProto::FLOAT;
  }
  auto operator()(const std::string& value) const {
    proto.set_s(value);
    return AttributeProto::STRING;
  }
  auto operator()(const Ints& values) const {
    proto.mutable_ints()->Add(values.begin(), values.end());
    return AttributeProto::INTS;
  }
  auto operator()(const Floats& values) const {
    proto.mutable_floats()->Add(values.begin(), values.end());
    return AttributeProto::FLOATS;
  }
  auto operator()(const Strings& values) const {
    proto.mutable_strings()->Add(values.begin(), values.end());
    return AttributeProto::STRINGS;
  }
  auto operator()(const Tensor& value) const {
    FillTensor(value, *proto.mutable_t());
    return AttributeProto::TENSOR;
  }
  auto operator()(const std::shared_ptr<const OnnxGraph>& graph) const {
    FillGraphWithoutInitializers(*graph, *proto.mutable_g());
    for (const OnnxInitializer& initializer : graph->initializers) {
      onnx::TensorProto& added = *proto.mutable_g()->add_initializer();
      added.set_name(initializer.name);
      FillTensor(initializer.tensor.Load(), added);
    }
    return AttributeProto::GRAPH;
  }
};

}  // namespace

void FillTensorHeader(DType dtype, const Shape& shape, onnx::TensorProto& proto) {
  proto.set_data_type(static_cast<int>(dtype));
  proto.mutable_dims()->Add(shape.begin(), shape.end());
}

void FillTensor(const Tensor& tensor, onnx::TensorProto& proto) {
  FillTensorHeader(tensor.dtype(), tensor.shape(), proto);
  if (tensor.dtype() == kString) {
    for (const std::string& text : tensor.values<std::string>()) proto.add_string_data(text);
  } else {
    proto.set_raw_data(tensor.bytes().data(), tensor.bytes().size());
  }
}

void FillAttribute(const std::string& name, const OnnxAttribute& value, AttributeProto& proto) {
  proto.set_name(name);
  proto.set_type(std::visit(AttributeFiller{proto}, value));
}

onnx::ModelProto ToProtoWithoutInitializers(const OnnxModel& model) {
  onnx::ModelProto proto;
  proto.set_ir_version(IrVersionFor(model.opsets));
  proto.set_producer_name("onnxferry");
  proto.set_producer_version(ONNXFERRY_VERSION);
  auto import = [&](std::string_view domain, int version) {
    onnx::OperatorSetIdProto& opset = *proto.add_opset_import();
    opset.set_domain(std::string(domain));
    opset.set_version(version);
  };
  import("", model.opsets.standard);
  if (model.opsets.ml > 0) import(kMlDomain, model.opsets.ml);
  for (const auto& [key, value] : model.metadata) {
    onnx::StringStringEntryProto& entry = *proto.add_metadata_props();
    entry.set_key(key);
    entry.set_value(value);
  }
  FillGraphWithoutInitializers(model.graph, *proto.mutable_graph());
  return proto;
}

}  // namespace onnxferry
