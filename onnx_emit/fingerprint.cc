#include "onnx_emit/fingerprint.h"

#include <span>

#include <xxhash.h>

namespace onnxferry {
namespace {

// At 128 bits, two contents of one model do not collide by chance.
void Append(std::string& key, std::span<const std::byte> bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  key.append(reinterpret_cast<const char*>(&hash), sizeof hash);
}

template <typename Number>
void Append(std::string& key, const std::vector<Number>& numbers) {
  Append(key, std::as_bytes(std::span(numbers)));
}

void Append(std::string& key, int64_t number) { absl::StrAppend(&key, number, " "); }
void Append(std::string& key, float number) { Append(key, Floats{number}); }
void Append(std::string& key, const std::string& text) {
  absl::StrAppend(&key, text.size(), ":", text);
}
void Append(std::string& key, const Tensor& tensor) { key += Fingerprint(tensor); }

void Append(std::string& key, const Strings& texts) {
  std::string joined;
  for (const std::string& text : texts) Append(joined, text);
  Append(key, std::as_bytes(std::span(joined)));
}

void Append(std::string& key, const std::shared_ptr<const OnnxGraph>& graph) {
  absl::StrAppend(&key, absl::Hex(graph.get()));
}

}  // namespace

std::string Fingerprint(const Tensor& tensor) {
  std::string key = ToString(tensor.dtype());
  Append(key, tensor.shape());
  if (tensor.dtype() == kString) {
    Append(key, tensor.ToVector<std::string>());
  } else {
    Append(key, tensor.bytes());
  }
  return key;
}

std::string Fingerprint(const Node& node) {
  std::string key = absl::StrCat(node.op, " ", node.outputs.size());
  for (Value input : node.inputs) {
    absl::StrAppend(&key, " ", input.defined() ? input.node()->id : -1, ":", input.output());
  }
  for (const auto& [name, value] : node.attributes) {
    absl::StrAppend(&key, " ", name, "=");
    std::visit([&](const auto& held) { Append(key, held); }, value);
  }
  return key;
}

}  // namespace onnxferry
