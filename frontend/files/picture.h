#pragma once

#include <string_view>

#include "core/tensor.h"

namespace onnxferry {

// Whether the file is a JPEG or a PNG.
bool IsPicture(std::string_view file);

// uint8[height, width, 3] in RGB, as OpenCV gives it to a model's framework: alpha is dropped,
// gamma is ignored, and a JPEG is turned as its EXIF data says unless it starts with a JFIF header.
Tensor DecodePicture(std::string_view file);

}  // namespace onnxferry
