#include "runtime_check/onnx/reader.h"

#include <algorithm>
#include <limits>
#include <map>
#include <set>

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>
#include <onnx/onnx_pb.h>

#include "absl/strings/numbers.h"
#include "core/limits.h"
#include "core/stored_tensor.h"
#include "runtime_check/onnx/graph_runner.h"
#include "runtime_check/onnx/op.h"

namespace onnxferry {
namespace {

namespace proto = ONNX_NAMESPACE;
using google::protobuf::internal::WireFormatLite;

void RequireWellFormed(bool well_formed) {
  Require(well_formed, "not an ONNX model, or one that is cut short or damaged");
}

// Parses a message but for one field, whose occurrences it gives as views into `stored`. Protobuf
// would copy them, and they hold the weights.
std::vector<Bytes> ParseExcept(int field, const Bytes& stored,
                               google::protobuf::MessageLite& message) {
  const std::string_view bytes = stored.view;
  Require(bytes.size() <= std::numeric_limits<int>::max(),
          "an ONNX file cannot be larger than 2 GB; its weights must be external data");
  google::protobuf::io::CodedInputStream stream(reinterpret_cast<const uint8_t*>(bytes.data()),
                                                static_cast<int>(bytes.size()));
  std::vector<Bytes> occurrences;
  std::string rest;
  for (size_t start = 0; start < bytes.size(); start = stream.CurrentPosition()) {
    const std::uint32_t tag = stream.ReadTag();
    if (tag == WireFormatLite::MakeTag(field, WireFormatLite::WIRETYPE_LENGTH_DELIMITED)) {
      int size = 0;
      RequireWellFormed(stream.ReadVarintSizeAsInt(&size) && stream.Skip(size));
      occurrences.push_back({bytes.substr(stream.CurrentPosition() - size, size), stored.owner});
      occurrences.back().Evict();  // Reading its length brought some of it in.
    } else {
      RequireWellFormed(WireFormatLite::SkipField(&stream, tag));
      rest += bytes.substr(start, stream.CurrentPosition() - start);
    }
  }
  RequireWellFormed(message.ParseFromString(rest));
  return occurrences;
}

LazyTensor FromBytes(DType dtype, const Shape& shape, const Bytes& data) {
  Require(dtype != kString, "strings cannot be stored as raw bytes");
  const size_t size = NumElements(shape) * SizeOf(dtype);
  if (data.view.size() != size) {
    Reject("shape ", ToString(shape), " needs ", size, " bytes, but found ", data.view.size());
  }
  return {dtype, shape, [=] { return StoredTensor(dtype, shape, data); }};
}

template <typename T, typename Field>
Tensor FromField(const Shape& shape, const Field& field) {
  return Tensor::Vector(std::vector<T>(field.begin(), field.end())).Reshaped(shape);
}

Tensor FromTypedField(DType dtype, const Shape& shape, const proto::TensorProto& tensor) {
  switch (dtype) {
    case kFloat32:
      return FromField<float>(shape, tensor.float_data());
    case kFloat64:
      return FromField<double>(shape, tensor.double_data());
    case kInt64:
      return FromField<int64_t>(shape, tensor.int64_data());
    case kUint32:
    case kUint64:
      return FromField<uint64_t>(shape, tensor.uint64_data()).As(dtype);
    case kString:
      return FromField<std::string>(shape, tensor.string_data());
    case kFloat16:
    case kBFloat16: {
      const auto bits = std::make_shared<Tensor>(FromField<uint16_t>(shape, tensor.int32_data()));
      return Tensor::View(dtype, shape, bits->bytes().data(), bits);
    }
    default:
      return FromField<int32_t>(shape, tensor.int32_data()).As(dtype);
  }
}

OnnxValueInfo ReadValueInfo(const proto::ValueInfoProto& value) {
  OnnxValueInfo info = {.name = value.name(), .has_shape = false};
  // The values of a subgraph need no type.
  if (value.type().value_case() == proto::TypeProto::VALUE_NOT_SET) return info;
  // What ZipMap gives, which our evaluator holds as a matrix.
  if (value.type().sequence_type().elem_type().has_map_type()) {
    info.type.dtype = kFloat32;
    return info;
  }
  if (!value.type().has_tensor_type()) {
    Refuse("\"", value.name(),
           "\" is a sequence, a map or an optional; only tensors are supported");
  }
  const proto::TypeProto::Tensor& type = value.type().tensor_type();
  if (type.elem_type() != proto::TensorProto::UNDEFINED) {
    info.type.dtype = ElementType(type.elem_type());
  }
  info.has_shape = type.has_shape();
  for (const auto& dim : type.shape().dim()) {
    info.type.dims.push_back(dim.has_dim_value() ? Dim(dim.dim_value()) : Dim(dim.dim_param()));
  }
  return info;
}

std::string DomainOf(const std::string& spelling) { return spelling == "ai.onnx" ? "" : spelling; }

class GraphReader {
 public:
  explicit GraphReader(const ExternalDataOpener& open_external) : open_external_(open_external) {}

