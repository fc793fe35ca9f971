#pragma once

#include "runtime_check/check/source_run.h"

namespace onnxferry::check {

// A second look at a comparison that failed. It replays the span with noise of the size of rounding
// errors, and passes if the source itself then reaches what the file gave. That happens where a
// decision is nearly tied, or where terms cancel.
bool RoundingExplains(SourceRun& run, const Span& span, const Substitutes& substitutes,
                      const Tensor& source, const Tensor& file, const Standard& standard);

}  // namespace onnxferry::check
