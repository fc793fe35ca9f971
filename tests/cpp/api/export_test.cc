#include <filesystem>
#include <new>
#include <string>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "api/onnxferry.h"
#include "core/pending_file.h"
#include "runtime_check/kernels/parallel.h"
#include "tests/cpp/support/scratch_folder.h"

namespace onnxferry {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class ToyFramework final : public Framework {
 public:
  std::string name() const override { return "toy"; }
  void ConvertFloats(SourceGraph& /*graph*/, DType /*dtype*/) const override {}
  std::string WhyUnsupported(const SourceNode& node) const override {
    return node.op + " is unknown";
  }
};

// y = Twice(x), in a framework that has no operators of its own.
SourceModel ToyModel() {
  static const ToyFramework framework;
  SourceModel model{.framework = &framework, .name = "toy"};
  model.graph.nodes = {{.kind = SourceNode::Kind::kInput, .name = "x", .dims = Dims{"N", 2}},
                       {.name = "doubled", .op = "Twice", .inputs = {{0, 0}}}};
  model.graph.outputs = {{"y", {1, 0}}};
  return model;
}

Tensors TwiceReference(const ReferenceCall& call) {
  Tensor result = call.inputs[0].Clone();
  for (float& element : result.mutable_values<float>()) element *= 2;
  return {result};
}

// Translates Twice as a multiplication by `factor`.
Options WithTwice(double factor) {
  const auto translate = [factor](const TranslatorCall& call) -> Values {
    return {call.inputs[0] * factor};
  };
  return {.operators = {{"Twice", translate, TwiceReference}}};
}

class ExportTest : public testing::Test {
 protected:
  ExportTest() { WriteFile(file_, "earlier"); }

  void ExpectEarlierFileKept() const {
    EXPECT_EQ(Bytes::Map(file_).view, "earlier");
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder_.path()), {}), 1);
  }

  ScratchFolder folder_;
  std::filesystem::path file_ = folder_ / "model.onnx";
};

TEST_F(ExportTest, GivesTheSameBytesFromAndToMemory) {
  const SavedModel saved = {Bytes::Map("examples/shapes/shapes-symbol.json"),
                            Bytes::Map("examples/shapes/shapes-0000.params")};
  const absl::StatusOr<Converted> converted = Convert(saved);
  ASSERT_TRUE(converted.ok()) << converted.status();
  EXPECT_TRUE(converted->report.check->passed);
  ASSERT_TRUE(Export(saved, file_).ok());
  EXPECT_EQ(Bytes::Map(file_).view, converted->onnx);
  EXPECT_EQ(Convert(SavedModel{saved.graph}).status().code(), kBadInput);
}

TEST_F(ExportTest, KeepsToItsLimitOnThreads) {
  Options options = WithTwice(2);
  options.threads = 1;
  int ranges = 0;
  options.operators[0].reference = [&](const ReferenceCall& call) {
    ranges = 0;
    kernels::ParallelFor(64, 1 << 20, [&](int64_t, int64_t) { ++ranges; });
    return TwiceReference(call);
  };
  ASSERT_TRUE(Convert(ToyModel(), options).ok());
  EXPECT_EQ(ranges, 1);
}

TEST_F(ExportTest, ExportsChecksAndRunsTheCallersOwnModel) {
  const absl::StatusOr<Report> report = Export(ToyModel(), file_, WithTwice(2));
  ASSERT_TRUE(report.ok()) << report.status();
  EXPECT_TRUE(report->check->passed);
  EXPECT_EQ(ToString(report->outputs[0].type), "float32[N,2]");
  EXPECT_TRUE(Check(ToyModel(), file_, WithTwice(2)).ok());

  const NamedTensors inputs = {{"x", Tensor::Of<float>({1, 2}, {1, -3})}};
  for (const Model& model : {Model(ToyModel()), Model(file_)}) {
    const absl::StatusOr<NamedTensors> outputs = onnxferry::Run(model, inputs, WithTwice(2));
    ASSERT_TRUE(outputs.ok()) << outputs.status();
    EXPECT_THAT(outputs->front().tensor.ToVector<float>(), ElementsAre(2, -6));
  }
}