  OnnxGraph ReadMainGraph(const Bytes& bytes) {
    proto::GraphProto graph;
    std::vector<OnnxInitializer> initializers;
    for (const Bytes& stored :
         ParseExcept(proto::GraphProto::kInitializerFieldNumber, bytes, graph)) {
      proto::TensorProto tensor;
      const auto raw = ParseExcept(proto::TensorProto::kRawDataFieldNumber, stored, tensor);
      initializers.push_back(
          {tensor.name(), ReadTensor(tensor, raw.empty() ? Bytes() : raw.back())});
    }
    return ReadGraph(graph, std::move(initializers));
  }

 private:
  OnnxGraph ReadGraph(const proto::GraphProto& graph, std::vector<OnnxInitializer> initializers) {
    if (graph.sparse_initializer_size() > 0) Refuse("sparse initializers are not supported");
    OnnxGraph result = {.name = graph.name(), .initializers = std::move(initializers)};
    for (const proto::TensorProto& tensor : graph.initializer()) {
      result.initializers.push_back({tensor.name(), ReadTensor(tensor)});
    }
    std::set<std::string_view> supplied;
    for (const OnnxInitializer& initializer : result.initializers)
      supplied.insert(initializer.name);
    for (const proto::ValueInfoProto& input : graph.input()) {
      if (!supplied.contains(input.name())) result.inputs.push_back(ReadValueInfo(input));
    }
    for (const auto& output : graph.output()) result.outputs.push_back(ReadValueInfo(output));
    for (const proto::NodeProto& node : graph.node()) result.nodes.push_back(ReadNode(node));
    return result;
  }

  OnnxNode ReadNode(const proto::NodeProto& node) {
    OnnxNode result = {.op = node.op_type(),
                       .domain = DomainOf(node.domain()),
                       .name = node.name(),
                       .inputs = {node.input().begin(), node.input().end()},
                       .outputs = {node.output().begin(), node.output().end()}};
    for (const proto::AttributeProto& attribute : node.attribute()) {
      result.attributes.emplace_back(attribute.name(), ReadAttribute(attribute));
    }
    return result;
  }

  OnnxAttribute ReadAttribute(const proto::AttributeProto& attribute) {
    switch (attribute.type()) {
      case proto::AttributeProto::INT:
        return attribute.i();
      case proto::AttributeProto::FLOAT:
        return attribute.f();
      case proto::AttributeProto::STRING:
        return attribute.s();
      case proto::AttributeProto::INTS:
        return Ints(attribute.ints().begin(), attribute.ints().end());
      case proto::AttributeProto::FLOATS:
        return Floats(attribute.floats().begin(), attribute.floats().end());
      case proto::AttributeProto::STRINGS:
        return Strings(attribute.strings().begin(), attribute.strings().end());
      case proto::AttributeProto::TENSOR:
        return ReadTensor(attribute.t()).Load();
      case proto::AttributeProto::GRAPH:
        return std::make_shared<const OnnxGraph>(ReadGraph(attribute.g(), {}));
      case proto::AttributeProto::UNDEFINED:
        Reject("attribute ", attribute.name(), " has no type");
      default:
        Refuse("attribute ", attribute.name(), " has type ",
               proto::AttributeProto::AttributeType_Name(attribute.type()),
               ", which is not supported");
    }
  }

