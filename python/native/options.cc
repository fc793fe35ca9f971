#include "python/native/options.h"

#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include "api/options.h"
#include "frontend/files/arrays.h"
#include "python/native/arrays.h"
#include "python/native/runtime.h"

namespace onnxferry::python {
namespace {

namespace py = pybind11;
using std::filesystem::path;
using ArraysOrFile = std::variant<py::dict, path>;

// Gives each keyword to a field, which keeps its default if there is no such keyword.
class Keywords {
 public:
  explicit Keywords(const py::dict& given) : given_(given) {}

  template <typename T>
  const Keywords& operator()(const char* name, T& field) const {
    try {
      if (given_.contains(name)) field = given_[name].cast<T>();
      return *this;
    } catch (const py::cast_error&) {
      Reject(name, "= cannot be ", Encoded(py::repr(given_[name])));
    }
  }

  template <typename T>
  T Get(const char* name) const {
    T value;
    (*this)(name, value);
    return value;
  }

 private:
  const py::dict& given_;
};

Boundary BoundaryOf(const Keywords& read) {
  Boundary boundary;
  read("rename", boundary.renames)("layout", boundary.channels_last);
  read("mean", boundary.mean)("std", boundary.std);
  for (const auto& [name, value] : ToTensors(read.Get<py::dict>("constants"))) {
    boundary.constants[name] = value;
  }
  return boundary;
}

void ReadProof(const Keywords& read, Options& options) {
  if (const auto sample = read.Get<std::optional<ArraysOrFile>>("sample")) {
    if (const path* file = std::get_if<path>(&*sample)) {
      AddSampleFile(*file, options);
    } else {
      options.samples.push_back(ToTensors(std::get<py::dict>(*sample)));
    }
  }
  const auto expected = read.Get<ArraysOrFile>("expect");
  const path* saved = std::get_if<path>(&expected);
  options.expected = saved ? ReadArrays(*saved) : ToTensors(std::get<py::dict>(expected));
}

Options MakeOptions(const py::dict& given) {
  const Keywords read(given);
  Options options{.boundary = BoundaryOf(read), .runtime = InstalledRuntime()};
  read("params", options.params)("outputs", options.outputs);
  read("ignore_attributes", options.ignored_attributes)("fast_int8", options.fast_int8);
  read("opset", options.opset)("use_ml_domain", options.use_ml_domain);
  read("external_data", options.external_data);
  read("check", options.check)("runtime", options.check_in_runtime);
  read("seed", options.seed)("threads", options.threads);
  for (const std::string& input : read.Get<Strings>("inputs")) {
    options.inputs.push_back(ParseInputSpec(input));
  }
  if (given.contains("dtype")) options.dtype = ToDType(read.Get<std::string>("dtype"));
  ReadProof(read, options);
  return options;
}

}  // namespace

void BindOptions(py::module_& module) {
  py::class_<Options>(module, "Options")
      .def(py::init(&MakeOptions))
      .def_readwrite("protected_files", &Options::protected_files);
}

}  // namespace onnxferry::python
