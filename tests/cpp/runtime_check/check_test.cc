#include "runtime_check/check/check.h"

#include <cmath>
#include <functional>
#include <map>
#include <memory>
#include <random>

#include "frontend/anchors.h"
#include "runtime_check/check/traits.h"
#include "tests/cpp/support/matchers.h"

namespace onnxferry {
namespace {

using enum Agreement;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

// Builds a source graph and an ONNX graph side by side. A value is anchored to the source node of
// the same name. Both start with an input "x".
class CheckTest : public testing::Test {
 protected:
  CheckTest() {
    AddNode({.kind = SourceNode::Kind::kInput, .name = "x"});
    onnx_.graph.inputs = {{"x", {kFloat32, {"N"}}}};
    onnx_.opsets = {17};
    options_.plans = {{{"x", kFloat32, {64}}}};
  }

  void AddNode(const SourceNode& node) {
    edges_[node.name] = {static_cast<int>(source_.graph.nodes.size()), 0};
    source_.graph.nodes.push_back(node);
  }

  // A source node that maps each element of its first input.
  void Source(const std::string& name, const Strings& inputs, Agreement agreement,
              const std::function<float(float)>& function) {
    SourceNode node = {.name = name, .op = name};
    for (const std::string& input : inputs) node.inputs.push_back(edges_.at(input));
    AddNode(node);
    auto compute = [function](const ReferenceCall& call) {
      Floats values = call.inputs[0].ToVector<float>();
      for (float& x : values) x = function(x);
      return Tensors{Tensor::Vector(values)};
    };
    references_.Add(name, compute, agreement);
  }

  void File(const std::string& name, const std::string& op, const Strings& inputs,
            const OnnxAttributes& attributes = {}) {
    onnx_.graph.nodes.push_back({op, "", name, inputs, {name}, attributes});
  }

  std::string Number(float number) {
    std::string name = absl::StrCat("number", onnx_.graph.initializers.size());
    onnx_.graph.initializers.push_back({name, LazyTensor(Tensor::Scalar(number))});
    return name;
  }

  // Multiplies by `factor` in the source, and by `in_file` in the file.
  void Scale(const std::string& name, const std::string& input, float factor, float in_file,
             Agreement agreement = kRounded) {
    Source(name, {input}, agreement, [factor](float x) { return x * factor; });
    File(name, "Mul", {input, Number(in_file)});
  }

  // Gives 0 for every sample, as a detector finds nothing in noise.
  void Silence(const std::string& name) {
    Source(name, {"x"}, kExact, [](float x) { return std::max(x, 1000.0F) - 1000; });
    File("raised", "Max", {"x", Number(1000)});
    File(name, "Sub", {"raised", Number(1000)});
  }

  void UseSample(const Floats& x) { options_ = {.samples = {{{"x", Tensor::Vector(x)}}}}; }

  CheckResult RunForeign(const std::string& output, const std::string& file_output = "") {
    source_.graph.outputs = {{output, edges_.at(output)}};
    onnx_.graph.outputs = {{file_output.empty() ? output : file_output, {}, false}};
    return Check(source_, references_, onnx_, options_);
  }

  CheckResult Run(const std::string& output, const std::string& file_output = "") {
    std::vector<Anchor> anchors;
    for (const auto& [name, edge] : edges_) {
      anchors.push_back({edge, aliases_.contains(name) ? aliases_[name] : name});
    }
    StoreAnchors(source_.graph, anchors, onnx_);
    return RunForeign(output, file_output);
  }

