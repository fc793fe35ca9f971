#pragma once

// Calling Python from code that runs without the GIL.

#include <algorithm>
#include <memory>
#include <new>
#include <optional>
#include <string>
#include <utility>

#include <pybind11/pybind11.h>

#include "api/internal/guard.h"
#include "python/native/arrays.h"

namespace onnxferry::python {

// The exception that has cancelled this thread's call of the library.
inline thread_local std::optional<pybind11::error_already_set> interruption;

// Runs `work`, a call of the library, without the GIL. Raises what has cancelled it.
template <typename Work>
auto OutsidePython(const Work& work) {
  auto result = [&] {
    const pybind11::gil_scoped_release released;
    return work();
  }();
  if (const auto raised = std::exchange(interruption, std::nullopt)) {
    throw pybind11::error_already_set(*raised);
  }
  return result;
}

// Runs `work` with the GIL. An Exception becomes an Error. What is not meant to be caught, such as
// KeyboardInterrupt and SystemExit, cancels the call.
template <typename Work>
auto InPython(const Work& work) {
  const pybind11::gil_scoped_acquire gil;
  try {
    return work();
  } catch (const pybind11::error_already_set& raised) {
    if (!raised.matches(PyExc_Exception)) {
      interruption = raised;
      throw Cancelled();
    }
    if (raised.matches(PyExc_MemoryError)) throw std::bad_alloc();
    std::string reason = Encoded(pybind11::str(raised.value()));
    std::ranges::replace(reason, '\n', ' ');  // A reason is one line.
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
