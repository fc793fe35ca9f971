#pragma once

// Calling Python from code that runs without the GIL.

#include <memory>
#include <string>

#include <pybind11/pybind11.h>

#include "api/internal/guard.h"

namespace onnxferry::python {

// Runs `work` with the GIL. What Python raises becomes an Error, but Ctrl-C cancels, and is raised
// again once the library has returned.
template <typename Work>
auto InPython(const Work& work) {
  const pybind11::gil_scoped_acquire gil;
  try {
    return work();
  } catch (const pybind11::error_already_set& raised) {
    if (raised.matches(PyExc_KeyboardInterrupt)) {
      PyErr_SetInterrupt();
      throw Cancelled();
    }
    const std::string reason = pybind11::str(raised.value());
    const auto errors = pybind11::module_::import("onnxferry._errors");
    if (raised.matches(errors.attr("UnsupportedError"))) Refuse(reason);
    Reject(reason);
  }
}

// An object that may be copied and dropped without the GIL.
using Shared = std::shared_ptr<const pybind11::object>;

inline Shared Share(const pybind11::object& object) {
  return {new pybind11::object(object), [](const pybind11::object* held) {
            const pybind11::gil_scoped_acquire gil;
            delete held;
          }};
}

}  // namespace onnxferry::python
