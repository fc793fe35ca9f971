// onnxferry._native: the entry points on plain Python values. The package gives them their types.

#include <chrono>

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include "api/onnxferry.h"
#include "api/render/printable.h"
#include "cli/arguments.h"
#include "cli/main.h"
#include "python/native/arrays.h"
#include "python/native/callbacks.h"
#include "python/native/live_model.h"
#include "python/native/options.h"
#include "python/native/runtime.h"
#include "python/native/translation.h"

namespace onnxferry::python {
namespace {

namespace py = pybind11;
using std::filesystem::path;

// Names in a model need not be UTF-8.
py::str Decoded(const std::string& text) {
  return py::bytes(text).attr("decode")("utf-8", "replace");
}

void SetError(absl::StatusCode code, const std::string& message, const py::object& report) {
  const char* name = code == kBadInput      ? "BadInputError"
                     : code == kUnsupported ? "UnsupportedError"
                     : code == kCheckFailed ? "CheckFailedError"
                                            : "Error";
  const py::object type = py::module_::import("onnxferry._errors").attr(name);
  py::set_error(type, type(Decoded(message), report));
}

void RaiseIfFailed(const absl::Status& status, const py::object& report = py::none()) {
  if (status.ok()) return;
  SetError(status.code(), std::string(status.message()), report);
  throw py::error_already_set();
}

template <typename T>
T ValueOrRaise(absl::StatusOr<T> result) {
  RaiseIfFailed(result.status());
  return std::move(*result);
}

// A report in each format, rendered when it is asked for.
struct Renderings {
  static constexpr std::pair<const char*, Format> kFormats[] = {{"text", Format::kText},
                                                                {"markdown", Format::kMarkdown},
                                                                {"json", Format::kJson},
                                                                {"html", Format::kHtml}};

  py::str Get(const std::string& name) const {
    for (const auto& [key, format] : kFormats) {
      if (name == key) return render(format);
    }
    throw py::key_error(name);
  }

  // It is pickled as a dict of them all.
  py::tuple Reduce() const {
    py::dict all;
    for (const auto& [key, format] : kFormats) all[key] = render(format);
    return py::make_tuple(py::type::of(all), py::make_tuple(all));
  }

