#pragma once

#include "runtime_check/reference.h"

namespace onnxferry {

// Those of the operators in frontend/boundary.h.
void AddBoundaryOperators(References& references);

}  // namespace onnxferry
