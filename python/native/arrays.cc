#include "python/native/arrays.h"

#include <pybind11/numpy.h>

#include "core/error.h"
#include "python/native/callbacks.h"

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
    strings.push_back(py::isinstance<py::str>(item) ? Encoded(py::str(item))
                                                    : item.cast<std::string>());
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

py::array AsArray(py::handle array_like, py::handle dtype = py::none()) {
  try {
    return py::module_::import("numpy").attr("asarray")(array_like, dtype, "C");
  } catch (const py::error_already_set& raised) {
    if (!raised.matches(PyExc_ValueError)) throw;
    Reject("that is no array: ", Encoded(py::str(raised.value())));
  }
}

}  // namespace

std::string Encoded(const py::str& text) {
  return py::bytes(text.attr("encode")("utf-8", "surrogateescape"));
}

Tensor ToTensor(py::handle array_like) {
  py::array array = AsArray(array_like);
  Shape shape(array.shape(), array.shape() + array.ndim());
  if (std::string_view("OSUT").find(array.dtype().kind()) != std::string_view::npos) {
    return StringsToTensor(array, std::move(shape));
  }

  const std::string name = py::str(array.dtype().attr("name"));
  const std::optional<DType> dtype = DTypeNamed(name);
  if (!dtype) Refuse("arrays of ", name, " are not supported");
  array = AsArray(array, NumpyDType(*dtype));  // Copies only to reorder bytes.
  const void* data = array.data();
  // As in a file, any byte but 0 is true.
  return Tensor::View(*dtype == kBool ? kUint8 : *dtype, std::move(shape), data, Share(array))
      .As(*dtype);
}

NamedTensors ToTensors(const py::dict& arrays) {
  NamedTensors tensors;
  for (const auto& [name, array] : arrays)
    tensors.push_back({Encoded(py::str(name)), ToTensor(array)});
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
