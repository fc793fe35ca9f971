// A symbol file and its params, through a checked export and its report.

#include "tests/fuzz/harness.h"
#include "tests/fuzz/mutations.h"

void onnxferry::fuzz::Try(std::string_view input) {
  const std::vector<Bytes> files = SplitFiles(input, 2);
  const SavedModel model = {files[0], files[1]};
  const Report report = TryConvert(model, FuzzOptions()).report;
  ExpectOrderly(report.status);
  Render(report, static_cast<Format>(input.size() % 4));
  // `run` has no translator in front of it to turn a bad node away.
  if (!report.blockers.empty()) {
    ExpectOrderly(Run(model, FeedsFor(report.inputs), FuzzOptions()).status());
  }
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max, unsigned seed) {
  using namespace onnxferry::fuzz;
  return MutateFile(data, size, max, seed, 0, MutateText);
}
