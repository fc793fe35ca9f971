#include "api/render/json.h"

#include <nlohmann/json.hpp>

namespace onnxferry::render {
namespace {

using Json = nlohmann::ordered_json;

template <typename T, typename Convert>
Json Each(const std::vector<T>& items, Convert convert) {
  Json array = Json::array();
  for (const T& item : items) array.push_back(convert(item));
  return array;
}

Json PathJson(const std::filesystem::path& path) {
  return path.empty() ? Json() : Json(path.string());
}

Json DimJson(const Dim& dim) {
  if (dim.known()) return dim.size;
  return dim.symbol.empty() ? Json() : Json(dim.symbol);
}

Json TypeJson(const TensorType& type) {
  return {{"dtype", ToString(type.dtype)}, {"shape", Each(type.dims, DimJson)}};
}

Json ValueJson(const OnnxValueInfo& value) {
  Json json = {{"name", value.name}, {"dtype", nullptr}, {"shape", nullptr}};
  if (value.has_shape) json.update(TypeJson(value.type));
  return json;
}

Json LayerJson(const Layer& layer) {
  return {{"id", layer.id},
          {"name", layer.name},
          {"op", layer.op},
          {"outputs", Each(layer.outputs, TypeJson)}};
}

Json BlockerJson(const Blocker& blocker) {
  return {{"node", blocker.node},
          {"unsupported", blocker.kind == Error::Kind::kUnsupported},
          {"context", blocker.context},
          {"reason", blocker.reason}};
}

Json ComparisonJson(const Comparison& comparison) {
  return {{"name", comparison.name},     {"op", comparison.op},
          {"error", comparison.error},   {"tolerance", comparison.tolerance},
          {"passed", comparison.passed}, {"detail", comparison.detail}};
}

Json CheckJson(const CheckResult& check) {
  return {{"passed", check.passed},
          {"samples", check.samples},
          {"unproven", check.unproven},
          {"near_ties", check.near_ties},
          {"first_fault", check.first_fault ? ComparisonJson(*check.first_fault) : Json()},
          {"outputs", Each(check.outputs, ComparisonJson)},
          {"regions", Each(check.regions, ComparisonJson)}};
}

Json DeviationJson(const Deviation& deviation) {
  return {{"output", deviation.output},
          {"largest_difference", deviation.largest_difference},
          {"largest_value", deviation.largest_value}};
}

const char* StatusName(const absl::Status& status) {
  if (status.ok()) return "ok";
  if (status.code() == kBadInput) return "bad_input";
  if (status.code() == kUnsupported) return "unsupported";
  return status.code() == kCheckFailed ? "check_failed" : "error";
}

Json RowJson(const CoverageRow& row) {
  return {{"op", row.op},
          {"family", row.family},
          {"supported", row.supported()},
          {"for_inference", row.for_inference},
          {"random", row.random},
          {"in_usual_exporter", row.in_usual_exporter},
          {"usual_exporter_result", row.usual_exporter_result},
          {"cases", row.cases},
          {"dtypes", row.dtypes},
          {"opsets", row.opsets},
          {"notes", row.notes}};
}

Json FrameworkJson(const FrameworkCoverage& coverage) {
  return {{"framework", coverage.framework},
          {"operators", coverage.totals.operators},
          {"supported", coverage.totals.supported},
          {"supported_random", coverage.totals.supported_random},
          {"in_usual_exporter", coverage.totals.in_usual_exporter},
          {"rows", Each(coverage.rows, RowJson)}};
}

// Names in a model need not be UTF-8. As ASCII, the text is safe on any terminal.
std::string Dump(const Json& json) {
  return json.dump(2, ' ', true, Json::error_handler_t::replace) + "\n";
}

}  // namespace

std::string ToJson(const Report& report) {
  return Dump({{"onnxferry", ONNXFERRY_VERSION},
               {"status", StatusName(report.status)},
               {"message", std::string(report.status.message())},
               {"model", report.model},
               {"file", PathJson(report.file)},
               {"external_data", PathJson(report.external_data)},
               {"file_bytes", report.file_bytes},
               {"opset", report.opset},
               {"inputs", Each(report.inputs, ValueJson)},
               {"outputs", Each(report.outputs, ValueJson)},
               {"weight_count", report.weight_count},
               {"notes", report.notes},
               {"blockers", Each(report.blockers, BlockerJson)},
               {"deviations", Each(report.deviations, DeviationJson)},
               {"check", report.check ? CheckJson(*report.check) : Json()},
               {"layers", Each(report.layers, LayerJson)}});
}

std::string ToJson(const CoverageReport& coverage) { return Dump(Each(coverage, FrameworkJson)); }

}  // namespace onnxferry::render
