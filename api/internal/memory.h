#pragma once

#include <string>

namespace onnxferry {

// Why this process cannot check a model whose values take `peak_bytes` at once. Empty if it can.
std::string WhyCheckDoesNotFit(double peak_bytes);

}  // namespace onnxferry