  SourceModel source_;
  References references_{"none"};
  OnnxModel onnx_;
  CheckOptions options_;
  std::map<std::string, Edge> edges_;
  std::map<std::string, std::string> aliases_;  // Anchors to a value of another name.
};

std::string FaultOf(const CheckResult& result) {
  return result.passed ? "none" : result.first_fault->name + ": " + result.first_fault->detail;
}

auto FailsAt(const std::string& name, const std::string& detail = "") {
  return testing::ResultOf(FaultOf,
                           testing::AllOf(testing::StartsWith(name + ":"), HasSubstr(detail)));
}
auto Passes() { return testing::ResultOf(FaultOf, "none"); }

TEST_F(CheckTest, PassesARightFile) {
  Scale("a", "x", 2, 2);
  Scale("b", "a", 3, 3);
  const CheckResult result = Run("b");
  EXPECT_THAT(result, Passes());
  EXPECT_THAT(result.regions, SizeIs(2));
  EXPECT_THAT(result.outputs, SizeIs(1));
  EXPECT_THAT(result.unproven, IsEmpty());
  EXPECT_THAT(result.samples, testing::Contains("x=float32[64]"));
}

TEST_F(CheckTest, BlamesOnlyTheWrongNode) {
  Scale("a", "x", 2, 2);
  Scale("b", "a", 3, 3.1);
  Scale("c", "b", 4, 4);
  const CheckResult result = Run("c");
  EXPECT_THAT(result, FailsAt("b"));
  EXPECT_TRUE(result.regions[2].passed);
  EXPECT_FALSE(result.outputs[0].passed);
}

TEST_F(CheckTest, CatchesFaultsThatCancel) {
  Scale("a", "x", 2, 4);
  Scale("b", "a", 4, 2);
  EXPECT_THAT(Run("b"), FailsAt("a"));
}

TEST_F(CheckTest, CatchesErrorThatBuildsUp) {
  std::string last = "x";
  for (int i = 0; i < 40; ++i) {
    const std::string next = absl::StrCat("n", i);
    Scale(next, last, 1, 1.00009F, kSummed);
    last = next;
  }
  const CheckResult result = Run(last);
  EXPECT_THAT(result.regions, testing::Each(testing::Field(&Comparison::passed, true)));
  EXPECT_THAT(result, FailsAt(last));
}

TEST_F(CheckTest, ComparesTheRealOutputAndNotItsAnchor) {
  Scale("a", "x", 2, 2);
  File("other", "Neg", {"a"});
  EXPECT_THAT(Run("a", "other"), FailsAt("a"));
  EXPECT_THAT(Run("a", "x"), FailsAt("a"));
}

TEST_F(CheckTest, AnAnchorCannotStandInForADroppedNode) {
  Scale("a", "x", 2, 2);
  Source("relu", {"a"}, kExact, [](float x) { return std::max(x, 0.0F); });
  aliases_["relu"] = "a";
  EXPECT_THAT(Run("relu", "a"), FailsAt("relu"));
}

TEST_F(CheckTest, FollowsWhatASubgraphCaptures) {
  Scale("a", "x", 2, 2);
  Source("b", {"a"}, kExact, [](float x) { return -x; });
  File("negated", "Neg", {"a"});
  onnx_.graph.initializers.push_back({"yes", LazyTensor(Tensor::Scalar(true))});
  auto branch = [](const std::string& captured) {
    return std::make_shared<const OnnxGraph>(OnnxGraph{
        .outputs = {{"out", {}, false}}, .nodes = {{"Identity", "", "", {captured}, {"out"}}}});
  };
  File("b", "If", {"yes"}, {{"then_branch", branch("negated")}, {"else_branch", branch("a")}});
  EXPECT_THAT(Run("b"), Passes());
  onnx_.graph.initializers.back().tensor = LazyTensor(Tensor::Scalar(false));
  EXPECT_THAT(Run("b"), FailsAt("b"));
}

TEST_F(CheckTest, BlamesAChangedWeightOnItsConsumer) {
  AddNode({.kind = SourceNode::Kind::kParameter,
           .name = "w",
           .weight = LazyTensor(Tensor::Scalar(2.0F))});
  aliases_["w"] = Number(std::nextafter(2.0F, 3.0F));
  Source("a", {"x", "w"}, kSummed, [](float x) { return 2 * x; });
  File("a", "Mul", {"x", aliases_["w"]});
  EXPECT_THAT(Run("a"), FailsAt("a", "parameter \"w\" differs"));
}

TEST_F(CheckTest, AnotherTypeIsAFault) {
  Source("a", {"x"}, kExact, std::identity());
  File("a", "Cast", {"x"}, {{"to", int64_t{11}}});
  EXPECT_THAT(Run("a"), FailsAt("a", "float64[64]"));
}

TEST_F(CheckTest, AFileThatCannotRunIsAFault) {
  Source("a", {"x"}, kExact, std::identity());
  onnx_.graph.initializers.push_back({"three", LazyTensor(Tensor::Zeros(kFloat32, {3}))});
  File("a", "Add", {"x", "three"});
  EXPECT_THAT(Run("a"), FailsAt("a", "cannot be evaluated"));
}

TEST_F(CheckTest, ChecksAForeignFileEndToEnd) {
  Source("a", {"x"}, kRounded, [](float x) { return 2 * x; });
  onnx_.graph.inputs = {{"image", {kFloat32, {"N"}}}};
  File("y", "Add", {"image", "image"});
  File("z", "Mul", {"image", "image"});
  EXPECT_THAT(RunForeign("a", "y"), Passes());
  EXPECT_THAT(RunForeign("a", "y").regions, IsEmpty());
  EXPECT_THAT(RunForeign("a", "z"), FailsAt("a"));
  onnx_.graph.inputs[0].type.dtype = kFloat64;
  EXPECT_THAT(RunForeign("a", "y"), FailsAt("x", "is float64[N]"));
  onnx_.graph.inputs = {{"image", {kFloat32, {"N"}}}, {"label", {kFloat32, {"N"}}}};
  EXPECT_THAT(RunForeign("a", "y"), FailsAt("label", "no such input"));
}

TEST_F(CheckTest, CastsOnlyIdsAtTheBoundary) {
  Source("a", {"x"}, kExact, std::identity());
  onnx_.graph.inputs[0].type.dtype = kInt64;
  File("a", "Cast", {"x"}, {{"to", int64_t{1}}});
  EXPECT_THAT(Run("a"), FailsAt("x"));
  options_.plans[0][0].role = {InputRole::Kind::kIndex, 10};
  EXPECT_THAT(Run("a"), Passes());
}

// The file's product is one rounding below the source's, which tips the floor of 4 * 0.5.
class NearTieTest : public CheckTest {
 protected:
  void Build(float in_file, const std::string& product) {
    Source("half", {"x"}, kRounded, [](float x) { return x * 0.5F; });
    Source("floor", {"half"}, kDiscrete, [](float x) { return std::floor(x); });
    File(product, "Mul", {"x", Number(in_file)});
    File("floor", "Floor", {product});
  }
};

TEST_F(NearTieTest, GoesOnFromTheSourceAfterAnAnchor) {
  UseSample({4, 1, 5});
  Build(std::nextafter(0.5F, 0.0F), "half");
  const CheckResult result = Run("floor");
  EXPECT_THAT(result, Passes());
  EXPECT_EQ(result.near_ties, 1);
}

TEST_F(NearTieTest, IsVerifiedInsideARegionAndInAForeignFile) {
  UseSample({4, 1, 5});
  Build(std::nextafter(0.5F, 0.0F), "fused");
  EXPECT_EQ(RunForeign("floor").near_ties, 1);
  EXPECT_THAT(Run("floor"), Passes());
}

TEST_F(NearTieTest, DoesNotExcuseARealError) {
  UseSample({4.0004F, 1, 5});
  Build(0.4999F, "fused");
  EXPECT_THAT(RunForeign("floor"), FailsAt("floor"));
  EXPECT_THAT(Run("floor"), FailsAt("floor"));
}

TEST_F(CheckTest, DrawsExactTies) {
  Source("a", {"x"}, kDiscrete, [](float x) { return std::round(x); });
  File("a", "Round", {"x"});
  EXPECT_THAT(Run("a"), FailsAt("a"));
}

TEST_F(CheckTest, DrawsTheFilesThresholds) {
  Source("a", {"x"}, kDiscrete, [](float x) { return x <= 0.3F ? x : 0; });
  File("below", "Less", {"x", Number(0.3F)});
  File("a", "Where", {"below", "x", Number(0)});
  EXPECT_THAT(Run("a"), FailsAt("a", "edge values"));
  onnx_.graph.nodes[0].op = "LessOrEqual";
  EXPECT_THAT(Run("a"), Passes());
}

TEST_F(CheckTest, DrawsNanUnlessTheSourceLeavesItUndefined) {
  Source("a", {"x"}, kExact, [](float x) { return std::isnan(x) ? 0 : x; });
  File("a", "Identity", {"x"});
  EXPECT_THAT(Run("a"), FailsAt("a", "edge values"));
  source_.graph.attributes[kNeedsFiniteValues] = Tensor::Vector<std::string>({"a"});
  EXPECT_THAT(Run("a"), Passes());
}

// The file's first product is one rounding off, so that the second is evaluated on its own values.
TEST_F(CheckTest, JudgesACostlyRegionByItsOwnTolerance) {
  options_.plans[0][0].shape = {100'000};
  Scale("a", "x", 3, std::nextafter(3.0F, 4.0F));
  Scale("b", "a", 2, 2, kSummed);
  Scale("c", "b", 2, 2.001F, kSummed);
  const CheckResult result = Run("c");
  EXPECT_THAT(result, FailsAt("c"));
  EXPECT_TRUE(result.regions[1].passed);
  EXPECT_TRUE(result.outputs[0].passed);
}

TEST_F(CheckTest, ARandomNodeAgreesInDistribution) {
  options_.plans[0][0].shape = {2000};
  std::mt19937 engine(1);  // NOLINT(bugprone-random-generator-seed): the test is reproducible.
  auto uniform = [&](float) { return engine() * 0x1p-32F; };
  Floats draw(2000);
  std::ranges::transform(draw, draw.begin(), uniform);
  Source("noise", {"x"}, kRandom, uniform);
  onnx_.graph.initializers.push_back({"draw", LazyTensor(Tensor::Vector(draw))});
  File("noise", "Identity", {"draw"});
  Scale("a", "noise", 2, 2);
  EXPECT_THAT(Run("a"), Passes());
  onnx_.graph.nodes[0].op = "Sqrt";
  EXPECT_THAT(Run("a"), FailsAt("noise", "distributions differ"));
}

TEST_F(CheckTest, ProbesWhatNoSampleReaches) {
  Silence("nothing");
  Scale("a", "nothing", 2, 3);
  EXPECT_THAT(Run("a"), FailsAt("a", "fed random tensors"));
}

TEST_F(CheckTest, NamesWhatStaysUnproven) {
  Silence("nothing");
  Scale("a", "nothing", 2, 2);
  EXPECT_THAT(RunForeign("a").unproven, ElementsAre("a"));
  const CheckResult result = Run("a");
  EXPECT_THAT(result, Passes());
  EXPECT_THAT(result.unproven, ElementsAre("nothing"));
}

TEST_F(CheckTest, AConstantByConstructionIsProven) {
  Source("zeros", {"x"}, kExact, [](float) { return 0; });
  File("shape", "Shape", {"x"});
  File("zeros", "Expand", {Number(0), "shape"});
  Scale("a", "zeros", 2, 2);
  const CheckResult result = Run("a");
  EXPECT_THAT(result, Passes());
  EXPECT_THAT(result.unproven, IsEmpty());
}

TEST_F(CheckTest, ReplacesASampleThatTheSourceRejects) {
  float least = 0;
  Source("a", {"x"}, kExact, [&](float x) {
    Require(x >= least, "too small");
    return x;
  });
  File("a", "Abs", {"x"});
  EXPECT_THAT(Run("a"), Passes());
  least = 1000;
  EXPECT_THAT([&] { Run("a"); }, Rejects("--sample"));
}

}  // namespace
}  // namespace onnxferry
