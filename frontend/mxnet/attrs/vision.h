#pragma once

#include "core/error.h"
#include "frontend/mxnet/attrs/convolution.h"

namespace onnxferry::mxnet {

struct GridGeneratorAttrs {
  bool warp = false;  // The data is an optical flow, not an affine matrix.
  Ints target_shape;

  virtual void Read(AttrReader& read) {
    read.RequirePresent("transform_type");
    read("transform_type", warp, {{"affine", false}, {"warp", true}});
    read("target_shape", target_shape);
    Require(warp || (target_shape.size() == 2 && NumElements(target_shape) > 0),
            "target_shape must be a positive (height, width), but is ", ToString(target_shape));
  }
};

struct SpatialTransformerAttrs : GridGeneratorAttrs {
  void Read(AttrReader& read) override {
    GridGeneratorAttrs::Read(read);
    bool bilinear = false;
    read("sampler_type", bilinear, {{"bilinear", true}});
    Require(bilinear && !warp, "transform_type must be affine, and sampler_type bilinear");
  }
};

struct DeformableConvolutionAttrs : ConvolutionAttrs {
  int64_t num_deformable_group = 1;

  void Read(AttrReader& read) override {
    ConvolutionAttrs::Read(read);
    read("num_deformable_group", num_deformable_group).Ignore({"im2col_step"});
    Require(kernel.size() == 2 && !channels_last, "a deformable convolution must be NCHW");
    Require(NumElements(Ints{num_deformable_group, kernel[0], kernel[1]}) > 0,
            "num_deformable_group must be positive");
  }
};

struct Im2colAttrs : WindowAttrs {
  Ints dilate;

  void Read(AttrReader& read) override {
    WindowAttrs::Read(read);
    ReadPerAxis(read, "dilate", dilate, 1);
    Require(kernel.size() == 2 && !channels_last,
            "the image must be NCHW, with a kernel of 2 sizes");
  }
};

struct Col2imAttrs : Im2colAttrs {
  Ints output_size;

  void Read(AttrReader& read) override {
    Im2colAttrs::Read(read);
    ReadPerAxis(read.RequirePresent("output_size"), "output_size", output_size, 1);
  }
};

struct CorrelationAttrs {
  int64_t kernel_size = 1;
  int64_t max_displacement = 1;
  int64_t stride1 = 1;  // Between the patches of the first image.
  int64_t stride2 = 1;  // Between displacements.
  int64_t pad_size = 0;
  bool is_multiply = true;  // Otherwise it takes absolute differences.

  void Read(AttrReader& read) {
    read("kernel_size", kernel_size)("max_displacement", max_displacement)("pad_size", pad_size);
    read("stride1", stride1)("stride2", stride2)("is_multiply", is_multiply);
    constexpr int64_t kMost = 1 << 20;
    for (int64_t number : {kernel_size, max_displacement, stride1, stride2, pad_size}) {
      Require(number >= 0 && number <= kMost, "sizes must be from 0 to ", kMost, ", but one is ",
              number);
    }
    Require(kernel_size % 2 == 1, "kernel_size must be odd, but is ", kernel_size);
    Require(stride1 > 0 && stride2 > 0, "stride1 and stride2 must be positive");
  }
};

}  // namespace onnxferry::mxnet
