// One operator, through its reference alone and through a checked export. After its name, each line
// is an attribute or an input, whose values repeat:
//
//   sum
//   axis=(1,)
//   float32 2,3 0.5,-1,nan

#include "absl/strings/str_split.h"
#include "frontend/attr_reader.h"
#include "frontend/mxnet/load.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/mutations.h"

namespace onnxferry::fuzz {
namespace {

Tensor ParseInput(const std::string& line) {
  const Strings words = absl::StrSplit(line, ' ');
  Require(words.size() == 3, "not an input");
  DType dtype = kFloat32;
  Shape shape;
  std::vector<double> values;
  ParseAttribute(words[0], dtype);
  ParseAttribute(absl::StrCat("(", words[1], ")"), shape);
  ParseAttribute(absl::StrCat("(", words[2], ")"), values);
  if (values.empty()) values = {0};
  Tensor input = Tensor::Uninitialized(kFloat64, shape);
  for (size_t i = 0; double& value : input.mutable_values<double>()) {
    value = values[i++ % values.size()];
  }
  return input.As(dtype);
}

}  // namespace

void Try(std::string_view input) {
  const Strings lines = absl::StrSplit(std::string(input), '\n');
  const std::string& op = lines.front();
  Attributes attributes;
  Tensors inputs;
  NamedTensors feeds;
  for (const std::string& line : std::span(lines).subspan(1)) {
    if (const size_t equals = line.find('='); equals != line.npos) {
      attributes[line.substr(0, equals)] = line.substr(equals + 1);
    } else {
      inputs.push_back(ParseInput(line));
      feeds.push_back({absl::StrCat("input", feeds.size()), inputs.back()});
    }
  }
  const Report report = TryCheckOp(op, inputs, attributes, FuzzOptions()).report;
  ExpectOrderly(report.status);
  if (report.check) return;
  const SourceModel model = mxnet::OneOperatorModel(op, attributes, inputs.size());
  ExpectOrderly(Run(model, feeds, FuzzOptions()).status());
}

}  // namespace onnxferry::fuzz

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max, unsigned seed) {
  using namespace onnxferry::fuzz;
  return MutateFile(data, size, max, seed, 0, MutateText);
}
