#pragma once

// Checkpoints mostly still carry the loss that they were trained with.

#include "frontend/source_model.h"

namespace onnxferry::mxnet {

// Removes the label input of each operator that reads it only in training, such as SoftmaxOutput.
void CutLabelEdges(SourceGraph& graph);

// Cuts those edges, and drops the outputs that still need a label. Refuses if none is left.
void RemoveTraining(SourceModel& model);

}  // namespace onnxferry::mxnet
