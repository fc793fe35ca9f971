// The writer, read back by the evaluator's reader.

#include "onnx_emit/writer.h"

#include <cstdint>

#include "runtime_check/onnx/evaluator.h"
#include "runtime_check/onnx/reader.h"
#include "tests/cpp/support/matchers.h"
#include "tests/cpp/support/scratch_folder.h"

namespace onnxferry {
namespace {

constexpr int64_t kLength = 1025;

// Gives out its weights, whose names and sizes would leave most of them misaligned.
OnnxModel ModelOfWeights() {
  OnnxModel model = {.graph = {.name = "main"}, .opsets = {.standard = 17}};
  std::string name;
  for (DType dtype : {kUint8, kFloat64, kFloat16, kFloat32, kInt8, kInt64}) {
    name += "w";
    const Tensor weight = Tensor::Full(dtype, {kLength}, name.size());
    model.graph.initializers.push_back({name, LazyTensor(weight)});
    model.graph.nodes.push_back({.op = "Identity", .inputs = {name}, .outputs = {name + "_out"}});
    model.graph.outputs.push_back({name + "_out", weight.type()});
  }
  return model;
}

void ExpectWeights(const OnnxModel& model) {
  const NamedTensors outputs = Evaluate(model, {});
  ASSERT_EQ(outputs.size(), 6);
  for (size_t i = 0; i < outputs.size(); ++i) {
    EXPECT_EQ(outputs[i].tensor.ToVector<int64_t>(), Ints(kLength, i + 1));
  }
}

TEST(Writer, PutsEmbeddedWeightsWhereTheyAreReadInPlace) {
  const Bytes file = Bytes::Own(Serialize(ModelOfWeights()));
  const OnnxModel model = ReadOnnx(file);
  ExpectWeights(model);
  for (const OnnxInitializer& weight : model.graph.initializers) {
    const Tensor loaded = weight.tensor.Load();
    const auto offset = reinterpret_cast<std::uintptr_t>(loaded.bytes().data()) -
                        reinterpret_cast<std::uintptr_t>(file.view.data());
    EXPECT_LT(offset, file.view.size()) << weight.name;
  }
}

TEST(Writer, TurnsToExternalDataOneBytePastTheLimit) {
  const ScratchFolder folder;
  const auto size = std::ssize(Serialize(ModelOfWeights()));
  EXPECT_TRUE(PendingModel(ModelOfWeights(), folder / "m.onnx", size).external_data_path().empty());

  PendingModel pending(ModelOfWeights(), folder / "m.onnx", size - 1);
  pending.Commit();
  EXPECT_TRUE(exists(pending.external_data_path()));
  EXPECT_LT(file_size(folder / "m.onnx"), kLength);
  ExpectWeights(ReadOnnxFile(folder / "m.onnx"));
}

}  // namespace
}  // namespace onnxferry
