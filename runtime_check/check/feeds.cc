#include "runtime_check/check/feeds.h"

#include <algorithm>
#include <vector>

#include "runtime_check/check/compare.h"

namespace onnxferry::check {
namespace {

// For each input of the file, the tensor of the sample that feeds it, or null.
std::vector<const NamedTensor*> Match(const OnnxGraph& file, const NamedTensors& sample) {
  std::vector<const NamedTensor*> matches(file.inputs.size());
  std::vector<const NamedTensor*> left;
  for (const NamedTensor& input : sample) {
    const size_t position =
        std::ranges::find(file.inputs, input.name, &OnnxValueInfo::name) - file.inputs.begin();
    if (position < matches.size() && !matches[position]) {
      matches[position] = &input;
    } else {
      left.push_back(&input);
    }
  }
  auto next = left.begin();
  for (const NamedTensor*& match : matches) {
    if (!match && next != left.end()) match = *next++;
  }
  return matches;
}

Tensor WithIdsAs(const Tensor& tensor, DType dtype) {
  if (!IsFloat(tensor.dtype()) || !IsInteger(dtype)) return tensor;
  const Tensor ids = tensor.As(dtype);
  return Compare(tensor, ids.As(tensor.dtype()), {}).passed() ? ids : tensor;
}

}  // namespace

bool Fits(const Tensor& tensor, const OnnxValueInfo& declared) {
  auto allows = [](const Dim& dim, int64_t size) { return !dim.known() || dim.size == size; };
  return tensor.dtype() == declared.type.dtype &&
         (!declared.has_shape || std::ranges::equal(declared.type.dims, tensor.shape(), allows));
}

Feeds FeedsFor(const OnnxGraph& file, const NamedTensors& sample) {
  const std::vector<const NamedTensor*> matches = Match(file, sample);
  Feeds feeds = {Tensors(matches.size())};
  for (size_t i = 0; i < matches.size(); ++i) {
    const OnnxValueInfo& input = file.inputs[i];
    if (!matches[i]) return {.misfit_input = input.name, .misfit = "the source has no such input"};
    const auto& [name, tensor] = *matches[i];
    feeds.tensors[i] = WithIdsAs(tensor, input.type.dtype);
    if (!Fits(feeds.tensors[i], input)) {
      return {.misfit_input = name,
              .misfit = absl::StrCat("the source takes ", ToString(tensor.type()),
                                     ", but the file's input \"", input.name, "\" is ",
                                     ToString(input.type))};
    }
  }
  return feeds;
}

}  // namespace onnxferry::check
