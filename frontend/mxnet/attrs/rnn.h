#pragma once

#include <optional>

#include "core/error.h"
#include "frontend/attr_reader.h"
#include "frontend/mxnet/attrs/bounds.h"

namespace onnxferry::mxnet {

struct RnnAttrs {
  enum class Mode : uint8_t { kRelu, kTanh, kLstm, kGru };
  static constexpr int64_t kMostLayers = 1024;
  Mode mode = Mode::kLstm;
  int64_t state_size = 0;
  int64_t num_layers = 0;
  bool bidirectional = false;
  bool state_outputs = false;
  bool use_sequence_length = false;
  // For LSTM only.
  std::optional<int64_t> projection_size;
  std::optional<double> clip_min;
  std::optional<double> clip_max;
  bool clip_nan = false;

  virtual void Read(AttrReader& read) {
    using enum Mode;
    read.RequirePresent("mode");
    read("mode", mode, {{"rnn_relu", kRelu}, {"rnn_tanh", kTanh}, {"lstm", kLstm}, {"gru", kGru}});
    read.Required("state_size", state_size).Required("num_layers", num_layers);
    read("bidirectional", bidirectional)("state_outputs", state_outputs);
    read("use_sequence_length", use_sequence_length)("projection_size", projection_size);
    read("lstm_state_clip_min", clip_min)("lstm_state_clip_max", clip_max);
    read("lstm_state_clip_nan", clip_nan).Ignore({"p"});  // Dropout acts only in training.

    RequirePositive("state_size", state_size);
    RequirePositive("projection_size", projection_size.value_or(1));
    RequireWithin("num_layers", num_layers, 1, kMostLayers);
    Require(mode == kLstm || !(projection_size || clip_min),
            "only an LSTM can have a projection or clip its state");
    Require(clip_min.has_value() == clip_max.has_value() && clip_min <= clip_max,
            "lstm_state_clip_min and lstm_state_clip_max must both be given, and be in order");
  }
};

struct QuantizedRnnAttrs : RnnAttrs {
  void Read(AttrReader& read) override {
    RnnAttrs::Read(read.Ignore({"quantized"}));
    Require(mode == Mode::kLstm && !use_sequence_length && !projection_size && !clip_min,
            "only an LSTM without lengths, projection and clipping can be quantised");
  }
};

struct RnnParamConcatAttrs {
  int64_t dim = 1;
  void Read(AttrReader& read) { read("dim", dim).Ignore({"num_args"}); }
};

}  // namespace onnxferry::mxnet
