#pragma once

#include "translators/translator.h"

namespace onnxferry {

// Those of the operators in frontend/boundary.h.
void AddBoundaryOperators(Translators& translators);

}  // namespace onnxferry
