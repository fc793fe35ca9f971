#pragma once

#include <vector>

#include "core/error.h"
#include "frontend/attr_reader.h"

namespace onnxferry::mxnet {

struct MultiBoxPriorAttrs {
  std::vector<float> sizes = {1};
  std::vector<float> ratios = {1};
  bool clip = false;
  std::vector<float> steps = {-1, -1};  // y, x. Unless both are positive, the cells divide [0, 1].
  std::vector<float> offsets = {0.5, 0.5};

  void Read(AttrReader& read) {
    read("sizes", sizes)("ratios", ratios)("clip", clip)("steps", steps)("offsets", offsets);
    Require(!sizes.empty() && !ratios.empty(), "sizes and ratios must each have a number");
    Require(steps.size() == 2 && offsets.size() == 2, "steps and offsets must each be (y, x)");
    Require(steps[0] * steps[1] >= 0, "steps must be given for both y and x, or for neither");
    for (float offset : offsets) {
      Require(offset >= 0 && offset <= 1, "offsets must be from 0 to 1, but one is ", offset);
    }
  }
};

struct MultiBoxDetectionAttrs {
  bool clip = true;
  float threshold = 0.01F;
  float nms_threshold = 0.5;
  bool force_suppress = false;
  std::vector<float> variances = {0.1F, 0.1F, 0.2F, 0.2F};
  int64_t nms_topk = -1;

  void Read(AttrReader& read) {
    read("clip", clip)("threshold", threshold)("nms_threshold", nms_threshold);
    read("force_suppress", force_suppress)("variances", variances)("nms_topk", nms_topk);
    // MXNet takes class 0 for the background, whatever this says.
    read.Ignore({"background_id"});
    Require(variances.size() == 4, "variances must have 4 numbers, but has ", variances.size());
  }
};

struct ProposalAttrs {
  int64_t rpn_pre_nms_top_n = 6000;
  int64_t rpn_post_nms_top_n = 300;
  float threshold = 0.7F;
  int64_t rpn_min_size = 16;
  std::vector<float> scales = {4, 8, 16, 32};
  std::vector<float> ratios = {0.5, 1, 2};
  int64_t feature_stride = 16;
  bool iou_loss = false;  // The deltas move the corners, not the centre and the size.

  void Read(AttrReader& read) {
    read("rpn_pre_nms_top_n", rpn_pre_nms_top_n)("rpn_post_nms_top_n", rpn_post_nms_top_n);
    read("threshold", threshold)("rpn_min_size", rpn_min_size)("scales", scales)("ratios", ratios);
    read("feature_stride", feature_stride)("iou_loss", iou_loss);
    // It only shows the second output.
    read.Ignore({"output_score"});
    Require(!scales.empty() && !ratios.empty(), "scales and ratios must each have a number");
    Require(rpn_post_nms_top_n > 0 && feature_stride > 0, "rpn_post_nms_top_n=", rpn_post_nms_top_n,
            " and feature_stride=", feature_stride, " must be positive");
  }
};

}  // namespace onnxferry::mxnet
