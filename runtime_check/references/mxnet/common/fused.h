#pragma once

#include "frontend/mxnet/attrs/fused.h"
#include "runtime_check/reference.h"

namespace onnxferry::mxnet {

inline Agreement AgreementOfFused(const SourceGraph& graph, const SourceNode& node) {
  const auto attrs = ReadAttrs<FusedAttrs>(graph, node);
  return attrs.quantized && !attrs.enable_float_output ? Agreement::kQuantized : Agreement::kSummed;
}

}  // namespace onnxferry::mxnet
