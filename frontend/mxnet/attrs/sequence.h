#pragma once

#include "frontend/attr_reader.h"

namespace onnxferry::mxnet {

struct SequenceAttrs {
  int64_t axis = 0;  // Of time. The batch is the other of the first two.
  bool use_sequence_length = false;
  void Read(AttrReader& read) {
    read("axis", axis, {{"0", 0}, {"1", 1}})("use_sequence_length", use_sequence_length);
  }
};

struct SequenceMaskAttrs {
  float value = 0;
  void Read(AttrReader& read) { read("value", value); }
};

}  // namespace onnxferry::mxnet
