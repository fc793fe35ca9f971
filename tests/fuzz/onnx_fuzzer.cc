// An ONNX file through `run`, and through `check` if a symbol file and its params follow it.

#include <algorithm>
#include <cstring>

#include <onnx/onnx_pb.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime_check/onnx/evaluator.h"
#include "runtime_check/onnx/reader.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/mutations.h"

namespace onnxferry::fuzz {
namespace {

namespace proto = ONNX_NAMESPACE;

std::filesystem::path InMemoryFile(std::string_view bytes) {
  static const int kFile = memfd_create("model.onnx", 0);
  Require(ftruncate(kFile, 0) == 0 && pwrite(kFile, bytes.data(), bytes.size(), 0) >= 0,
          "cannot write the file");
  return absl::StrCat("/proc/self/fd/", kFile);
}

template <typename Field>
void MutateNumbers(Field& numbers, Dice& dice) {
  if (numbers.empty() || dice.Below(6) == 0) return numbers.Add(dice.InPlaceOf(1));
  if (dice.Below(6) == 0) return numbers.RemoveLast();
  auto& number = dice.OneOf(numbers);
  number = dice.InPlaceOf(std::is_integral_v<typename Field::value_type> ? number : 0);
}

// Keeps the sizes in step with the data, or the reader would stop every mutant.
void Mutate(proto::TensorProto& tensor, Dice& dice) {
  std::string& raw = *tensor.mutable_raw_data();
  if (tensor.data_type() == proto::TensorProto::INT64 && raw.size() >= 8 && dice.Below(3) > 0) {
    int64_t number = 0;
    char* element = &raw[dice.Below(raw.size() / 8) * 8];
    std::memcpy(&number, element, 8);
    number = dice.InPlaceOf(number);
    std::memcpy(element, &number, 8);
    return;
  }
  if (dice.Below(3) == 0) {
    tensor.set_data_type(static_cast<int>(dice.OneOf(kAllDTypes)));
  } else {
    MutateNumbers(*tensor.mutable_dims(), dice);
  }
  const auto dtype = static_cast<DType>(tensor.data_type());
  double bytes = std::ranges::count(kAllDTypes, dtype) ? SizeOf(dtype) : 0;
  for (const int64_t size : tensor.dims()) bytes *= size;
  if (bytes >= 0 && bytes < 4096) raw.resize(bytes);
}

void Mutate(proto::ValueInfoProto& input, Dice& dice) {
  proto::TypeProto::Tensor& type = *input.mutable_type()->mutable_tensor_type();
  auto& dims = *type.mutable_shape()->mutable_dim();
  const size_t choice = dice.Below(5);
  if (choice == 0) return type.set_elem_type(static_cast<int>(dice.OneOf(kAllDTypes)));
  if (choice == 1 || dims.empty()) return dims.Add()->set_dim_value(dice.Below(3));
  if (choice == 2) return dims.RemoveLast();
  dice.OneOf(dims).set_dim_value(dice.Below(5));
}

void Mutate(proto::GraphProto& graph, Dice& dice);

void Mutate(proto::AttributeProto& attribute, Dice& dice) {
  if (attribute.has_g()) return Mutate(*attribute.mutable_g(), dice);
  if (attribute.has_t()) return Mutate(*attribute.mutable_t(), dice);
  if (attribute.has_i()) return attribute.set_i(dice.InPlaceOf(attribute.i()));
  if (attribute.has_f()) return attribute.set_f(dice.InPlaceOf(0) / (dice.Below(4) + 0.0F));
  if (attribute.floats_size() > 0) return MutateNumbers(*attribute.mutable_floats(), dice);
  MutateNumbers(*attribute.mutable_ints(), dice);
}

void Mutate(proto::GraphProto& graph, Dice& dice) {
  if (graph.node().empty()) return;
  static const Strings kOperators = EvaluatedOperators();
  proto::NodeProto& node = dice.OneOf(*graph.mutable_node());
  const proto::NodeProto& other = dice.OneOf(graph.node());
  const auto change_one = [&](auto& items) {
    if (!items.empty()) Mutate(dice.OneOf(items), dice);
  };
  const auto drop_one = [&](auto& items) {
    if (!items.empty()) items.DeleteSubrange(dice.Below(items.size()), 1);
  };
  switch (dice.Below(12)) {
    case 0:
      return node.set_op_type(dice.OneOf(kOperators));
    case 1:
      if (node.input().empty() || other.input().empty()) return;
      dice.OneOf(*node.mutable_input()) = dice.Below(4) ? dice.OneOf(other.input()) : "";
      return;
    case 2:
      return drop_one(dice.Below(4) ? *node.mutable_input() : *node.mutable_output());
    case 3:
      return drop_one(*node.mutable_attribute());
    case 4:
    case 5:
      return change_one(*graph.mutable_input());
    case 6:
    case 7:
    case 8:
      return change_one(*graph.mutable_initializer());
    default:
      return change_one(*node.mutable_attribute());
  }
}

void MutateModel(std::string& bytes, Dice& dice) {
  proto::ModelProto model;
  if (!model.ParseFromString(bytes)) return;
  if (const size_t choice = dice.Below(12); choice == 0 && !model.opset_import().empty()) {
    dice.OneOf(*model.mutable_opset_import()).set_version(1 + dice.Below(28));
  } else if (choice == 1 && !model.metadata_props().empty()) {
    MutateText(*dice.OneOf(*model.mutable_metadata_props()).mutable_value(), dice);
  } else {
    Mutate(*model.mutable_graph(), dice);
  }
  bytes = model.SerializeAsString();
}

}  // namespace

void Try(std::string_view input) {
  const std::vector<Bytes> files = SplitFiles(input, 3);
  const OnnxModel onnx = ReadOnnx(files[0]);
  ExpectOrderly([&] { Evaluate(onnx, FeedsFor(onnx.graph.inputs)); });
  if (files[1].view.empty()) return;
  const SavedModel source = {files[1], files[2]};
  ExpectOrderly(TryCheck(source, InMemoryFile(files[0].view), FuzzOptions()).status);
}

}  // namespace onnxferry::fuzz

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max, unsigned seed) {
  using namespace onnxferry::fuzz;
  return MutateFile(data, size, max, seed, 0, MutateModel);
}
