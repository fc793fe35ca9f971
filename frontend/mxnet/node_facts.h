#pragma once

// Small questions about a node, which the passes over a graph share.

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <string_view>

#include "core/error.h"
#include "frontend/attr_reader.h"

namespace onnxferry::mxnet {

inline bool IsAnyOf(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

// An attribute that is absent or unreadable gives `fallback`. Reporting the latter is left to the
// operator's translator, so that one bad node does not hide the rest of the graph.
template <typename T>
T AttributeOr(const Attributes& attributes, std::string_view name, T fallback) {
  try {
    T value = fallback;
    AttrReader(attributes, attributes)(name, value);
    return value;
  } catch (const Error&) {
    return fallback;
  }
}

template <typename T>
T AttributeOr(const SourceNode& node, std::string_view name, T fallback) {
  return AttributeOr(node.attributes, name, std::move(fallback));
}

inline bool IsBatchNorm(const SourceNode& node) {
  return IsAnyOf(node.op, {"BatchNorm", "BatchNorm_v1", "CuDNNBatchNorm", "_contrib_SyncBatchNorm",
                           "_contrib_BatchNormWithReLU"});
}

inline bool IsEmbedding(const SourceNode& node) {
  return IsAnyOf(node.op,
                 {"Embedding", "_contrib_SparseEmbedding", "_contrib_quantized_embedding"});
}

// Whether each element of the outputs is a copy of one of the first input's.
inline bool OnlyRearranges(const SourceNode& node) {
  return IsAnyOf(
      node.op, {"_copy",         "BlockGrad",    "Reshape",      "reshape_like",   "Flatten",
                "expand_dims",   "squeeze",      "transpose",    "SwapAxis",       "slice",
                "slice_axis",    "slice_like",   "SliceChannel", "_split_v2",      "reverse",
                "repeat",        "tile",         "broadcast_to", "broadcast_axis", "broadcast_like",
                "_np_reshape",   "_npx_reshape", "_np_squeeze",  "_npi_squeeze",   "_np_transpose",
                "_npi_transpose"});
}

// The position of a convolution's weight among its inputs. The bias comes next.
inline std::optional<int> ConvolutionWeightSlot(const SourceNode& node) {
  if (IsAnyOf(node.op, {"Convolution", "Convolution_v1", "Deconvolution"})) return 1;
  if (IsAnyOf(node.op, {"_contrib_DeformableConvolution", "_npx_deformable_convolution"})) return 2;
  if (IsAnyOf(node.op, {"_contrib_ModulatedDeformableConvolution",
                        "_npx_modulated_deformable_convolution"})) {
    return 3;
  }
  return std::nullopt;
}

// Whether the operator expects something learned at this input.
inline bool IsParameterSlot(const SourceNode& node, int slot) {
  if (const std::optional<int> weight = ConvolutionWeightSlot(node)) return slot >= *weight;
  if (node.op == "UpSampling") {
    return slot == 1 && AttributeOr<std::string>(node, "sample_type", "") == "bilinear";
  }
  if (IsEmbedding(node) ||
      IsAnyOf(node.op, {"RNN", "LeakyReLU", "IdentityAttachKLSparseReg", "_contrib_quantized_conv",
                        "_contrib_quantized_fully_connected"})) {
    return slot == 1;
  }
  return slot >= 1 && (IsBatchNorm(node) || IsAnyOf(node.op, {"FullyConnected", "LayerNorm",
                                                              "GroupNorm", "InstanceNorm"}));
}

// The size along an axis that counts from the end when negative, if it is a known number.
inline Dim SizeAlong(const Dims& dims, int64_t axis) {
  if (axis < 0) axis += std::ssize(dims);
  return axis >= 0 && axis < std::ssize(dims) ? Dim(dims[axis].size) : Dim();
}

// The element type that MXNet's files mean by a number.
inline std::optional<DType> DTypeNumbered(int64_t code) {
  constexpr DType kTypes[] = {kFloat32, kFloat64, kFloat16, kUint8,  kInt32,  kInt8,    kInt64,
                              kBool,    kInt16,   kUint16,  kUint32, kUint64, kBFloat16};
  if (code < 0 || code >= std::ssize(kTypes)) return std::nullopt;
  return kTypes[code];
}

}  // namespace onnxferry::mxnet
