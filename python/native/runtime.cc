#include "python/native/runtime.h"

#include <pybind11/pybind11.h>
#include <pybind11/stl/filesystem.h>

#include "python/native/arrays.h"
#include "python/native/callbacks.h"

namespace onnxferry::python {
namespace {

namespace py = pybind11;

RuntimeSession Load(std::string_view onnx, const std::filesystem::path& folder) {
  const Shared session = InPython([&] {
    return Share(py::module_::import("onnxferry._runtime").attr("load")(py::bytes(onnx), folder));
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
