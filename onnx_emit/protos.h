#pragma once

// Our plain ONNX structures as protobuf messages.

#include <string>

#include "core/onnx_model.h"
#include "onnx/onnx_pb.h"

namespace onnxferry {

namespace onnx = ONNX_NAMESPACE;

void FillTensorHeader(DType dtype, const Shape& shape, onnx::TensorProto& proto);
void FillTensor(const Tensor& tensor, onnx::TensorProto& proto);
void FillAttribute(const std::string& name, const OnnxAttribute& value,
                   onnx::AttributeProto& proto);

// All but the main graph's initializers, which the writer streams.
onnx::ModelProto ToProtoWithoutInitializers(const OnnxModel& model);

}  // namespace onnxferry
