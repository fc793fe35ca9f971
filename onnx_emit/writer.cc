#include "onnx_emit/writer.h"

#include <functional>
#include <memory>

#include <google/protobuf/io/coded_stream.h>
#include <xxhash.h>

#include "onnx_emit/data_files.h"
#include "onnx_emit/protos.h"
#include "onnx_emit/schemas/registry.h"

namespace onnxferry {
namespace {

using Sink = std::function<void(std::string_view)>;

// Smaller constants go through protobuf, where ONNX's shape inference can read them.
constexpr int64_t kMinStreamedBytes = 1024;
// Runtimes map external weights only at offsets that are multiples of the page size.
constexpr int64_t kExternalAlignment = 4096;
// Embedded weights of any dtype can then be read in place.
constexpr int64_t kEmbeddedAlignment = 8;

int64_t BytesIn(const LazyTensor& tensor) { return tensor.count() * SizeOf(tensor.dtype()); }

void Stream(const LazyTensor& lazy, const Sink& sink) {
  const Tensor tensor = lazy.Load();
  Require(tensor.type() == lazy.type(), "a constant of type ", ToString(lazy.type()),
          " turned out to be ", ToString(tensor.type()));
  sink({reinterpret_cast<const char*>(tensor.bytes().data()), tensor.bytes().size()});
}

// The tag and the length that open a field of `length` bytes.
std::string FieldOpening(int field, int64_t length) {
  using google::protobuf::io::CodedOutputStream;
  constexpr int kLengthDelimited = 2;
  uint8_t buffer[16];
  uint8_t* end = CodedOutputStream::WriteTagToArray(field << 3 | kLengthDelimited, buffer);
  return {buffer, CodedOutputStream::WriteVarint64ToArray(length, end)};
}

onnx::TensorProto HeaderOf(const OnnxInitializer& weight) {
  onnx::TensorProto header;
  header.set_name(weight.name);
  FillTensorHeader(weight.tensor.dtype(), weight.tensor.shape(), header);
  return header;
}

// A model in two parts: protobuf holds all but the weights, which are never in memory together.
class ModelWriter {
 public:
  explicit ModelWriter(const OnnxModel& model) : proto_(ToProtoWithoutInitializers(model)) {
    onnx::GraphProto& graph = *proto_.mutable_graph();
    for (const OnnxInitializer& initializer : model.graph.initializers) {
      const LazyTensor& tensor = initializer.tensor;
      if (tensor.dtype() != kString && BytesIn(tensor) >= kMinStreamedBytes) {
        weights_.push_back(&initializer);
        continue;
      }
      onnx::TensorProto& inline_tensor = *graph.add_initializer();
      inline_tensor.set_name(initializer.name);
      FillTensor(tensor.Load(), inline_tensor);
    }
    RunChecker();
    PlaceWeights();
  }

  bool has_weights() const { return !weights_.empty(); }

  int64_t EmbeddedBytes() const {
    const auto graph_bytes = static_cast<int64_t>(proto_.graph().ByteSizeLong());
    const int field = onnx::ModelProto::kGraphFieldNumber;
    return proto_.ByteSizeLong() - FieldOpening(field, graph_bytes).size() + weight_bytes_ +
           FieldOpening(field, graph_bytes + weight_bytes_).size();
  }

  void WriteEmbedded(const Sink& sink) {
    const std::unique_ptr<onnx::GraphProto> graph(proto_.release_graph());
    const std::string structure = graph->SerializeAsString();
    sink(proto_.SerializeAsString() +
         FieldOpening(onnx::ModelProto::kGraphFieldNumber, structure.size() + weight_bytes_));
    sink(structure);
    for (size_t i = 0; i < weights_.size(); ++i) {
      sink(openings_[i]);
      Stream(weights_[i]->tensor, sink);
    }
  }

  void WriteExternalData(const Sink& sink) const {
    for (const OnnxInitializer* weight : weights_) {
      Stream(weight->tensor, sink);
      sink(std::string(PaddingAfter(*weight), '\0'));
    }
  }

  void WriteReferringTo(const std::string& location, const Sink& sink) {
    AddExternalWeights(location);
    if (proto_.ByteSizeLong() > kMaxEmbeddedBytes) {
      Refuse("even without its weights, the model is past protobuf's limit of 2 GiB");
    }
    sink(proto_.SerializeAsString());
  }

 private:
  static int64_t PaddingAfter(const OnnxInitializer& weight) {
    return -BytesIn(weight.tensor) & (kExternalAlignment - 1);
  }