  std::function<std::string(Format)> render;
};

template <typename T>
Renderings RenderingsOf(const T& subject) {
  return {[subject](Format format) { return Render(subject, format); }};
}

py::object ToPython(const Report& report) {
  const auto if_any = [](const path& file) { return file.empty() ? py::none() : py::cast(file); };
  return py::module_::import("onnxferry._report")
      .attr("Report")
      .attr("_parse")(RenderingsOf(report), if_any(report.file), if_any(report.external_data));
}

py::object ToPython(const CoverageReport& coverage) {
  return py::module_::import("onnxferry._coverage")
      .attr("Coverage")
      .attr("_parse")(RenderingsOf(coverage));
}

py::object ReportOrRaise(const Report& report) {
  py::object converted = ToPython(report);
  RaiseIfFailed(report.status, converted);
  return converted;
}

// Runs `work(options)` without the GIL. A signal's exception, such as that of Ctrl-C, cancels it.
template <typename Work>
auto Interruptibly(Options options, const Work& work) {
  using Clock = std::chrono::steady_clock;
  // Taking the GIL from a busy thread takes 5 ms, which is longer than most nodes do.
  static constexpr std::chrono::milliseconds kBetweenLooks(100);
  options.progress = [next = Clock::now() + kBetweenLooks](double share) mutable {
    if (share < 1 && Clock::now() < next) return true;
    const py::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) interruption.emplace();
    next = Clock::now() + kBetweenLooks;
    return !interruption;
  };
  return OutsidePython([&] { return work(options); });
}

SavedModel MakeSavedModel(std::string graph, std::optional<std::string> weights) {
  SavedModel saved{Bytes::Own(std::move(graph))};
  if (weights) saved.weights = Bytes::Own(*std::move(weights));
  return saved;
}

py::tuple ConvertModel(const Model& model, const Options& options) {
  const Converted converted =
      Interruptibly(options, [&](const Options& with) { return TryConvert(model, with); });
  return py::make_tuple(ReportOrRaise(converted.report), py::bytes(converted.onnx));
}

py::object ExportModel(const Model& model, const std::optional<path>& out, const Options& options) {
  return ReportOrRaise(Interruptibly(
      options, [&](const Options& with) { return TryExport(model, out.value_or(path()), with); }));
}

py::object CheckFile(const Model& model, const path& file, const Options& options) {
  return ReportOrRaise(
      Interruptibly(options, [&](const Options& with) { return TryCheck(model, file, with); }));
}

py::object InspectModel(const Model& model, const Options& options) {
  return ToPython(ValueOrRaise(
      Interruptibly(options, [&](const Options& with) { return Inspect(model, with); })));
}

py::dict RunModel(const Model& model, const Options& options) {
  const NamedTensors inputs = options.samples.empty() ? NamedTensors() : options.samples.front();
  const NamedTensors outputs = ValueOrRaise(
      Interruptibly(options, [&](const Options& with) { return Run(model, inputs, with); }));
  py::dict result;
  for (const NamedTensor& output : outputs) result[Decoded(output.name)] = ToArray(output.tensor);
  return result;
}

py::tuple CheckOperator(const std::string& op, const py::list& arrays, const py::dict& attrs,
                        const Options& options) {
  Tensors inputs;
  for (py::handle array : arrays) inputs.push_back(ToTensor(array));
  const Attributes attributes = ToAttributes(attrs);
  const CheckedOp checked = Interruptibly(
      options, [&](const Options& with) { return TryCheckOp(op, inputs, attributes, with); });
  const py::object report = ReportOrRaise(checked.report);
  py::list outputs;
  for (const Tensor& output : checked.outputs) outputs.append(ToArray(output));
  return py::make_tuple(report, py::bytes(checked.onnx), outputs);
}

// `script` is the one in onnxferry/__main__.py.
int RunCommand(const Strings& args, const py::object& script) {
  cli::Host host{.runtime = InstalledRuntime()};
  host.load_operators = [&](const path& file, Options& options) {
    InPython([&] { script.attr("load_operators")(file, &options); });
  };
  host.read_pickle = [&](const cli::Arguments& arguments, Options& options) {
    const std::vector<path> samples(arguments.samples.begin(), arguments.samples.end());
    const auto file = arguments.onnx_file.empty() ? std::optional<path>() : arguments.onnx_file;
    const bool checked = options.check && arguments.command != cli::Command::kInspect;
    return InPython([&] {
      const py::object live = script.attr("read_pickle")(
          path(arguments.model), samples, arguments.outputs, arguments.dtype, checked, options.seed,
          options.boundary.renames, file);
      return UseLiveModel(options, live);
    });
  };
  return OutsidePython([&] { return cli::Main(args, host); });
}

void TranslateError(std::exception_ptr thrown) {  // NOLINT(performance-unnecessary-value-param)
  try {
    if (thrown) std::rethrow_exception(thrown);
  } catch (const Error& error) {
    SetError(error.kind() == Error::Kind::kBadInput ? kBadInput : kUnsupported,
             render::Printable(error.what()), py::none());
  }
}

}  // namespace

PYBIND11_MODULE(_native, module) {
  py::register_local_exception_translator(TranslateError);
  BindLiveModel(module);
  py::class_<Renderings>(module, "Renderings")
      .def("__getitem__", &Renderings::Get)
      .def("__reduce__", &Renderings::Reduce);
  BindTranslation(module);
  py::class_<SavedModel>(module, "SavedModel").def(py::init(&MakeSavedModel));
  BindOptions(module);

  module.attr("__version__") = Version();
  module.def("export", ExportModel);
  module.def("convert", ConvertModel);
  module.def("check", CheckFile);
  module.def("inspect", InspectModel);
  module.def("run", RunModel);
  module.def("check_op", CheckOperator);
  module.def("coverage", [] { return ToPython(ValueOrRaise(Coverage())); });
  module.def("main", RunCommand);
  module.def("names_pickle", cli::NamesPickle);
}

}  // namespace onnxferry::python
