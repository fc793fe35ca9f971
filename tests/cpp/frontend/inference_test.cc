// Telling inputs, labels and parameters apart, and removing what only training needs.

#include "frontend/selection.h"
#include "tests/cpp/frontend/mxnet_files.h"
#include "tests/cpp/support/matchers.h"

namespace onnxferry::mxnet {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

// Node 3 is a dense layer, and node 4 one more variable. Then comes `rest`.
std::string Dense(const std::vector<Line>& rest, const std::vector<int>& heads = {}) {
  std::vector<Line> lines = {
      {"x"}, {"fc_weight"}, {"fc_bias"}, {"fc", "FullyConnected", {0, 1, 2}}, {"y"}};
  lines.insert(lines.end(), rest.begin(), rest.end());
  return Symbol(lines, heads);
}

TEST(Variables, AreToldApartWithAndWithoutWeights) {
  const std::string symbol = Dense({{"sum", "elemwise_add", {3, 4}}});
  EXPECT_THAT(InputNames(Prepared(symbol)), ElementsAre("x", "y"));
  EXPECT_THAT(InputNames(Prepared(symbol, WeightsNamed({"arg:fc_weight", "fc_bias", "aux:y"}))),
              ElementsAre("x"));
}

TEST(Variables, ThatShareANameAreOne) {
  EXPECT_THAT(InputNames(Prepared(Symbol({{"x"}, {"x"}, {"sum", "elemwise_add", {0, 1}}}))),
              ElementsAre("x"));
}

TEST(Variables, MayFeedAWeightSlot) {
  const std::string symbol = Dense({{"match", "Convolution", {3, 4}}});
  const SourceModel model = Prepared(symbol, WeightsNamed({"fc_weight", "fc_bias"}));
  EXPECT_THAT(InputNames(model), ElementsAre("x", "y"));
  EXPECT_THAT(model.notes, Contains(HasSubstr("\"y\" looks like a weight")));
}

TEST(Variables, FindWeightsThatLostTheirBlocksPrefix) {
  EXPECT_TRUE(Prepared(Dense({}, {3}), WeightsNamed({"weight", "bias"})).graph.nodes[1].weight);
}

TEST(Variables, NeedTheirWeights) {
  EXPECT_THAT([] { Prepared(Dense({}, {3}), WeightsNamed({"fc_weight"})); },
              Rejects("the params file lacks \"fc_bias\""));
  EXPECT_THAT([] { Prepared(Dense({}, {3}), WeightsNamed({"other"})); },
              Rejects("it holds \"other\", but the symbol needs \"fc_weight\""));
}

TEST(Training, ALossKeepsItsNodeAndLosesItsLabel) {
  const SourceModel model =
      Prepared(Dense({{"flat", "Reshape", {4}}, {"p", "SoftmaxOutput", {3, 5}}}));
  EXPECT_THAT(InputNames(model), ElementsAre("x"));
  EXPECT_THAT(OutputNames(model), ElementsAre("p_output"));
  EXPECT_THAT(model.notes, ElementsAre(HasSubstr("Dropped the input \"y\"")));
}

TEST(Training, AnAutoencoderKeepsItsData) {
  EXPECT_THAT(InputNames(Prepared(Dense({{"p", "LinearRegressionOutput", {3, 0}}}))),
              ElementsAre("x"));
}

TEST(Training, AMaskOnTheLabelAndThePredictionIsAnInput) {
  const SourceModel model = Prepared(Dense({{"label"},
                                            {"masked", "SequenceMask", {3, 4}},
                                            {"masked_label", "SequenceMask", {5, 4}},
                                            {"p", "SoftmaxOutput", {6, 7}}}));
  EXPECT_THAT(InputNames(model), ElementsAre("x", "y"));
}

TEST(Training, DropsAHeadWhoseMarginNeedsTheLabel) {
  const SourceModel model = Prepared(Dense({{"hot", "one_hot", {4}},
                                            {"margin", "elemwise_sub", {3, 5}},
                                            {"p", "SoftmaxOutput", {6, 4}},
                                            {"embedding", "BlockGrad", {3}}},
                                           {8, 7}));
  EXPECT_THAT(OutputNames(model), ElementsAre("embedding_output"));
}

TEST(Training, DropsACentreLoss) {
  const SourceModel model = Prepared(Dense({{"centres"},
                                            {"centre", "Embedding", {4, 5}},
                                            {"gap", "elemwise_sub", {3, 6}},
                                            {"loss", "MakeLoss", {7}},
                                            {"p", "SoftmaxOutput", {3, 4}}},
                                           {8, 9}));
  EXPECT_THAT(OutputNames(model), ElementsAre("p_output"));
}

TEST(Training, SuggestsLayersWhenNoHeadIsLeft) {
  const std::string symbol = Dense({{"gap", "elemwise_sub", {3, 4}}, {"loss", "MakeLoss", {5}}});
  EXPECT_THAT([&] { Prepared(symbol); }, Refuses("--output fc"));

  SourceModel model = LoadFromMemory(symbol, std::nullopt);
  model.graph.outputs = {SelectOutput(model.graph, "gap")};
  PrepareForInference(model);
  EXPECT_THAT(InputNames(model), ElementsAre("x", "y"));
}

TEST(Training, ADetectorKeepsItsDetections) {
  SourceModel model = Load(Recorded("ssd"));
  PrepareForInference(model);
  EXPECT_THAT(InputNames(model), ElementsAre("data"));
  EXPECT_THAT(OutputNames(model), ElementsAre("cls_prob_output", "det_out_output"));
  EXPECT_THAT(model.notes, Contains(HasSubstr("\"loc_loss_output\", \"cls_label_output\"")));
}

TEST(Outputs, GetUniqueNames) {
  EXPECT_THAT(OutputNames(Prepared(Symbol({{"x"}, {"a", "relu", {0}}}, {0, 1, 1}))),
              ElementsAre("x_1", "a_output", "a_output_1"));
}

}  // namespace
}  // namespace onnxferry::mxnet