  LazyTensor ReadTensor(const proto::TensorProto& tensor) {
    return ReadTensor(tensor, Bytes::Own(tensor.raw_data()));
  }

  LazyTensor ReadTensor(const proto::TensorProto& tensor, const Bytes& raw) {
    try {
      const DType dtype = ElementType(tensor.data_type());
      const Shape shape(tensor.dims().begin(), tensor.dims().end());
      if (tensor.data_location() == proto::TensorProto::EXTERNAL) {
        return FromBytes(dtype, shape, ExternalData(tensor));
      }
      return raw.view.empty() ? LazyTensor(FromTypedField(dtype, shape, tensor))
                              : FromBytes(dtype, shape, raw);
    } catch (const Error& error) {
      throw error.Within("tensor \"" + tensor.name() + "\"");
    }
  }

  Bytes ExternalData(const proto::TensorProto& tensor) {
    std::map<std::string, std::string> entries;
    for (const auto& entry : tensor.external_data()) entries[entry.key()] = entry.value();
    auto number = [&](const std::string& key, size_t value) {
      Require(!entries.contains(key) || absl::SimpleAtoi(entries[key], &value), "the external ",
              key, " is not a number of bytes");
      return value;
    };
    const std::string& location = entries["location"];
    Require(open_external_ != nullptr, "its data is in the file \"", location,
            "\", so the model must be read from its folder");
    if (!files_.contains(location)) files_[location] = open_external_(location);
    const Bytes& file = files_[location];
    const size_t offset = number("offset", 0);
    const size_t length = number("length", file.view.size() - offset);
    Require(offset <= file.view.size() && length <= file.view.size() - offset,
            "its data reaches past the end of \"", location, "\"");
    return {file.view.substr(offset, length), file.owner};
  }

  const ExternalDataOpener& open_external_;
  std::map<std::string, Bytes> files_;
};

// Links are resolved first, so that none leads out of the folder.
Bytes MapWithin(const std::filesystem::path& folder, const std::string& location) {
  std::error_code error;
  const std::filesystem::path file = canonical(folder / location, error);
  Require(!error, "external data \"", location, "\": ", error.message());
  Require(std::ranges::mismatch(folder, file).in1 == folder.end(), "external data \"", location,
          "\" must lie in or below the model's folder");
  return Bytes::Map(file);
}

}  // namespace

OnnxModel ReadOnnx(const Bytes& bytes, const ExternalDataOpener& open_external) {
  proto::ModelProto model;
  const auto graphs = ParseExcept(proto::ModelProto::kGraphFieldNumber, bytes, model);
  RequireWellFormed(graphs.size() == 1 && model.opset_import_size() > 0);

  OnnxModel result = {GraphReader(open_external).ReadMainGraph(graphs[0])};
  for (const proto::OperatorSetIdProto& opset : model.opset_import()) {
    Require(opset.version() > 0 && std::in_range<int>(opset.version()), "opset ", opset.version(),
            " does not exist");
    if (DomainOf(opset.domain()).empty()) result.opsets.standard = opset.version();
    if (opset.domain() == kMlDomain) result.opsets.ml = opset.version();
  }
  for (const auto& entry : model.metadata_props()) result.metadata[entry.key()] = entry.value();
  const Strings undefined = GraphRunner(result.graph).Captures();
  if (!undefined.empty()) Reject("nothing gives a value to \"", undefined[0], "\"");
  return result;
}

OnnxModel ReadOnnxFile(const std::filesystem::path& path) {
  const Bytes bytes = Bytes::Map(path);
  try {
    return ReadOnnx(bytes, [&](const std::string& location) {
      return MapWithin(canonical(absolute(path).parent_path()), location);
    });
  } catch (...) {
    RethrowWithin(path.string());
  }
}

}  // namespace onnxferry
