#pragma once

// What the fuzzers share. An input may be refused or rejected; anything else that stops it is a
// finding.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "api/onnxferry.h"

namespace onnxferry::fuzz {

// Each fuzzer defines this.
void Try(std::string_view input);

// An input that stands for several files has this between them.
inline constexpr char kFileBreak[] = "\n-- next file --\n";

// Missing files are empty. Each is a copy of its own, so that a read past its end is caught.
std::vector<Bytes> SplitFiles(std::string_view input, int count);
Bytes ExactCopy(std::string_view bytes);

// The default options on one thread, but a long check is cancelled.
Options FuzzOptions();

// Small whole numbers for each input. A size that is open is 2.
NamedTensors FeedsFor(const std::vector<OnnxValueInfo>& inputs);

// Aborts on an error that we did not mean to raise.
void ExpectOrderly(const absl::Status& status);
void ExpectOrderly(const std::function<void()>& work);

}  // namespace onnxferry::fuzz
