#pragma once

#include <string>

#include "frontend/attr_reader.h"

namespace onnxferry::mxnet {

// What convolutions and pools have in common. After Read, each list has one entry for each axis of
// the kernel.
struct WindowAttrs {
  Ints kernel;
  Ints stride;
  Ints pad;
  bool channels_last = false;

  virtual void Read(AttrReader& read);

 protected:
  // Reads one number for each axis of the kernel, each `least` or more. That is also the default.
  void ReadPerAxis(AttrReader& read, const std::string& name, Ints& field, int64_t least) const;
  void ReadLayout(AttrReader& read);
};

}  // namespace onnxferry::mxnet
