#include "api/internal/recorded_options.h"

#include <nlohmann/json.hpp>

#include "absl/strings/escaping.h"
#include "absl/strings/str_join.h"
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

void ReadConstants(const Json& constants, Options& options) {
  for (const auto& [name, constant] : constants.items()) {
    std::string npy;  // Stays empty, and so is rejected, if the text is damaged.
    absl::Base64Unescape(constant.at("npy").get<std::string>(), &npy);
    options.boundary.constants[name] = ParseNpy(Bytes::Own(std::move(npy))).Load();
    if (!constant.contains("type")) continue;
    options.inputs.insert(options.inputs.begin(),
                          ParseInputSpec(name + "=" + constant.at("type").get<std::string>()));
  }
}

// As on the command line, where the only input needs no name.
std::string Spelled(const Json& value) {
  if (!value.is_structured()) return value.is_string() ? value.get<std::string>() : value.dump();
  Strings parts;
  for (const auto& [name, part] : value.items()) {
    parts.push_back((value.is_array() || name.empty() ? "" : name + "=") + Spelled(part));
  }
  return absl::StrJoin(parts, ",");
}

// Returns the flags of the options that it took.
Strings FillOpenOptions(const Json& json, Options& options) {
  Strings taken;
  const auto take = [&]<typename T>(const Json& from, const char* key, const char* flag, T& to) {
    if (to != T() || !from.contains(key) || from.at(key).get_to(to) == T()) return;
    const std::string value = std::is_same_v<T, bool> ? "" : Spelled(Json(to));
    taken.push_back(value.empty() ? flag : absl::StrCat(flag, " ", value));
  };
  take(json, "outputs", "--output", options.outputs);
  take(json, "ignored_attributes", "--ignore-attribute", options.ignored_attributes);
  take(json, "fast_int8", "--fast-int8", options.fast_int8);
  if (!options.dtype && json.contains("dtype")) {
    options.dtype = DTypeNamed(json.at("dtype").get<std::string>());
    taken.push_back("--dtype " + ToString(options.dtype.value()));
  }
  if (!json.contains("boundary")) return taken;
  const Json& recorded = json.at("boundary");
  Boundary& boundary = options.boundary;
  take(recorded, "renames", "--rename", boundary.renames);
  take(recorded, "channels_last", "--layout NHWC", boundary.channels_last);
  take(recorded, "mean", "--mean", boundary.mean);
  take(recorded, "std", "--std", boundary.std);
  if (boundary.constants.empty()) {
    ReadConstants(recorded.at("constants"), options);
    for (const auto& [name, value] : boundary.constants) taken.push_back("--constant " + name);
  }
  return taken;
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

Strings AdoptRecordedOptions(const OnnxModel& file, Options& options) {
  if (!file.metadata.contains(kMetadataKey)) return {};
  Strings taken;
  try {
    taken = FillOpenOptions(Json::parse(file.metadata.at(kMetadataKey)), options);
  } catch (const std::exception&) {
    Reject("the ONNX metadata entry ", kMetadataKey, " is damaged; export the model again");
  }
  if (taken.empty()) return {};
  return {absl::StrCat("The file is compared with the model under the options that it records: ",
                       absl::StrJoin(taken, " "), ".")};
}

}  // namespace onnxferry
