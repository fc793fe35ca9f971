#pragma once

#include <cstdint>
#include <optional>

#include "core/error.h"
#include "frontend/attr_reader.h"
#include "frontend/mxnet/attrs/bounds.h"

namespace onnxferry::mxnet {

struct UpSamplingAttrs {
  static constexpr int64_t kMaxScale = 1 << 16;

  int64_t scale = 1;
  int64_t num_filter = 0;  // The channels of a bilinear one.
  bool bilinear = false;
  bool sums_inputs = false;  // Otherwise it joins their channels.

  void Read(AttrReader& read) {
    read.Required("scale", scale)("num_filter", num_filter).Ignore({"num_args"});
    read.RequirePresent("sample_type");
    read("sample_type", bilinear, {{"nearest", false}, {"bilinear", true}});
    read("multi_input_mode", sums_inputs, {{"concat", false}, {"sum", true}});
    RequireWithin("scale", scale, 1, kMaxScale);
    if (bilinear) RequirePositive("num_filter", num_filter);
  }
};

struct BilinearResizeAttrs {
  enum class Mode : std::uint8_t { kSize, kOddScale, kLike, kEvenDown, kEvenUp, kOddDown, kOddUp };

  Mode mode = Mode::kSize;
  int64_t height = 1;
  int64_t width = 1;
  std::optional<float> scale_height;  // If present, the scales override `height` and `width`.
  std::optional<float> scale_width;
  bool align_corners = true;

  void Read(AttrReader& read) {
    read("mode", mode,
         {{"size", Mode::kSize},
          {"odd_scale", Mode::kOddScale},
          {"like", Mode::kLike},
          {"to_even_down", Mode::kEvenDown},
          {"to_even_up", Mode::kEvenUp},
          {"to_odd_down", Mode::kOddDown},
          {"to_odd_up", Mode::kOddUp}});
    read("height", height)("width", width)("align_corners", align_corners);
    read("scale_height", scale_height)("scale_width", scale_width);
    if (mode == Mode::kOddScale || (mode == Mode::kSize && scale_height)) {
      Require(scale_height > 0 && scale_width > 0,
              "scale_height and scale_width must both be positive");
    }
  }

  void RequireInputs(bool has_second) const {
    Require(has_second == (mode == Mode::kLike),
            "mode=like takes a second input, and no other mode does");
  }
};

struct CropAttrs {
  Ints offset = {0, 0};
  Ints h_w = {0, 0};  // Unless a second input gives the size.
  bool center_crop = false;

  void Read(AttrReader& read) {
    read("offset", offset)("h_w", h_w)("center_crop", center_crop).Ignore({"num_args"});
    Require(offset.size() == 2 && h_w.size() == 2, "offset and h_w must have two numbers each");
  }
};

}  // namespace onnxferry::mxnet
