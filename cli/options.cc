#include "cli/options.h"

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "frontend/attr_reader.h"
#include "frontend/files/arrays.h"
#include "frontend/files/in_context.h"

namespace onnxferry::cli {
namespace {

std::map<std::string, std::vector<double>> Statistics(const Strings& given, const char* option) {
  std::map<std::string, std::vector<double>> statistics;
  for (const std::string& text : given) {
    const Assignment numbers = SplitAssignment(text);
    InContext(absl::StrCat(option, " ", text),
              [&] { ParseAttribute("(" + numbers.value + ")", statistics[numbers.name]); });
  }
  return statistics;
}

Tensor ConstantFrom(const std::string& text) {
  if (double number = 0; absl::SimpleAtod(text, &number)) return Tensor::Scalar(number);
  const NamedTensors arrays = ReadArrays(text);
  Require(arrays.size() == 1, text, " must hold one array, but holds ", arrays.size());
  return arrays.front().tensor;
}

Boundary BoundaryOf(const Arguments& arguments) {
  Boundary boundary{.mean = Statistics(arguments.means, "--mean"),
                    .std = Statistics(arguments.stds, "--std")};
  for (const std::string& text : arguments.renames) {
    const auto [from, to] = SplitAssignment(text);
    Require(!from.empty(), "--rename ", text, ": write it as OLD=NEW");
    boundary.renames[from] = to;
  }
  for (const std::string& text : arguments.layouts) {
    const auto [name, typed] = SplitAssignment(text);
    const std::string layout = absl::AsciiStrToUpper(typed);
    Require(layout == "NHWC" || layout == "NCHW", "--layout ", text, ": use NHWC or NCHW");
    if (layout == "NHWC") boundary.channels_last.insert(name);
  }
  for (const std::string& text : arguments.constants) {
    const auto [name, value] = SplitAssignment(text);
    Require(!name.empty(), "--constant ", text, ": write it as NAME=0 or NAME=FILE.npy");
    boundary.constants[name] = ConstantFrom(value);
  }
  return boundary;
}

}  // namespace

Assignment SplitAssignment(const std::string& text) {
  const size_t equals = text.find('=');
  if (equals == std::string::npos) return {.value = text};
  return {text.substr(0, equals), text.substr(equals + 1)};
}

Format FormatNamed(const std::string& name) {
  if (name == "html") return Format::kHtml;
  return name == "json" ? Format::kJson : name == "md" ? Format::kMarkdown : Format::kText;
}

std::vector<std::filesystem::path> NamedFiles(const Arguments& arguments) {
  std::vector<std::filesystem::path> files = {arguments.model, arguments.params,
                                              arguments.onnx_file, arguments.expect};
  files.insert(files.end(), arguments.samples.begin(), arguments.samples.end());
  files.insert(files.end(), arguments.operator_files.begin(), arguments.operator_files.end());
  for (const std::string& constant : arguments.constants) {
    files.emplace_back(SplitAssignment(constant).value);
  }
  return files;
}

bool NamesPickle(const std::filesystem::path& model) {
  const std::string suffix = absl::AsciiStrToLower(model.extension().string());
  return suffix == ".joblib" || suffix == ".pkl" || suffix == ".pickle";
}

Job JobOf(const Arguments& arguments, const Host& host) {
  Options options{.ignored_attributes = arguments.ignored_attributes,
                  .fast_int8 = arguments.fast_int8,
                  .opset = arguments.opset,
                  .use_ml_domain = !arguments.no_ml_domain,
                  .external_data = arguments.external_data,
                  .boundary = BoundaryOf(arguments),
                  .protected_files = NamedFiles(arguments),
                  .check = !arguments.no_check,
                  .runtime = host.runtime,
                  .check_in_runtime = arguments.runtime,
                  .seed = arguments.seed};
  if (!arguments.params.empty()) options.params = arguments.params;
  for (const std::string& input : arguments.inputs) options.inputs.push_back(ParseInputSpec(input));
  if (!arguments.expect.empty()) options.expected = ReadArrays(arguments.expect);
  options.threads = arguments.threads;
  for (const std::string& file : arguments.operator_files) {
    Require(host.load_operators != nullptr, file,
            ": only Python can run it. Install the onnxferry package, and give the same arguments "
            "to `python -m onnxferry`");
    host.load_operators(file, options);
  }
  if (NamesPickle(arguments.model)) {
    Require(host.read_pickle != nullptr, arguments.model,
            ": only Python can load a pickle. Install the onnxferry package beside the libraries "
            "that made it, and give the same arguments to `python -m onnxferry`");
    SourceModel model = host.read_pickle(arguments, options);
    return {std::move(model), std::move(options)};
  }
  options.outputs = arguments.outputs;
  if (!arguments.dtype.empty()) options.dtype = DTypeNamed(arguments.dtype);
  for (const std::string& file : arguments.samples) AddSampleFile(file, options);
  return {arguments.model, std::move(options)};
}

}  // namespace onnxferry::cli
