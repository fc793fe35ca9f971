#include "python/native/arrays.h"

#include <pybind11/numpy.h>

#include "core/error.h"

namespace onnxferry::python {
namespace {

namespace py = pybind11;

Tensor StringsToTensor(const py::array& array, Shape shape) {
  std::vector<std::string> strings;
  for (py::handle item : array.attr("ravel")().attr("tolist")()) {
    if (!py::isinstance<py::str>(item) && !py::isinstance<py::bytes>(item)) {
      Reject("an array of objects must hold only strings, but one is ",
             std::string(py::repr(item)));
    }
    strings.push_back(item.cast<std::string>());
  }
  return Tensor::Of(std::move(shape), strings);
}

py::object StringsToArray(const Tensor& tensor) {
  py::list strings;
  for (const std::string& text : tensor.values<std::string>()) {
    strings.append(py::bytes(text).attr("decode")("utf-8", "surrogateescape"));
  }
  py::array array = py::module_::import("numpy").attr("array")(strings, "object");
  return array.reshape(tensor.shape());
}

py::dtype NumpyDType(DType dtype) {
  if (dtype != kBFloat16) return py::dtype(ToString(dtype));
  return py::dtype::from_args(py::module_::import("ml_dtypes").attr("bfloat16"));
}

}  // namespace

Tensor ToTensor(py::handle array_like) {
  const py::object asarray = py::module_::import("numpy").attr("asarray");
  py::array array = asarray(array_like);
  Shape shape(array.shape(), array.shape() + array.ndim());
  if (std::string_view("OSUT").find(array.dtype().kind()) != std::string_view::npos) {
    return StringsToTensor(array, std::move(shape));
  }

  const std::string name = py::str(array.dtype().attr("name"));
  const std::optional<DType> dtype = DTypeNamed(name);
  if (!dtype) Refuse("arrays of ", name, " are not supported");
  array = asarray(array, NumpyDType(*dtype), "C");  // Copies only to reorder elements or bytes.
  const void* data = array.data();
  const std::shared_ptr<PyObject> owner(array.release().ptr(), [](PyObject* object) {
    const py::gil_scoped_acquire gil;
    Py_DECREF(object);
  });
  return Tensor::View(*dtype, std::move(shape), data, owner);
}

NamedTensors ToTensors(const py::dict& arrays) {
  NamedTensors tensors;
  for (const auto& [name, array] : arrays) tensors.push_back({py::str(name), ToTensor(array)});
  return tensors;
}

py::object ToArray(const Tensor& tensor) {
  if (tensor.dtype() == kString) return StringsToArray(tensor);
  // Elements that others see too, such as a mapped weight or the caller's input, must not be
  // written to through the array.
  auto* held = new Tensor(tensor.Clone());
  const py::capsule owner(held, [](void* pointer) { delete static_cast<Tensor*>(pointer); });
  return py::array(NumpyDType(tensor.dtype()), tensor.shape(), held->bytes().data(), owner);
}

DType ToDType(const std::string& name) {
  const std::optional<DType> dtype = DTypeNamed(name);
  if (!dtype) Reject("\"", name, "\" is not a type; use one such as float32");
  return *dtype;
}

}  // namespace onnxferry::python
