#pragma once

// An exported file's metadata holds what a later check needs to rebuild the same source.

#include "api/options.h"

namespace onnxferry {

void RecordOptions(const Options& options, SourceModel& model);

// The options that an ONNX file was exported with, under those given now.
Options WithOptionsOf(const OnnxModel& file, Options options);

}  // namespace onnxferry
