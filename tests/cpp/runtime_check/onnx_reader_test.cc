#include <filesystem>
#include <string>

#include "core/pending_file.h"
#include "runtime_check/onnx/evaluator.h"
#include "runtime_check/onnx/reader.h"
#include "tests/cpp/support/matchers.h"
#include "tests/cpp/support/scratch_folder.h"

namespace onnxferry {
namespace {

using testing::ElementsAre;

// The files are spelled in protobuf's wire format, with the field numbers of onnx.proto, since
// protobuf itself would not write the damaged ones.
std::string Varint(uint64_t value) {
  std::string bytes;
  for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
  return bytes + static_cast<char>(value);
}
std::string Number(int field, int64_t value) { return Varint(field << 3) + Varint(value); }
std::string Field(int field, const std::string& content) {
  return Varint(field << 3 | 2) + Varint(content.size()) + content;
}

std::string Raw(const std::string& bytes) { return Field(9, bytes); }
std::string Int32Data(int64_t value) { return Number(5, value); }
std::string ExternalEntry(const std::string& key, const std::string& value) {
  return Field(13, Field(1, key) + Field(2, value));
}
std::string External(const std::string& location) {
  return Number(14, 1) + ExternalEntry("location", location);
}

// The initializer "w".
std::string Weights(DType dtype, const Shape& shape, const std::string& data) {
  std::string tensor = Field(8, "w") + Number(2, static_cast<int>(dtype)) + data;
  for (int64_t size : shape) tensor += Number(1, size);
  return Field(5, tensor);
}
std::string Node(const std::string& op, const std::string& input, const std::string& output,
                 const std::string& attributes = "") {
  return Field(1, Field(1, input) + Field(2, output) + Field(4, op) + attributes);
}
std::string Output(const std::string& name) { return Field(12, Field(1, name)); }
std::string Model(const std::string& graph) { return Field(7, graph) + Field(8, Number(2, 17)); }

auto Reading(const std::string& file) {
  return [file] { return ReadOnnx(Bytes::Own(file)); };
}
Tensor WeightsOf(const OnnxModel& model) { return model.graph.initializers.at(0).tensor.Load(); }

const std::string kSoundModel =
    Model(Weights(kInt8, {2, 2}, Raw("\1\2\3\4")) + Node("Transpose", "w", "t") +
          Node("Neg", "t", "y") + Output("y"));

TEST(OnnxReader, LeavesWeightsInTheFile) {
  const Bytes bytes = Bytes::Own(kSoundModel);
  const OnnxModel model = ReadOnnx(bytes);
  EXPECT_EQ(static_cast<const void*>(WeightsOf(model).bytes().data()),
            bytes.view.data() + kSoundModel.find("\1\2\3\4"));
  EXPECT_THAT(Evaluate(model, {}).at(0).tensor.ToVector<int>(), ElementsAre(-1, -3, -2, -4));
}

TEST(OnnxReader, ReadsTypedFields) {
  auto read = [](DType dtype, int64_t stored) {
    return WeightsOf(Reading(Model(Weights(dtype, {}, Int32Data(stored))))()).Item<double>();
  };
  EXPECT_EQ(read(kInt8, -5), -5);
  EXPECT_EQ(read(kFloat16, 0xC100), -2.5);
  EXPECT_EQ(read(kBFloat16, 0x4020), 2.5);
}

TEST(OnnxReader, MakesEveryNonZeroByteTrue) {
  const OnnxModel model = Reading(Model(Weights(kBool, {2}, Raw("\1\7"))))();
  EXPECT_THAT(WeightsOf(model).ToVector<int>(), ElementsAre(1, 1));
}

TEST(OnnxReader, RejectsAFileCutAnywhere) {
  for (size_t size = 0; size < kSoundModel.size(); ++size) {
    EXPECT_THAT(Reading(kSoundModel.substr(0, size)), Rejects("cut short")) << size;
  }
}

TEST(OnnxReader, NoChangedByteGivesWorseThanAnError) {
  int errors = 0;
  for (size_t place = 0; place < kSoundModel.size(); ++place) {
    for (int byte = 0; byte < 256; ++byte) {
      std::string file = kSoundModel;
      file[place] = static_cast<char>(byte);
      try {
        Evaluate(Reading(file)(), {});
      } catch (const Error&) {
        ++errors;
      }
    }
  }
  EXPECT_GT(errors, 128 * kSoundModel.size());
}

TEST(OnnxReader, RejectsDataThatDoesNotFitItsShape) {
  EXPECT_THAT(Reading(Model(Weights(kFloat32, {2}, Raw("1234")))),
              Rejects("tensor \"w\": shape [2] needs 8 bytes, but found 4"));
  EXPECT_THAT(Reading(Model(Weights(kInt32, {1 << 30}, Int32Data(1)))), Rejects("cannot reshape"));
  EXPECT_THAT(Reading(Model(Weights(kInt8, {-1}, Raw("1")))), Rejects("negative size"));
  EXPECT_THAT(Reading(Model(Weights(kInt8, {1L << 32, 1L << 32}, Raw("1")))), Rejects("limit"));
  EXPECT_THAT(Reading(Model(Weights(kString, {1}, Raw("1")))), Rejects("raw bytes"));
}

TEST(OnnxReader, RejectsBrokenWiring) {
  const std::string weights = Weights(kInt8, {}, Raw("1"));
  EXPECT_THAT(Reading(Model(Node("Neg", "x", "y"))), Rejects("nothing gives a value to \"x\""));
  EXPECT_THAT(Reading(Model(weights + Output("y"))), Rejects("nothing gives a value to \"y\""));
  EXPECT_THAT(Reading(Model(weights + Node("Neg", "w", "w"))), Rejects("defined twice"));
  EXPECT_THAT(Reading(Model(Node("Neg", "a", "b") + Node("Neg", "b", "a"))),
              Rejects("\"a\" is read before it is computed"));
}

TEST(OnnxReader, RejectsSubgraphsNestedTooDeeply) {
  std::string graph;
  for (int depth = 0; depth < 1000; ++depth) {
    graph =
        Node("If", "w", "y", Field(5, Field(1, "then_branch") + Number(20, 5) + Field(6, graph)));
  }
  EXPECT_THAT(Reading(Model(graph)), Rejects("damaged"));
}

class ExternalData : public testing::Test {
 protected:
  ExternalData() {
    std::filesystem::create_directories(scratch_ / "model/parts");
    WriteFile(scratch_ / "model/parts/data", "\1\2\3\4");
    WriteFile(scratch_ / "outside", "\1\2");
  }

