#include "frontend/mxnet/attrs/window.h"

#include <limits>

#include "core/error.h"

namespace onnxferry::mxnet {

void WindowAttrs::Read(AttrReader& read) {
  read.Required("kernel", kernel);
  Require(!kernel.empty() && kernel.size() <= 3, "kernel must have 1, 2 or 3 sizes, but is ",
          ToString(kernel));
  ReadPerAxis(read, "kernel", kernel, 1);
  ReadPerAxis(read, "stride", stride, 1);
  ReadPerAxis(read, "pad", pad, 0);
  ReadLayout(read);
}

void WindowAttrs::ReadPerAxis(AttrReader& read, const std::string& name, Ints& field,
                              int64_t least) const {
  constexpr int64_t kMost = std::numeric_limits<int32_t>::max();
  read(name, field);
  if (field.empty()) field.assign(kernel.size(), least);
  Require(field.size() >= kernel.size(), name, " is ", ToString(field),
          ", but needs a number for each axis of the kernel ", ToString(kernel));
  field.resize(kernel.size());
  for (int64_t number : field) {
    Require(number >= least && number <= kMost, name, " is ", ToString(field),
            ", but its numbers must be from ", least, " to ", kMost);
  }
}

void WindowAttrs::ReadLayout(AttrReader& read) {
  read("layout", channels_last,
       {{"None", false},
        {"NCW", false},
        {"NCHW", false},
        {"NCDHW", false},
        {"NWC", true},
        {"NHWC", true},
        {"NDHWC", true}});
}

}  // namespace onnxferry::mxnet
