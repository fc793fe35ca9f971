#pragma once

// A quantised tensor travels as three: its integers, and the least and greatest real number.

#include <optional>

#include "core/error.h"
#include "frontend/attr_reader.h"

namespace onnxferry::mxnet {

// The range of real numbers that calibration saw in an operator's result.
struct CalibrationAttrs {
  std::optional<float> min_calib_range;
  std::optional<float> max_calib_range;

  bool calibrated() const { return min_calib_range && max_calib_range; }

  virtual void Read(AttrReader& read) {
    read("min_calib_range", min_calib_range)("max_calib_range", max_calib_range);
  }
};

// Of quantize_v2 and requantize.
struct QuantizeAttrs : CalibrationAttrs {
  DType out_type = kInt8;

  void Read(AttrReader& read) override {
    CalibrationAttrs::Read(read);
    const DType automatic = calibrated() && *min_calib_range >= 0 ? kUint8 : kInt8;
    read("out_type", out_type, {{"auto", automatic}, {"int8", kInt8}, {"uint8", kUint8}});
  }
};

struct QuantizeInRangeAttrs {
  DType out_type = kUint8;

  void Read(AttrReader& read) { read("out_type", out_type, {{"int8", kInt8}, {"uint8", kUint8}}); }
};

struct DequantizeAttrs {
  DType out_type = kFloat32;

  void Read(AttrReader& read) { read("out_type", out_type, {{"float32", kFloat32}}); }
};

// Of an operator that multiplies integers. It gives the products as they are, or in 8 bits if it is
// calibrated, or as floats.
struct ProductAttrs : CalibrationAttrs {
  bool enable_float_output = false;

  DType OutputType(DType narrow = kInt8) const {
    if (enable_float_output) return kFloat32;
    return calibrated() ? narrow : kInt32;
  }

  void Read(AttrReader& read) override {
    CalibrationAttrs::Read(read);
    read("enable_float_output", enable_float_output);
    if (enable_float_output && calibrated()) {
      Refuse("enable_float_output contradicts the calibrated range; remove one of them");
    }
  }
};

struct IntgemmWeightAttrs {
  bool already_quantized = false;

  void Read(AttrReader& read) { read("already_quantized", already_quantized); }
};

struct IntgemmOutputAttrs {
  DType out_type = kFloat32;

  void Read(AttrReader& read) {
    read("out_type", out_type, {{"float32", kFloat32}, {"int32", kInt32}});
  }
};

}  // namespace onnxferry::mxnet
