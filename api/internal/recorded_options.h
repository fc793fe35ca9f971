#pragma once

// An exported file's metadata holds what a later check needs to rebuild the same source.

#include "api/options.h"

namespace onnxferry {

void RecordOptions(const Options& options, SourceModel& model);

// Fills each option that the caller has left open with what the file was exported with. Returns a
// note on that, since it changes what a pass means.
Strings AdoptRecordedOptions(const OnnxModel& file, Options& options);

}  // namespace onnxferry
