#pragma once

// Fits a sample of the source's inputs to the inputs of an ONNX file.

#include <string>

#include "core/onnx_model.h"

namespace onnxferry::check {

struct Feeds {
  Tensors tensors;  // One for each input of the file.
  // Where the file does not take the sample: the source's input, and why not.
  std::string misfit_input;
  std::string misfit;
};

// Matches inputs by name, and those that are left by position. Nothing is cast, but for ids that
// the source holds as floats.
Feeds FeedsFor(const OnnxGraph& file, const NamedTensors& sample);

// Whether a tensor has the type and the fixed sizes that a file declares.
bool Fits(const Tensor& tensor, const OnnxValueInfo& declared);

}  // namespace onnxferry::check
