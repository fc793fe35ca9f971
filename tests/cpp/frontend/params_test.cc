#include "frontend/mxnet/params.h"

#include "tests/cpp/frontend/mxnet_files.h"
#include "tests/cpp/support/matchers.h"

namespace onnxferry::mxnet {
namespace {

using testing::ElementsAre;
using testing::Key;

Params Parse(const std::string& file) { return ParseParams(Bytes::Own(file)); }
std::vector<float> Values(const LazyTensor& array) { return array.Load().ToVector<float>(); }

TEST(Params, ReadsEveryVersionOfRecord) {
  const std::string tail = Packed(2, 0, 0, 1.5F, 2.5F);  // On a GPU, float32.
  const Params params = Parse(ArrayList({{"arg:v0", Packed(1, 2) + tail},
                                         {"aux:v1", Packed(0xF993FAC8, 1, int64_t{2}) + tail},
                                         {"v2", Packed(0xF993FAC9, 0, 1, int64_t{2}) + tail},
                                         {"b:none", Packed(0xF993FAC9, 0, 0)},
                                         {"c:unknown", Packed(0xF993FACA, 0, -1)}}));
  EXPECT_THAT(params, ElementsAre(Key("v0"), Key("v1"), Key("v2")));
  for (const auto& [name, array] : params)
    EXPECT_THAT(Values(array), ElementsAre(1.5, 2.5)) << name;
}

TEST(Params, DensifiesSparseArrays) {
  for (const char* file : {"sparse.params", "sparse.npz"}) {
    const Params params = ParseParams(Bytes::Map(Recorded(file)));
    for (const char* name : {"rows", "csr", "dense"}) {
      EXPECT_EQ(params.at(name).shape(), Shape({3, 3}));
      EXPECT_THAT(Values(params.at(name)), ElementsAre(0, 1, 0, 0, 0, 0, 2, 0, 3)) << file << name;
    }
  }
  const Params params = ParseParams(Bytes::Map(Recorded("sparse.params")));
  EXPECT_EQ(Values(params.at("no_rows")), std::vector<float>(9));
  EXPECT_EQ(Values(params.at("no_values")), std::vector<float>(9));
}

TEST(Params, ReadsScalarsAndEmptyArraysInNumpyMode) {
  for (const char* file : {"numpy.params", "numpy.npz"}) {
    const Params params = ParseParams(Bytes::Map(Recorded(file)));
    EXPECT_EQ(ToString(params.at("scalar").type()), "int64[]") << file;
    EXPECT_THAT(Values(params.at("scalar")), ElementsAre(7));
    EXPECT_EQ(params.at("empty").shape(), Shape({2, 0}));
    EXPECT_THAT(Values(params.at("flags")), ElementsAre(1, 0));
  }
}

TEST(Params, DoesNotCopyAnArray) {
  const Bytes file = WeightsNamed({"w"});
  const void* data = ParseParams(file).at("w").Load().bytes().data();
  EXPECT_TRUE(data > file.view.begin() && data < file.view.end());
}

TEST(Params, RejectsAFileCutAtAnyOffset) {
  for (const char* name : {"sparse.params", "numpy.params", "numpy.npz"}) {
    const std::string file(Bytes::Map(Recorded(name)).view);
    for (size_t size = 0; size < file.size(); ++size) {
      EXPECT_THROW(Parse(file.substr(0, size)), Error) << name << " cut at " << size;
    }
  }
}

}  // namespace
}  // namespace onnxferry::mxnet
