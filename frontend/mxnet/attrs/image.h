#pragma once

#include <vector>

#include "frontend/attr_reader.h"
#include "frontend/mxnet/attrs/bounds.h"

namespace onnxferry::mxnet {

struct InterpolationAttrs {
  enum class Filter : uint8_t { kNearest, kLinear, kCubic, kArea, kLanczos };
  Filter filter = Filter::kLinear;
  void Read(AttrReader& read) {
    using enum Filter;
    read("interp", filter,
         {{"0", kNearest}, {"1", kLinear}, {"2", kCubic}, {"3", kArea}, {"4", kLanczos}});
  }
};

struct ImageResizeAttrs {
  Ints size;                // The width and the height, or one number for both.
  bool keep_ratio = false;  // Whether one number is for the shorter side alone.
  void Read(AttrReader& read) {
    read.Required("size", size)("keep_ratio", keep_ratio);
    Require(size.size() == 1 || size.size() == 2, "size must have 1 or 2 entries");
  }
};

struct CvResizeAttrs {
  int64_t w = 0;
  int64_t h = 0;
  void Read(AttrReader& read) { read.Required("w", w).Required("h", h); }
};

struct ImageNormalizeAttrs {
  std::vector<float> mean;
  std::vector<float> deviation;
  void Read(AttrReader& read) { read.Required("mean", mean).Required("std", deviation); }
};

struct ImageCropAttrs {
  int64_t x = 0;
  int64_t y = 0;
  int64_t width = 0;
  int64_t height = 0;
  void Read(AttrReader& read) {
    read.Required("x", x).Required("y", y).Required("width", width).Required("height", height);
    Require(width > 0 && height > 0, "the width and the height must be positive");
  }
};

struct LightingAttrs {
  // The principal components of ImageNet's colours, each times its eigenvalue. A row is a channel.
  static constexpr float kComponents[3][3] = {{55.46 * -0.5675, 4.794 * 0.7192, 1.148 * 0.4009},
                                              {55.46 * -0.5808, 4.794 * -0.0045, 1.148 * -0.8140},
                                              {55.46 * -0.5836, 4.794 * -0.6948, 1.148 * 0.4203}};
  std::vector<float> alpha;
  void Read(AttrReader& read) {
    read.Required("alpha", alpha);
    Require(alpha.size() == 3, "alpha must have 3 entries");
  }
};

struct BorderAttrs {
  // kSymmetric repeats the edge, and kReflect does not.
  enum class Type : uint8_t { kConstant, kEdge, kSymmetric, kWrap, kReflect };
  Type type = Type::kConstant;
  int64_t top = 0;
  int64_t bottom = 0;
  int64_t left = 0;
  int64_t right = 0;
  double value = 0;            // For the first three channels.
  std::vector<double> values;  // For each of up to four channels, instead.
  void Read(AttrReader& read) {
    using enum Type;
    read("type", type,
         {{"0", kConstant}, {"1", kEdge}, {"2", kSymmetric}, {"3", kWrap}, {"4", kReflect}});
    read.Required("top", top).Required("bot", bottom);
    read.Required("left", left).Required("right", right)("value", value)("values", values);
    for (int64_t margin : {top, bottom, left, right})
      RequireWithin("a margin", margin, 0, kMaxElements);
  }
};

}  // namespace onnxferry::mxnet
