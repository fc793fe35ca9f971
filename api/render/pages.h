#pragma once

#include <string>

#include "api/coverage.h"
#include "api/report.h"

namespace onnxferry::render {

std::string ToHtml(const Report& report);
std::string ToHtml(const CoverageReport& coverage);

}  // namespace onnxferry::render
