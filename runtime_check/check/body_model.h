#pragma once

#include <optional>
#include <vector>

#include "frontend/anchors.h"

namespace onnxferry::check {

// The part of a file that stands for a subgraph of the source.
struct BodyModel {
  SourceGraph source;  // Without the outputs that the file has no use for.
  // Its inputs are the values anchored to the subgraph's, and any of the file's own that it reads
  // for their sizes. They and its outputs have names, but no types.
  OnnxModel onnx;
};

// Gives nothing where the part is not in the file, or cannot be parted from what is around it.
std::optional<BodyModel> CutOut(const OnnxModel& file, const SourceGraph& subgraph,
                                const AnchoredBody& body);

}  // namespace onnxferry::check
