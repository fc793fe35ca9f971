#include "tests/cpp/frontend/mxnet_files.h"
#include "tests/cpp/support/matchers.h"

namespace onnxferry::mxnet {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TypeLookup Always(const Dims& dims, DType dtype = kFloat32) {
  return [=](Edge) { return TensorType{dtype, dims}; };
}

std::string TypeAt(int slot, const std::string& op, const Attributes& attributes,
                   const TypeLookup& data) {
  const SourceGraph graph = OneOperatorModel(op, attributes, slot + 1).graph;
  const auto type = TheFramework().ParameterType(graph, graph.nodes.back(), slot, data);
  return type ? ToString(*type) : "none";
}

// The shapes are those of MXNet's infer_shape.
TEST(ParameterType, FollowsTheLayer) {
  const Attributes grouped = {{"kernel", "(3,5)"}, {"num_filter", "8"}, {"num_group", "2"}};
  const TypeLookup image = Always({"N", 6, 9, 7});
  EXPECT_EQ(TypeAt(1, "Convolution", grouped, image), "float32[8,3,3,5]");
  EXPECT_EQ(TypeAt(1, "Deconvolution", grouped, image), "float32[6,4,3,5]");
  EXPECT_EQ(TypeAt(2, "Convolution", grouped, image), "float32[8]");
  EXPECT_EQ(TypeAt(1, "FullyConnected", {{"num_hidden", "2"}}, image), "float32[2,378]");
  EXPECT_EQ(TypeAt(1, "FullyConnected", {{"num_hidden", "2"}}, Always({1, "H", 3})),
            "float32[2,?]");
  EXPECT_EQ(TypeAt(1, "LayerNorm", {}, image), "float32[7]");
  EXPECT_EQ(TypeAt(3, "BatchNorm", {}, Always({1, 6}, kFloat16)), "float32[6]");
  EXPECT_EQ(
      TypeAt(1, "RNN",
             {{"mode", "lstm"}, {"state_size", "4"}, {"num_layers", "2"}, {"bidirectional", "1"}},
             Always({5, 1, 3})),
      "float32[736]");
  EXPECT_EQ(TypeAt(1, "broadcast_add", {}, image), "none");
}

std::pair<InputRole::Kind, int64_t> RoleOfFirst(const std::vector<Line>& lines) {
  const InputRole role = TheFramework().RoleOf(Prepared(Symbol(lines)).graph, 0, Always({5, 2, 3}));
  return {role.kind, role.limit};
}

TEST(RoleOf, LooksThroughDataMovement) {
  using enum InputRole::Kind;
  EXPECT_THAT(RoleOfFirst({{"x"},
                           {"table"},
                           {"flat", "Reshape", {0}},
                           {"e", "Embedding", {2, 1}, {{"input_dim", "40"}}}}),
              testing::Pair(kIndex, 40));
  EXPECT_THAT(RoleOfFirst({{"x"}, {"y"}, {"last", "SequenceLast", {1, 0}}}),
              testing::Pair(kLength, 5));
  EXPECT_EQ(RoleOfFirst({{"x"}, {"y", "_minus_scalar", {0}, {{"scalar", "127.5"}}}}).first,
            kPixels);
  EXPECT_EQ(RoleOfFirst({{"x"}, {"y", "_minus_scalar", {0}, {{"scalar", "0.5"}}}}).first, kReal);
}

// The live nodes after conversion: an operator by name, a Cast or a variable by its type.
std::vector<std::string> Converted(SourceGraph& graph, DType dtype) {
  TheFramework().ConvertFloats(graph, dtype);
  std::vector<std::string> steps;
  for (int id : graph.LiveNodes()) {
    const SourceNode& node = graph.nodes[id];
    if (node.weight) steps.push_back(node.name + ":" + ToString(node.weight->Load().dtype()));
    if (node.op == "Cast") steps.push_back(std::get<std::string>(node.attributes.at("dtype")));
    if (node.is_operator() && node.op != "Cast") steps.push_back(node.name);
  }
  return steps;
}

TEST(ConvertFloats, NarrowsLayersAndKeepsIdsAndSumsWide) {
  const std::string symbol = Symbol({{"ids"},
                                     {"table"},
                                     {"embed", "Embedding", {0, 1}},
                                     {"act", "relu", {2}},
                                     {"total", "sum", {3}}});
  SourceGraph graph = Prepared(symbol, WeightsNamed({"table"})).graph;
  EXPECT_THAT(Converted(graph, kFloat16),
              ElementsAre("table:float16", "embed", "act", "float32", "total"));
  EXPECT_THAT(Converted(graph, kFloat32),
              ElementsAre("table:float32", "embed", "act", "float32", "total"));

  graph = Prepared(symbol, WeightsNamed({"table"}, 1e6)).graph;
  EXPECT_THAT(Converted(graph, kFloat16), ElementsAre("table:float32", "embed", "act", "total"));
}

TEST(ConvertFloats, KeepsATinyEpsilonWide) {
  const std::string symbol = Symbol({{"ids"},
                                     {"table"},
                                     {"embed", "Embedding", {0, 1}},
                                     {"cap", "_minimum_scalar", {2}, {{"scalar", "6"}}},
                                     {"floor", "_maximum_scalar", {3}, {{"scalar", "1e-12"}}}});
  SourceGraph graph = Prepared(symbol).graph;
  EXPECT_THAT(Converted(graph, kFloat16), ElementsAre("embed", "cap", "float32", "floor"));
}

TEST(WhyUnsupported, NamesTheKindOfOperator) {
  const auto why = [](const SourceNode& node) { return TheFramework().WhyUnsupported(node); };
  EXPECT_THAT(why({.op = "Custom", .attributes = {{"op_type", "mine"}}}),
              HasSubstr("\"mine\" is Python"));
  EXPECT_THAT(why({.op = "QActivation"}), HasSubstr("fork"));
  EXPECT_THAT(why({.op = "sgd_update"}), HasSubstr("only for training"));
  EXPECT_THAT(why({.op = "CaffeOp"}), HasSubstr("code that the model's files do not hold"));
}

}  // namespace
}  // namespace onnxferry::mxnet
