#pragma once

// The files that SageMaker and Multi Model Server keep beside a checkpoint.

#include "frontend/mxnet/locate.h"
#include "frontend/source_model.h"

namespace onnxferry::mxnet {

// Takes suggested input shapes from model-shapes.json and signature.json, and the metadata entry
// "labels" from synset.txt. The model works without them, so a damaged one only leaves a note.
void ReadSidecars(const Checkpoint& checkpoint, SourceModel& model);

}  // namespace onnxferry::mxnet
