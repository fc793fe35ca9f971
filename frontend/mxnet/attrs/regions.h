#pragma once

#include "core/error.h"
#include "frontend/attr_reader.h"
#include "frontend/mxnet/attrs/bounds.h"

namespace onnxferry::mxnet {

// Every operator that pools regions of interest divides each into a grid of bins.
struct RegionAttrs {
  static constexpr int64_t kMostSamples = 64;  // That an attribute may ask for, along a bin's side.

  Ints pooled_size;  // Rows and columns of bins.
  float spatial_scale = 1;

  virtual void Read(AttrReader& read) {
    read.Required("pooled_size", pooled_size);
    Require(pooled_size.size() == 2, "pooled_size must be (height, width), but is ",
            ToString(pooled_size));
    ReadScale(read);
  }

 protected:
  void ReadScale(AttrReader& read) {
    read.Required("spatial_scale", spatial_scale);
    Require(spatial_scale >= 0 && spatial_scale <= 1, "spatial_scale must be from 0 to 1, but is ",
            spatial_scale);
    Require(NumElements(pooled_size) > 0, "pooled_size must be positive, but is ",
            ToString(pooled_size));
  }
};

struct RoiAlignAttrs : RegionAttrs {
  int64_t sample_ratio = -1;  // Samples along a bin's side. If not positive, one for each pixel.
  bool position_sensitive = false;
  bool aligned = false;

  void Read(AttrReader& read) override {
    RegionAttrs::Read(read);
    read("sample_ratio", sample_ratio)("position_sensitive", position_sensitive);
    read("aligned", aligned);
    if (sample_ratio > 0) RequireWithin("sample_ratio", sample_ratio, 1, kMostSamples);
  }
};

struct RotatedRoiAlignAttrs : RegionAttrs {
  int64_t sampling_ratio = -1;

  void Read(AttrReader& read) override {
    RegionAttrs::Read(read);
    read("sampling_ratio", sampling_ratio);
    if (sampling_ratio > 0) RequireWithin("sampling_ratio", sampling_ratio, 1, kMostSamples);
  }
};

// The channels are [output_dim, group_size, group_size], and a bin reads the group at its place.
struct PsRoiPoolingAttrs : RegionAttrs {
  int64_t output_dim = 0;
  int64_t group_size = 0;

  void Read(AttrReader& read) override {
    int64_t side = 0;
    read.Required("pooled_size", side).Required("output_dim", output_dim)("group_size", group_size);
    pooled_size = {side, side};
    ReadScale(read);
    if (group_size == 0) group_size = side;
    Require(NumElements(Ints{output_dim, group_size, group_size}) > 0,
            "output_dim must be positive, but is ", output_dim);
  }
};

struct DeformablePsRoiPoolingAttrs : PsRoiPoolingAttrs {
  int64_t part_size = 0;
  int64_t sample_per_part = 1;
  float trans_std = 0;
  bool no_trans = false;

  void Read(AttrReader& read) override {
    PsRoiPoolingAttrs::Read(read.RequirePresent("group_size"));
    read("part_size", part_size)("sample_per_part", sample_per_part);
    read("trans_std", trans_std)("no_trans", no_trans);
    if (part_size == 0) part_size = pooled_size[0];
    RequirePositive("part_size", part_size);
    RequireWithin("sample_per_part", sample_per_part, 1, kMostSamples);
  }
};

}  // namespace onnxferry::mxnet
