#include "frontend/selection.h"

#include "tests/cpp/support/matchers.h"

namespace onnxferry {
namespace {

Edge Select(std::string_view spec) {
  const SourceGraph graph{.nodes = {{.name = "net0_conv0"},
                                    {.name = "step"},
                                    {.name = "step"},
                                    {.name = "split"},
                                    {.name = "lstm"}},
                          .outputs = {{"lstm_state", {4, 1}}},
                          .ids_in_file = {0, 1, 2, 4, 3}};
  return SelectOutput(graph, spec).edge;
}

TEST(SelectOutput, TakesEverySpelling) {
  EXPECT_EQ(Select("split"), (Edge{3, 0}));
  EXPECT_EQ(Select("split_output"), (Edge{3, 0}));
  EXPECT_EQ(Select("split_output2"), (Edge{3, 2}));
  EXPECT_EQ(Select("lstm_state"), (Edge{4, 1}));
  EXPECT_EQ(Select("#2"), (Edge{2, 0}));
  EXPECT_EQ(Select("#4:1"), (Edge{3, 1}));
}

TEST(SelectOutput, SaysWhatToTypeInstead) {
  EXPECT_THAT([] { Select("step"); }, Rejects("#1:0, #2:0"));
  EXPECT_THAT([] { Select("Splat_output"); }, Rejects("did you mean \"split\"?"));
  EXPECT_THAT([] { Select("conv0"); }, Rejects("did you mean \"net0_conv0\"?"));
  EXPECT_THAT([] { Select("#9"); }, Rejects("no node #9"));
  EXPECT_THAT([] { Select("#1:-1"); }, Rejects("#ID:OUTPUT"));
}

}  // namespace
}  // namespace onnxferry
