#include "python/native/runtime.h"

#include <pybind11/pybind11.h>
#include <pybind11/stl/filesystem.h>

#include "api/internal/guard.h"
#include "python/native/arrays.h"

namespace onnxferry::python {
namespace {

namespace py = pybind11;

template <typename Work>
auto InPython(const Work& work) {
  const py::gil_scoped_acquire gil;
  try {
    return work();
  } catch (const py::error_already_set& error) {
    if (!error.matches(PyExc_KeyboardInterrupt)) Reject(std::string(py::str(error.value())));
    PyErr_SetInterrupt();
    throw Cancelled();
  }
}

RuntimeSession Load(std::string_view onnx, const std::filesystem::path& folder) {
  const std::shared_ptr<py::object> session = InPython([&] {
    const py::object load = py::module_::import("onnxferry._runtime").attr("load");
    return std::shared_ptr<py::object>(new py::object(load(py::bytes(onnx), folder)),
                                       [](py::object* held) { InPython([&] { delete held; }); });
  });
  return [session](const NamedTensors& inputs) {
    return InPython([&] {
      py::dict feeds;
      for (const auto& [name, tensor] : inputs) feeds[py::str(name)] = ToArray(tensor);
      Tensors outputs;
      for (py::handle array : (*session)(feeds)) outputs.push_back(ToTensor(array));
      return outputs;
    });
  };
}

}  // namespace

Runtime InstalledRuntime() {
  const py::object found = py::module_::import("importlib.util").attr("find_spec")("onnxruntime");
  return found.is_none() ? Runtime() : Load;
}

}  // namespace onnxferry::python
