#pragma once

#include "core/onnx_model.h"

namespace onnxferry {

// A batch that repeats one RGB picture, in the layout and the type of a model's only input. The
// picture is stretched to the sizes that are fixed, and its values stay between 0 and 255.
NamedTensors SampleOfPicture(const Tensor& picture, const std::vector<OnnxValueInfo>& inputs);

}  // namespace onnxferry
