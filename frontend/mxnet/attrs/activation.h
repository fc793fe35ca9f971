#pragma once

#include <cstdint>

#include "core/error.h"
#include "frontend/attr_reader.h"

namespace onnxferry::mxnet {

struct ActivationAttrs {
  enum class Type : std::uint8_t {
    kRelu,
    kSigmoid,
    kTanh,
    kSoftRelu,
    kSoftSign,
    kLogSigmoid,
    kMish
  };

  Type act_type = Type::kRelu;

  void Read(AttrReader& read) {
    read.RequirePresent("act_type");
    read("act_type", act_type,
         {{"relu", Type::kRelu},
          {"sigmoid", Type::kSigmoid},
          {"tanh", Type::kTanh},
          {"softrelu", Type::kSoftRelu},
          {"softsign", Type::kSoftSign},
          {"log_sigmoid", Type::kLogSigmoid},
          {"mish", Type::kMish}});
  }
};

struct LeakyReluAttrs {
  enum class Type : std::uint8_t { kLeaky, kPRelu, kRRelu, kElu, kSelu, kGelu, kGeluByTanh };

  Type act_type = Type::kLeaky;
  float slope = 0.25F;
  float lower_bound = 0.125F;  // Of the slopes that rrelu draws in training.
  float upper_bound = 0.334F;

  void Read(AttrReader& read) {
    read("act_type", act_type,
         {{"leaky", Type::kLeaky},
          {"prelu", Type::kPRelu},
          {"rrelu", Type::kRRelu},
          {"elu", Type::kElu},
          {"selu", Type::kSelu},
          {"gelu", Type::kGelu},
          {"gelu_erf", Type::kGelu},
          {"gelu_tanh", Type::kGeluByTanh}});
    read("slope", slope)("lower_bound", lower_bound)("upper_bound", upper_bound);
  }
};

struct DropoutAttrs {
  float p = 0.5F;
  bool always = false;  // Whether it drops in inference too.
  Ints axes;            // Those along which one draw is shared.

  void Read(AttrReader& read) {
    read("p", p)("axes", axes)("mode", always, {{"training", false}, {"always", true}});
    Require(p >= 0 && p <= 1, "p must be from 0 to 1, but is ", p);
  }
};

}  // namespace onnxferry::mxnet
