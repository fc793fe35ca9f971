#include "runtime_check/onnx/evaluator.h"

#include <cstdint>
#include <memory>
#include <random>

#include "core/bytes.h"
#include "core/limits.h"
#include "tests/cpp/support/matchers.h"

namespace onnxferry {
namespace {

using testing::ElementsAre;

constexpr Opsets kOpsets = {.standard = 17};

auto Evaluating(const std::string& op, const Tensors& inputs,
                const OnnxAttributes& attributes = {}) {
  return [=] {
    const OnnxNode node = {.op = op, .name = "n", .outputs = {"y"}, .attributes = attributes};
    return EvaluateNode(node, inputs, kOpsets).at(0);
  };
}

Tensor Integers(const Ints& values) { return Tensor::Vector(values); }

TEST(Evaluator, IntegerDivisionNeverTraps) {
  constexpr int64_t kLowest = INT64_MIN;
  EXPECT_EQ(Evaluating("Div", {Integers({kLowest}), Integers({-1})})().Item<int64_t>(), kLowest);
  EXPECT_EQ(Evaluating("Mod", {Integers({kLowest}), Integers({-1})})().Item<int64_t>(), 0);
  EXPECT_THAT(Evaluating("Div", {Integers({1}), Integers({1, 0})}),
              Rejects("ONNX node \"n\" (Div): integer division by zero"));
  EXPECT_THAT(Evaluating("Mod", {Integers({1}), Integers({0})}), Rejects("division by zero"));
}

TEST(Evaluator, RejectsOperandsThatDoNotFit) {
  const Tensor x = Tensor::Zeros(kFloat32, {2, 3});
  EXPECT_THAT(Evaluating("Add", {x}), Rejects("input 1 is missing"));
  EXPECT_THAT(Evaluating("Add", {x, x.As(kFloat64)}), Rejects("operands of one type"));
  EXPECT_THAT(Evaluating("Add", {x, x.Reshaped({3, 2})}), Rejects("do not broadcast"));
  EXPECT_THAT(Evaluating("Gather", {x, Integers({2})}), Rejects("index 2 is out of range"));
  EXPECT_THAT(Evaluating("GatherND", {x, Integers({0, 0, 0})}), Rejects("do not fit"));
  EXPECT_THAT(Evaluating("ReduceSum", {x, Integers({1, -1})}), Rejects("named twice"));
  EXPECT_THAT(Evaluating("Transpose", {x}, {{"perm", Ints{0, 0}}}), Rejects("not an order"));
  EXPECT_THAT(Evaluating("TopK", {x, Integers({4})}), Rejects("top 4 of 3"));
  EXPECT_THAT(Evaluating("Tile", {x, Integers({1 << 20, 1 << 20})}), Rejects("past the limit"));
}

TEST(Evaluator, RejectsSmallNodesThatAskForTooMuch) {
  const Tensor image = Tensor::Zeros(kFloat32, {1, 1, 2, 2});
  const Tensor hollow = Tensor::Zeros(kFloat32, {1 << 30, 0});
  const OnnxAttributes no_trees = {{"n_targets", INT64_MAX},     {"nodes_modes", Strings()},
                                   {"nodes_treeids", Ints()},    {"nodes_nodeids", Ints()},
                                   {"nodes_featureids", Ints()}, {"nodes_truenodeids", Ints()},
                                   {"target_ids", Ints()},       {"nodes_falsenodeids", Ints()},
                                   {"target_treeids", Ints()},   {"target_nodeids", Ints()}};
  const struct {
    std::string op;
    Tensors inputs;
    OnnxAttributes attributes;
  } kCases[] = {
      {"Unique", {hollow}, {{"axis", 0}}},
      {"GatherND", {hollow, hollow.As(kInt64)}},
      {"Resize", {image, {}, {}, Integers({1, 1, 1, INT32_MAX})}},
      {"RoiAlign",
       {image, Tensor::Zeros(kFloat32, {1, 4}), Integers({0})},
       {{"sampling_ratio", 1 << 20}}},
      {"ai.onnx.ml.TreeEnsembleRegressor", {image.Reshaped({4})}, no_trees},
  };
  for (const auto& [op, inputs, attributes] : kCases) {
    EXPECT_THAT([&] { Evaluating(op, inputs, attributes)(); },
                testing::ThrowsMessage<Error>(testing::HasSubstr("past the limit")))
        << op;
  }
}

TEST(Evaluator, RejectsARegionOfNoImage) {
  const Tensor region = Tensor::Of<float>({1, 5}, {-0.5, 0, 0, 1, 1});
  EXPECT_THAT(Evaluating("MaxRoiPool", {Tensor::Zeros(kFloat32, {0, 1, 2, 2}), region},
                         {{"pooled_shape", Ints{1, 1}}}),
              Rejects("batch index 0 is out of range"));
}

TEST(Evaluator, ValidPaddingIsNone) {
  const OnnxAttributes window = {
      {"kernel_shape", Ints{3}}, {"pads", Ints{1, 1}}, {"auto_pad", "VALID"}};
  EXPECT_EQ(Evaluating("MaxPool", {Tensor::Zeros(kFloat32, {1, 1, 5})}, window)().size(2), 3);
}

TEST(Evaluator, RoundsASumOfHalvesOnce) {
  auto half = [](double number) { return Tensor::Full(kFloat16, {}, number); };
  EXPECT_EQ(Evaluating("Sum", {half(2048), half(1), half(1)})().Item<float>(), 2050);
}

TEST(Evaluator, TilesATensorOfManyAxes) {
  Ints repeats(kMaxRank, 1);
  repeats[0] = 3;
  const Tensor x = Tensor::Zeros(kFloat32, Shape(kMaxRank, 1));
  EXPECT_EQ(Evaluating("Tile", {x, Integers(repeats)})().shape(), repeats);
}

// Small operands and attributes that seldom suit the operator.
class ArbitraryCalls {
 public:
  OnnxNode Node(const std::string& name) {
    OnnxNode node = {.op = name, .outputs = Strings(OneOf({0, 1, 1, 2, 4}), "y")};
    for (const char* key : {"axis", "batch_dims", "blocksize", "to", "k", "keepdims", "start"}) {
      if (OneOf({true, false})) node.attributes.emplace_back(key, Number());
    }
    for (const char* key : {"axes", "perm", "shape"}) {
      if (OneOf({true, false, false})) node.attributes.emplace_back(key, Numbers(Size()));
    }
    return node;
  }

