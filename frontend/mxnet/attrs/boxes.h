#pragma once

#include <cstdint>

#include "core/error.h"
#include "frontend/attr_reader.h"

namespace onnxferry::mxnet {

enum class BoxFormat : std::uint8_t {
  kCorner,  // left, top, right, bottom
  kCenter,  // x, y, width, height
};

inline void ReadBoxFormat(AttrReader& read, std::string_view name, BoxFormat& format) {
  read(name, format, {{"corner", BoxFormat::kCorner}, {"center", BoxFormat::kCenter}});
}

struct BoxNmsAttrs {
  float overlap_thresh = 0.5;
  float valid_thresh = 0;
  int64_t topk = -1;
  int64_t coord_start = 2;
  int64_t score_index = 1;
  int64_t id_index = -1;
  int64_t background_id = -1;
  bool force_suppress = false;
  BoxFormat in_format = BoxFormat::kCorner;
  BoxFormat out_format = BoxFormat::kCorner;

  void Read(AttrReader& read) {
    read("overlap_thresh", overlap_thresh)("valid_thresh", valid_thresh)("topk", topk);
    read("coord_start", coord_start)("score_index", score_index)("id_index", id_index);
    read("background_id", background_id)("force_suppress", force_suppress);
    ReadBoxFormat(read, "in_format", in_format);
    ReadBoxFormat(read, "out_format", out_format);
    auto is_coordinate = [&](int64_t i) { return i >= coord_start && i - coord_start < 4; };
    Require(coord_start >= 0 && coord_start < kMaxElements && score_index >= 0 &&
                score_index < kMaxElements && id_index < kMaxElements && id_index != score_index &&
                !is_coordinate(score_index) && !is_coordinate(id_index),
            "coord_start=", coord_start, ", score_index=", score_index, " and id_index=", id_index,
            " must name different columns");
  }
};

struct BoxIouAttrs {
  BoxFormat format = BoxFormat::kCorner;

  void Read(AttrReader& read) { ReadBoxFormat(read, "format", format); }
};

struct BoxDecodeAttrs {
  std::vector<float> stds = {1, 1, 1, 1};
  float clip = -1;                        // If positive, limits the logarithm of a box's growth.
  BoxFormat format = BoxFormat::kCenter;  // Of the anchors.

  void Read(AttrReader& read) {
    read("std0", stds[0])("std1", stds[1])("std2", stds[2])("std3", stds[3])("clip", clip);
    ReadBoxFormat(read, "format", format);
  }
};

struct BipartiteMatchingAttrs {
  bool is_ascend = false;
  float threshold = 0;
  int64_t topk = -1;  // If positive, matching stops at one pair more than this.

  void Read(AttrReader& read) {
    read("is_ascend", is_ascend).Required("threshold", threshold)("topk", topk);
  }
};

}  // namespace onnxferry::mxnet
