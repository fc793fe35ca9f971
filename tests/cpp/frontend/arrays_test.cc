#include "frontend/files/arrays.h"

#include "tests/cpp/support/matchers.h"

namespace onnxferry {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;

Tensor ParseNpy(const std::string& header, const std::string& data) {
  const std::string file =
      "\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' + header + data;
  return ParseArrays(Bytes::Own(file))[0].tensor;
}

TEST(Arrays, ReadsFortranOrderAndBigEndian) {
  const Tensor array = ParseNpy("{'descr': '>i2', 'fortran_order': True, 'shape': (2L, 3L), }  \n",
                                "\0\1\0\4\0\2\0\5\0\3\0\6"s);
  EXPECT_EQ(ToString(array.type()), "int16[2,3]");
  EXPECT_THAT(array.ToVector<int>(), ElementsAre(1, 2, 3, 4, 5, 6));
}

TEST(Arrays, RejectsPickledObjectsAndMissingData) {
  EXPECT_THAT([] { ParseNpy("{'descr': '|O', 'fortran_order': False, 'shape': ()}", ""); },
              Rejects("element type is |O"));
  EXPECT_THAT([] { ParseNpy("{'descr': '<f4', 'fortran_order': False, 'shape': (9,)}", "1234"); },
              Rejects("expected 36 bytes"));
}

TEST(Arrays, ReadsBackWhatItWrites) {
  const NamedTensors arrays =
      ParseArrays(Bytes::Own(SerializeNpz({{"größe/x", Tensor::Of<float>({1, 2}, {1, 2})},
                                           {"text", Tensor::Vector<std::string>({"", "naïve"})},
                                           {"empty", Tensor::Zeros(kInt8, {0})}})));
  ASSERT_EQ(arrays.size(), 3);
  EXPECT_EQ(arrays[0].name, "größe/x");
  EXPECT_THAT(arrays[0].tensor.ToVector<float>(), ElementsAre(1, 2));
  EXPECT_THAT(arrays[1].tensor.ToVector<std::string>(), ElementsAre("", "naïve"));
  EXPECT_EQ(ToString(arrays[2].tensor.type()), "int8[0]");
}

TEST(Archive, LeavesStoredMembersInPlaceAndChecksThem) {
  std::string zip = Zip({{{"a", Bytes::Own("content")}}});
  int64_t budget = 100;
  const Bytes file = Bytes::Own(zip);
  EXPECT_EQ(Unpack(file, budget)[0].bytes.view.data(), &file.view[zip.find("content")]);
  zip[zip.find("content")] = 'C';
  EXPECT_THAT([&] { Unpack(Bytes::Own(zip), budget); }, Rejects("damaged"));
}

}  // namespace
}  // namespace onnxferry
