#include "python/native/runtime.h"

#include <pybind11/pybind11.h>
#include <pybind11/stl/filesystem.h>

#include "python/native/arrays.h"
#include "python/native/callbacks.h"

namespace onnxferry::python {
namespace {

namespace py = pybind11;

RuntimeSession Load(const StoredOnnx& model, int threads) {
  const Shared session = InPython([&] {
    py::dict unsaved;
    for (const auto& [name, bytes] : model.unsaved) {
      unsaved[py::bytes(name)] = py::memoryview::from_memory(bytes);
    }
    const py::object load = py::module_::import("onnxferry._runtime").attr("load");
    return Share(load(py::bytes(model.bytes), model.folder, unsaved, threads));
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
