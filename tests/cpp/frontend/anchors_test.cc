#include "frontend/anchors.h"

#include "tests/cpp/support/matchers.h"

namespace onnxferry {
namespace {

using testing::IsEmpty;
using testing::SizeIs;

class AnchorsTest : public testing::Test {
 protected:
  AnchorsTest() { StoreAnchors(graph_, {{{0, 0}, "data"}, {{2, 1}, "two words\n\\"}}, model_); }

  SourceGraph graph_ = {.nodes = {{.kind = SourceNode::Kind::kInput, .name = "data"},
                                  {.kind = SourceNode::Kind::kInput, .name = "label"},
                                  {.name = "head", .op = "loss", .inputs = {{0, 0}, {1, 0}}}}};
  OnnxModel model_;
};

TEST_F(AnchorsTest, SurviveAnyName) {
  const std::vector<Anchor> anchors = LoadAnchors(graph_, model_);
  ASSERT_THAT(anchors, SizeIs(2));
  EXPECT_EQ(anchors[1].edge, (Edge{2, 1}));
  EXPECT_EQ(anchors[1].value, "two words\n\\");
}

TEST_F(AnchorsTest, HoldForOtherOutputsShapesAndLabels) {
  graph_.outputs = {{"head", {2, 0}}};
  graph_.nodes[0].dims = Dims{1, 3};
  graph_.nodes[2].inputs.pop_back();
  EXPECT_THAT(LoadAnchors(graph_, model_), SizeIs(2));
}

TEST_F(AnchorsTest, DoNotHoldForAnotherGraph) {
  graph_.nodes[2].op = "sum";
  EXPECT_THAT(LoadAnchors(graph_, model_), IsEmpty());
}

TEST_F(AnchorsTest, DamageIsRejected) {
  std::string& entry = model_.metadata.begin()->second;
  const std::string whole = entry;
  for (const char* line : {"", "1 0", "3 0 x", "-1 0 x", "2 -1 x", "1 1 x", "0 0 again", "a b c"}) {
    entry = whole + "\n" + line;
    EXPECT_THAT([&] { LoadAnchors(graph_, model_); }, Rejects("damaged")) << line;
  }
}

}  // namespace
}  // namespace onnxferry