  auto ReadingWith(const std::string& data) {
    return [=, this] {
      WriteFile(scratch_ / "model/net.onnx", Model(Weights(kInt8, {2}, data)));
      return WeightsOf(ReadOnnxFile(scratch_ / "model/net.onnx")).ToVector<int>();
    };
  }

  ScratchFolder scratch_;
};

TEST_F(ExternalData, IsReadFromItsRange) {
  const std::string data = External("parts/data");
  EXPECT_THAT(ReadingWith(data + ExternalEntry("offset", "1") + ExternalEntry("length", "2"))(),
              ElementsAre(2, 3));
  EXPECT_THAT(ReadingWith(data + ExternalEntry("offset", "2"))(), ElementsAre(3, 4));
  EXPECT_THAT(ReadingWith(data + ExternalEntry("offset", "5")), Rejects("past the end"));
  EXPECT_THAT(ReadingWith(data + ExternalEntry("length", "-2")), Rejects("not a number"));
  EXPECT_THAT(ReadingWith(External("absent")), Rejects("net.onnx: tensor \"w\""));
}

TEST_F(ExternalData, CannotLeaveTheFolder) {
  std::filesystem::create_symlink("../outside", scratch_ / "model/link");
  for (const std::string& location :
       Strings{"../outside", "parts/../../outside", "link", scratch_ / "outside"}) {
    EXPECT_THAT(ReadingWith(External(location)), Rejects("must lie in or below")) << location;
  }
  EXPECT_THAT(ReadingWith(External("absent/../link")), Rejects("No such file"));
}

}  // namespace
}  // namespace onnxferry
