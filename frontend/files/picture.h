#pragma once

#include <string_view>

#include "core/tensor.h"

namespace onnxferry {

// Whether the file is a JPEG or a PNG.
bool IsPicture(std::string_view file);

// uint8[height, width, 3], in RGB.
Tensor DecodePicture(std::string_view file);

}  // namespace onnxferry