TEST_F(ExportTest, AWrongTranslatorFailsTheCheck) {
  EXPECT_EQ(Export(ToyModel(), file_, WithTwice(2.1)).status().code(), kCheckFailed);
  const Report report = TryExport(ToyModel(), file_, WithTwice(2.1));
  EXPECT_THAT(std::string(report.status.message()), HasSubstr("node \"doubled\" (Twice)"));
  EXPECT_FALSE(report.check->passed);
  EXPECT_TRUE(report.file.empty());
  ExpectEarlierFileKept();
}

TEST_F(ExportTest, ARefusalKeepsItsReport) {
  const Report report = TryExport(ToyModel(), file_);
  EXPECT_EQ(report.status.code(), kUnsupported);
  ASSERT_EQ(report.blockers.size(), 1);
  EXPECT_EQ(report.blockers[0].reason, "Twice is unknown");
  EXPECT_EQ(Inspect(ToyModel())->status, report.status);
  ExpectEarlierFileKept();
}

TEST_F(ExportTest, ProgressCanCancel) {
  Options options = WithTwice(2);
  options.progress = [](double) { return false; };
  for (const bool check : {true, false}) {
    options.check = check;
    EXPECT_TRUE(absl::IsCancelled(Export(ToyModel(), file_, options).status()));
  }
  ExpectEarlierFileKept();
}

TEST_F(ExportTest, ProgressCanCancelTheSearchForSizes) {
  // No sizes give a square of 1,999 elements, so the check never starts.
  const SavedModel model = {Bytes::Own(R"json({"heads": [[2, 0]], "nodes": [
    {"op": "null", "name": "data", "attrs": {"__shape__": "(0, 0)"}, "inputs": []},
    {"op": "dot", "name": "square", "inputs": [[0, 0], [0, 0]]},
    {"op": "Reshape", "name": "flat", "attrs": {"shape": "(1999,)"}, "inputs": [[1, 0]]}]})json")};
  EXPECT_EQ(Export(model, file_).status().code(), kBadInput);
  const Options options = {.progress = [calls = 0](double) mutable { return ++calls < 20; }};
  EXPECT_TRUE(absl::IsCancelled(Export(model, file_, options).status()));
}

TEST_F(ExportTest, NoExceptionEscapes) {
  const auto status_when_thrown = [&](const auto& exception) {
    Options options = WithTwice(2);
    options.operators[0].reference = [=](const ReferenceCall&) -> Tensors { throw exception; };
    return Export(ToyModel(), file_, options).status();
  };
  EXPECT_THAT(std::string(status_when_thrown(std::bad_alloc()).message()),
              testing::HasSubstr("more memory than there is"));
  EXPECT_EQ(status_when_thrown(std::filesystem::filesystem_error("", "a", {})).code(), kBadInput);
  EXPECT_TRUE(absl::IsInternal(status_when_thrown(std::logic_error("oops"))));
  ExpectEarlierFileKept();
}

TEST_F(ExportTest, ACheckWithoutAnySampleIsRejected) {
  Options options = WithTwice(2);
  options.draw_samples = false;
  EXPECT_EQ(Export(ToyModel(), file_, options).status().code(), kBadInput);
}

TEST(ParseInputSpec, TellsASeparatorFromAnXInAName) {
  EXPECT_EQ(ToString(*ParseInputSpec("ids=max_length").dims), "[max_length]");
  EXPECT_EQ(ToString(*ParseInputSpec("ids=maxLen").dims), "[maxLen]");
  EXPECT_EQ(ToString(*ParseInputSpec("ids=batchx16").dims), "[batch,16]");
  EXPECT_EQ(ToString(*ParseInputSpec("ids=(None, -1, 3,)").dims), "[?,?,3]");
  EXPECT_EQ(ToString(*ParseInputSpec("ids=()").dims), "[]");
}

TEST(ParseInputSpec, TakesATypeAloneAndANameWithAColon) {
  const InputSpec spec = ParseInputSpec("ids:0=:int64");
  EXPECT_EQ(spec.name, "ids:0");
  EXPECT_EQ(spec.dtype, kInt64);
  EXPECT_FALSE(spec.dims);
}

}  // namespace
}  // namespace onnxferry