  Tensors Operands() {
    Tensors operands(OneOf({0, 1, 2, 2, 3, 3, 4, 5}));
    const DType common = OneOf({kFloat32, kFloat16, kInt64, kInt64, kUint8, kBool, kString});
    for (Tensor& operand : operands) {
      if (OneOf({1, 1, 1, 1, 1, 1, 1, 0}) == 0) continue;
      Shape shape(OneOf({0, 1, 1, 1, 2, 2, 3, 4}));
      for (int64_t& size : shape) size = Size();
      const DType dtype = OneOf({common, common, kInt64});
      operand = dtype == kString ? Tensor::Zeros(dtype, shape)
                                 : Tensor::Of(shape, Numbers(NumElements(shape))).As(dtype);
    }
    return operands;
  }

 private:
  template <typename T>
  T OneOf(std::initializer_list<T> options) {
    return options.begin()[engine_() % options.size()];
  }
  int64_t Size() { return OneOf({0, 1, 1, 2, 2, 3}); }
  int64_t Number() { return OneOf<int64_t>({0, 0, 1, 1, 2, 3, -1, -2, INT64_MIN, INT64_MAX}); }
  Ints Numbers(int64_t count) {
    Ints numbers(count);
    for (int64_t& number : numbers) number = Number();
    return numbers;
  }

  std::mt19937 engine_{1};  // NOLINT(bugprone-random-generator-seed): failures must repeat.
};

TEST(Evaluator, NoOperandGivesWorseThanAnError) {
  ArbitraryCalls calls;
  int accepted = 0;
  for (const std::string& name : EvaluatedOperators()) {
    SCOPED_TRACE(name);
    for (int trial = 0; trial < 500; ++trial) {
      const OnnxNode node = calls.Node(name);
      try {
        EvaluateNode(node, calls.Operands(), kOpsets);
        ++accepted;
      } catch (const Error& error) {
        ASSERT_THAT(error.what(), testing::HasSubstr(name));
      }
    }
  }
  EXPECT_GT(accepted, 10'000);
}

OnnxAttribute LoopBodyThatReads(const std::string& name) {
  return std::make_shared<const OnnxGraph>(
      OnnxGraph{.inputs = {{"trip"}, {"go"}, {"state"}}, .outputs = {{"go"}, {name}}});
}

TEST(Evaluator, StopsALoopThatNeverEnds) {
  EXPECT_THAT(Evaluating("Loop", {Tensor(), Tensor::Scalar(true), Integers({0})},
                         {{"body", LoopBodyThatReads("state")}}),
              testing::ThrowsMessage<PastLimit>(testing::HasSubstr("the loop is past the limit")));
}

TEST(Evaluator, NamesWhatSubgraphsCapture) {
  const OnnxNode loop = {.inputs = {"count", "", "x"},
                         .attributes = {{"body", LoopBodyThatReads("outer")}}};
  EXPECT_THAT(NamesReadBy(loop), ElementsAre("count", "x", "outer"));
}

TEST(Evaluator, RejectsFeedsThatDoNotFit) {
  const OnnxModel model = {{.inputs = {{"x", {kFloat32, {"N", 3}}}}, .outputs = {{"x"}}}, kOpsets};
  auto feeding = [&](const std::string& name, DType dtype, const Shape& shape) {
    return [=] { return Evaluate(model, {{name, Tensor::Zeros(dtype, shape)}}); };
  };
  EXPECT_EQ(feeding("x", kFloat32, {5, 3})().at(0).tensor.count(), 15);
  EXPECT_THAT(feeding("y", kFloat32, {5, 3}), Rejects("no value was given for input \"x\""));
  EXPECT_THAT(feeding("x", kFloat32, {5, 4}), Rejects("must be float32[N,3], but is float32[5,4]"));
  EXPECT_THAT(feeding("x", kFloat64, {5, 3}), Rejects("but is float64[5,3]"));
}

TEST(Evaluator, NamesAllMissingOperatorsAtOnce) {
  const OnnxModel model = {{.nodes = {{.op = "Frob"}, {.op = "Relu", .domain = "my"}}}, kOpsets};
  EXPECT_THAT([&] { Evaluate(model, {}); }, Refuses("no operator Frob, my.Relu"));
}

TEST(Evaluator, TheManualNamesEveryOperator) {
  const std::string manual(Bytes::Map("docs/evaluator.md").view);
  for (const std::string& name : EvaluatedOperators()) {
    const std::string op = name.substr(name.rfind('.') + 1);
    EXPECT_TRUE(testing::Value(manual, testing::ContainsRegex(" " + op + "[, ]"))) << name;
  }
}

}  // namespace
}  // namespace onnxferry
