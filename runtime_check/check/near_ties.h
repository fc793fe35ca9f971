#pragma once

#include "runtime_check/check/source_run.h"

namespace onnxferry::check {

// A second look at a comparison that failed. It replays the span with noise of the size of rounding
// errors, and passes if the source itself then reaches what the file gave. That happens where a
// decision is nearly tied, or where terms cancel.
bool RoundingExplains(SourceRun& run, const Span& span, const Substitutes& substitutes,
                      const Tensor& source, const Tensor& file, const Standard& standard);

// Whether a sum differs by no more than the rounding of its operands. That excuses too much where
// they are large, so it is only for edge values, whose results may be next to nothing.
bool IsLostInOperands(const SourceRun& run, const Span& span, const Tensor& source,
                      const Tensor& file, const Standard& standard);

}  // namespace onnxferry::check
