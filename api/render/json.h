#pragma once

#include <string>

#include "api/coverage.h"
#include "api/report.h"

namespace onnxferry::render {

std::string ToJson(const Report& report);
std::string ToJson(const CoverageReport& coverage);

}  // namespace onnxferry::render
