#include "api/internal/recorded_options.h"

#include <nlohmann/json.hpp>

#include "absl/strings/escaping.h"
#include "frontend/files/npy.h"

namespace onnxferry {
namespace {

using Json = nlohmann::json;

constexpr char kMetadataKey[] = "onnxferry.options";

Json ToJson(const Boundary& boundary, const std::vector<InputSpec>& specs) {
  Json constants = Json::object();
  for (const auto& [name, value] : boundary.constants) {
    constants[name]["npy"] = absl::Base64Escape(SerializeNpy(value));
  }
  // The file itself tells the types of all other inputs.
  for (const InputSpec& spec : specs) {
    if (!constants.contains(spec.name)) continue;
    constants[spec.name]["type"] =
        (spec.dims ? ToString(*spec.dims) : "") + (spec.dtype ? ":" + ToString(*spec.dtype) : "");
  }
  return {{"renames", boundary.renames},
          {"channels_last", boundary.channels_last},
          {"mean", boundary.mean},
          {"std", boundary.std},
          {"constants", constants}};
}

void ReadBoundary(const Json& json, Options& options) {
  Boundary& boundary = options.boundary;
  json.at("renames").get_to(boundary.renames);
  json.at("channels_last").get_to(boundary.channels_last);
  json.at("mean").get_to(boundary.mean);
  json.at("std").get_to(boundary.std);
  for (const auto& [name, constant] : json.at("constants").items()) {
    std::string npy;
    absl::Base64Unescape(constant.at("npy").get<std::string>(), &npy);
    boundary.constants[name] = ParseNpy(Bytes::Own(std::move(npy))).Load();
    if (!constant.contains("type")) continue;
    options.inputs.insert(options.inputs.begin(),
                          ParseInputSpec(name + "=" + constant.at("type").get<std::string>()));
  }
}

}  // namespace

void RecordOptions(const Options& options, SourceModel& model) {
  Json json;
  if (!options.outputs.empty()) json["outputs"] = options.outputs;
  if (!options.ignored_attributes.empty()) json["ignored_attributes"] = options.ignored_attributes;
  if (options.dtype) json["dtype"] = ToString(*options.dtype);
  if (options.fast_int8) json["fast_int8"] = true;
  if (!options.boundary.empty()) json["boundary"] = ToJson(options.boundary, options.inputs);
  if (json.empty()) return;
  model.metadata[kMetadataKey] = json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Options WithOptionsOf(const OnnxModel& file, Options options) try {
  if (!file.metadata.contains(kMetadataKey)) return options;
  const Json json = Json::parse(file.metadata.at(kMetadataKey));
  if (options.outputs.empty()) options.outputs = json.value("outputs", Strings());
  if (options.ignored_attributes.empty()) {
    options.ignored_attributes = json.value("ignored_attributes", Strings());
  }
  if (!options.dtype) options.dtype = DTypeNamed(json.value("dtype", ""));
  options.fast_int8 |= json.value("fast_int8", false);
  if (options.boundary.empty() && json.contains("boundary"))
    ReadBoundary(json["boundary"], options);
  return options;
} catch (const Json::exception&) {
  Reject("the ONNX metadata entry ", kMetadataKey, " is damaged; export the model again");
}

}  // namespace onnxferry
