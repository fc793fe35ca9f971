#pragma once

#include <optional>

#include "frontend/source_model.h"

namespace onnxferry::mxnet {

// The type that a layer expects of the parameter at input `slot`, as MXNet would infer it.
std::optional<TensorType> InferParameterType(const SourceGraph& graph, const SourceNode& layer,
                                             int slot, const TypeLookup& type_of);

}  // namespace onnxferry::mxnet