  // The bytes of an embedded weight that come before its data, which blanks in the doc string
  // bring to a round position.
  static std::string OpeningOf(const OnnxInitializer& weight, int64_t position) {
    const int64_t bytes = BytesIn(weight.tensor);
    for (onnx::TensorProto header = HeaderOf(weight);; header.mutable_doc_string()->append(" ")) {
      std::string opening =
          header.SerializeAsString() + FieldOpening(onnx::TensorProto::kRawDataFieldNumber, bytes);
      opening.insert(
          0, FieldOpening(onnx::GraphProto::kInitializerFieldNumber, opening.size() + bytes));
      if ((position + opening.size()) % kEmbeddedAlignment == 0) return opening;
    }
  }

  // The graph's length comes first, and counts the openings. In the rare file where they add a byte
  // to that number, the weights are misaligned, which costs only time.
  void PlaceWeights() {
    for (const OnnxInitializer* weight : weights_) weight_bytes_ += BytesIn(weight->tensor);
    int64_t position = EmbeddedBytes() - weight_bytes_;
    for (const OnnxInitializer* weight : weights_) {
      const auto opening = std::ssize(openings_.emplace_back(OpeningOf(*weight, position)));
      weight_bytes_ += opening;
      position += opening + BytesIn(weight->tensor);
    }
  }

  void AddExternalWeights(const std::string& location) {
    int64_t offset = 0;
    for (const OnnxInitializer* weight : weights_) {
      onnx::TensorProto& tensor = *proto_.mutable_graph()->add_initializer() = HeaderOf(*weight);
      tensor.set_data_location(onnx::TensorProto::EXTERNAL);
      auto set = [&](const std::string& key, const std::string& value) {
        onnx::StringStringEntryProto& entry = *tensor.add_external_data();
        entry.set_key(key);
        entry.set_value(value);
      };
      set("location", location);
      set("offset", std::to_string(offset));
      set("length", std::to_string(BytesIn(weight->tensor)));
      offset += BytesIn(weight->tensor) + PaddingAfter(*weight);
    }
  }

  // The checker sees the weights as external, at a location that it knows not to open.
  void RunChecker() {
    auto& initializers = *proto_.mutable_graph()->mutable_initializer();
    const int inline_count = initializers.size();
    AddExternalWeights("#weights");
    RunOnnxChecker(proto_);
    initializers.DeleteSubrange(inline_count, initializers.size() - inline_count);
  }

  onnx::ModelProto proto_;
  std::vector<const OnnxInitializer*> weights_;
  Strings openings_;
  int64_t weight_bytes_ = 0;  // When embedded, with their openings.
};

}  // namespace

PendingModel::PendingModel(const OnnxModel& model, const std::filesystem::path& destination,
                           int64_t max_embedded_bytes)
    : model_file_(destination) {
  const Sink to_model_file = [&](std::string_view bytes) { model_file_.Append(bytes); };
  ModelWriter writer(model);
  if (writer.EmbeddedBytes() <= (writer.has_weights() ? max_embedded_bytes : kMaxEmbeddedBytes)) {
    writer.WriteEmbedded(to_model_file);
    return;
  }
  data_file_.emplace(model_file_.destination());
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> hash(XXH3_createState(),
                                                                      XXH3_freeState);
  XXH3_64bits_reset(hash.get());
  writer.WriteExternalData([&](std::string_view bytes) {
    XXH3_64bits_update(hash.get(), bytes.data(), bytes.size());
    data_file_->Append(bytes);
  });
  data_path_ = DataFileOf(model_file_.destination(), XXH3_64bits_digest(hash.get()));
  writer.WriteReferringTo(data_path_.filename(), to_model_file);
}

Bytes PendingModel::MapExternalData() const { return data_file_ ? data_file_->Map() : Bytes{}; }

void PendingModel::Commit() {
  CommitWithData(model_file_, data_file_ ? &*data_file_ : nullptr, data_path_);
}

std::string Serialize(const OnnxModel& model) {
  ModelWriter writer(model);
  const int64_t size = writer.EmbeddedBytes();
  if (size > kMaxEmbeddedBytes) Refuse("the model is past 2 GiB, so it must be exported to a file");
  std::string bytes;
  bytes.reserve(size);
  writer.WriteEmbedded([&](std::string_view part) { bytes += part; });
  return bytes;
}

}  // namespace onnxferry
