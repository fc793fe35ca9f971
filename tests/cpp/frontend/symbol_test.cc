#include "frontend/mxnet/symbol.h"

#include "frontend/files/json.h"
#include "frontend/mxnet/catalogue.h"
#include "tests/cpp/frontend/mxnet_files.h"
#include "tests/cpp/support/matchers.h"

namespace onnxferry::mxnet {
namespace {

using testing::ElementsAre;
using testing::Key;

std::string TextOf(const Attributes& attributes, const std::string& name) {
  return std::get<std::string>(attributes.at(name));
}

TEST(Symbol, ResolvesAliasesAndOldNames) {
  const SourceGraph graph = ParseSymbol(Symbol(
      {{"x"}, {"a", "_Plus", {0, 0}}, {"b", "MultiBoxPrior", {1}}, {"c", "QActivation", {2}}}));
  EXPECT_EQ(graph.nodes[1].op, "elemwise_add");
  EXPECT_EQ(graph.nodes[2].op, "_contrib_MultiBoxPrior");
  EXPECT_EQ(graph.nodes[3].op, "QActivation");
}

TEST(Symbol, EachAliasLeadsToItsOwnOperator) {
  for (const CatalogueRow& row : Catalogue()) {
    for (const std::string& alias : row.aliases) EXPECT_EQ(FindOperator(alias), &row) << alias;
  }
}

TEST(Symbol, MergesTheOldestAttributesAndStripsHints) {
  const SourceGraph graph = ParseSymbol(R"json({"heads": [[0, 0]], "nodes": [
      {"op": "_zeros", "name": "z", "inputs": [], "backward_source_id": -1,
       "attr": {"shape": "(2,)", "ctx_group": "a", "weight_lr_mult": "2", "__layout__": "NC"},
       "param": {"shape": "(1,)", "workspace": "512", "cudnn_off": "1", "novel": "1"}}]})json");
  EXPECT_THAT(graph.nodes[0].attributes, ElementsAre(Key("novel"), Key("shape")));
  EXPECT_EQ(TextOf(graph.nodes[0].attributes, "shape"), "(2,)");
  EXPECT_EQ(TextOf(graph.attributes, "mxnet_version"), "800");
}

TEST(Symbol, AddsTheStatisticsThatOldFilesLeaveOutAndKeepsTheirIds) {
  const SourceGraph graph =
      ParseSymbol(Symbol({{"x"}, {"g"}, {"b"}, {"bn", "BatchNorm", {0, 1, 2}}}, {}, 800));
  const int id = graph.outputs[0].edge.node;
  ASSERT_EQ(graph.nodes[id].inputs.size(), 5);
  EXPECT_EQ(graph.nodes[graph.nodes[id].inputs[4].node].name, "bn_moving_var");
  EXPECT_EQ(graph.IdInFile(id), 3);
}

TEST(Symbol, AxisMinusOneUsedToMeanTheWholeArray) {
  const std::vector<Line> lines = {{"x"}, {"best", "argmax", {0}, {{"axis", "-1"}}}};
  EXPECT_FALSE(ParseSymbol(Symbol(lines, {}, 904)).nodes[1].attributes.contains("axis"));
  EXPECT_TRUE(ParseSymbol(Symbol(lines, {}, 905)).nodes[1].attributes.contains("axis"));
}

TEST(Symbol, ReadsDeclaredTypesAndSurvivesBadOnes) {
  const SourceGraph graph =
      ParseSymbol(Symbol({{"x", "null", {}, {{"__dtype__", "4"}, {"__shape__", "(0L, 3L)"}}},
                          {"y", "null", {}, {{"__dtype__", "-1"}, {"__shape__", "big"}}}}));
  EXPECT_EQ(graph.nodes[0].dtype, kInt32);
  EXPECT_EQ(graph.nodes[0].suggested_dims, Dims({Dim(), 3}));
  EXPECT_FALSE(graph.nodes[1].dtype || graph.nodes[1].suggested_dims);
}

std::string Nested(int depth) {
  std::string graph = R"({"heads": [[0, 0]], "nodes": [{"op": "null", "name": "x"}])";
  while (depth-- > 0) {
    graph = absl::StrCat(R"({"heads": [[0, 0]], "nodes": [{"op": "_cond", "name": "c",)",
                         R"("inputs": [], "subgraphs": [)", graph, "}]}]");
  }
  return graph + R"(, "attrs": {"is_np_shape": ["int", 1]}})";
}

TEST(Symbol, SubgraphsRepeatTheModes) {
  EXPECT_EQ(TextOf(ParseSymbol(Nested(1)).nodes[0].subgraphs[0].attributes, "is_np_shape"), "True");
}

TEST(Symbol, RejectsBrokenStructure) {
  EXPECT_THAT([] { ParseSymbol(Symbol({{"a", "relu", {1}}, {"b", "relu", {0}}})); },
              Rejects("a cycle through node #0"));
  EXPECT_THAT([] { ParseSymbol(Symbol({{"x"}}, {-1})); }, Rejects("heads: it refers to node #-1"));
  EXPECT_THAT([] { ParseSymbol(R"({"nodes": [{"op": "null", "name": "x"}], "heads": [[0, 1]]})"); },
              Rejects("has no output 1"));
  EXPECT_THAT([] { ParseSymbol(R"({"nodes": [], "heads": []})"); }, Rejects("no outputs"));
  EXPECT_THAT([] { ParseSymbol(R"({"nodes": 3})"); }, Rejects("expected a list, but found 3"));
  EXPECT_THAT([] { ParseSymbol(Symbol({{""}})); }, Rejects("a variable has no name"));
  EXPECT_THAT([] { ParseSymbol(Nested(33)); }, Rejects("nested more than 32 deep"));
}

TEST(OneOperatorModel, HasTheOutputsThatMxnetLists) {
  for (const Json& row : Json::Parse(Bytes::Map(Recorded("output_names.json")).view).Items()) {
    Attributes attributes;
    for (const auto& [key, value] : row["attrs"].Members()) attributes.emplace(key, value.Text());
    std::vector<std::string> expected;
    for (const Json& name : row["outputs"].Items()) expected.push_back(name.Text());
    EXPECT_EQ(OutputNames(OneOperatorModel(row["op"].Text(), attributes, row["inputs"].Integer())),
              expected);
  }
}

}  // namespace
}  // namespace onnxferry::mxnet
