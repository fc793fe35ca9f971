#include "frontend/mxnet/attrs/detectors.h"

#include <array>
#include <cmath>

#include "runtime_check/reference.h"
#include "runtime_check/references/mxnet/common/boxes.h"
#include "runtime_check/references/mxnet/common/expect.h"

namespace onnxferry::mxnet {
namespace {

Tensor MultiBoxPrior(const Tensor& x, const MultiBoxPriorAttrs& attrs) {
  const int64_t height = x.size(2), width = x.size(3);
  const int64_t per_cell = std::ssize(attrs.sizes) + std::ssize(attrs.ratios) - 1;
  std::vector<float> steps = attrs.steps;
  if (steps[0] <= 0 || steps[1] <= 0) steps = {1.0F / height, 1.0F / width};
  Tensor y = Tensor::Uninitialized(kFloat32, {1, NumElements(Ints{height, width, per_cell}), 4});
  float* out = y.mutable_values<float>().data();
  for (int64_t cell = 0; cell < height * width; ++cell) {
    const int64_t row = cell / width, column = cell % width;
    const float center_y = (row + attrs.offsets[0]) * steps[0];
    const float center_x = (column + attrs.offsets[1]) * steps[1];
    auto add = [&](float size, float ratio) {
      const float w = size * height / width * std::sqrt(ratio) / 2, h = size / std::sqrt(ratio) / 2;
      for (float edge : {center_x - w, center_y - h, center_x + w, center_y + h}) {
        *out++ = attrs.clip ? std::clamp(edge, 0.0F, 1.0F) : edge;
      }
    };
    for (float size : attrs.sizes) add(size, attrs.ratios[0]);
    for (float ratio : std::span(attrs.ratios).subspan(1)) add(attrs.sizes[0], ratio);
  }
  return y;
}

// A class, a score and a box.
using Detection = std::array<float, 6>;

void DecodeBox(const float* anchor, const float* offsets, const MultiBoxDetectionAttrs& attrs,
               float* box) {
  auto clipped = [&](float x) {
    return attrs.clip ? std::max<float>(0, std::min<float>(1, x)) : x;
  };
  for (int axis : {0, 1}) {
    const float size = anchor[axis + 2] - anchor[axis],
                center = (anchor[axis] + anchor[axis + 2]) / 2;
    const float middle = offsets[axis] * attrs.variances[axis] * size + center;
    const float half = std::exp(offsets[axis + 2] * attrs.variances[axis + 2]) * size / 2;
    box[axis] = clipped(middle - half);
    box[axis + 2] = clipped(middle + half);
  }
}

// Overwrites the first rows with the best, and takes the class from all but their survivors.
void SortAndSuppress(std::vector<Detection>& rows, const MultiBoxDetectionAttrs& attrs) {
  const std::vector<Detection> unsorted = rows;
  Ints positions;
  for (Detection& row : rows) {
    row[0] = -1;
    positions.push_back(std::ssize(positions));
  }
  auto hides = [&](const Box<float>& a, const Box<float>& b) {
    return a.Iou(b) >= attrs.nms_threshold;
  };
  Suppressor<float> suppressor;
  auto out = rows.begin();
  for (int64_t i : BestFirst(positions, attrs.nms_topk > 0 ? attrs.nms_topk : std::ssize(rows),
                             [&](int64_t j) { return unsorted[j][1]; })) {
    Detection& row = *out++ = unsorted[i];
    if (!suppressor.Keeps(Box<float>(&row[2]), attrs.force_suppress ? 0 : row[0], hides))
      row[0] = -1;
  }
}

Tensor MultiBoxDetection(const Tensor& probabilities, const Tensor& offsets, const Tensor& anchors,
                         const MultiBoxDetectionAttrs& attrs) {
  ExpectRank(probabilities, 3, "the probabilities");
  const int64_t batch = probabilities.size(0), classes = probabilities.size(1);
  const int64_t count = probabilities.size(2);
  ExpectShape(offsets, {batch, count * 4}, "the offsets");
  ExpectShape(anchors, {1, count, 4}, "the anchors");
  const std::span<const float> scores = probabilities.values<float>();
  const std::span<const float> anchor = anchors.values<float>(), offset = offsets.values<float>();
  Tensor y = Tensor::Full(kFloat32, {batch, count, 6}, -1);
  for (int64_t image = 0; image < batch; ++image) {
    std::vector<Detection> rows;
    for (int64_t i = 0; i < count; ++i) {
      Detection row = {-1, -1};
      for (int64_t id = 1; id < classes; ++id) {
        const float score = scores[(image * classes + id) * count + i];
        if (score > row[1]) row = {static_cast<float>(id - 1), score};
      }
      if (row[0] < 0 || row[1] < attrs.threshold) continue;
      DecodeBox(&anchor[4 * i], &offset[4 * (image * count + i)], attrs, &row[2]);
      rows.push_back(row);
    }
    if (attrs.nms_threshold > 0 && attrs.nms_threshold <= 1) SortAndSuppress(rows, attrs);
    float* out = y.mutable_values<float>().data() + image * count * 6;
    for (const Detection& row : rows) out = std::copy(row.begin(), row.end(), out);
  }
  return y;
}

// The first and the last pixel of a box, x before y.
using PixelBox = std::array<float, 4>;

struct ScoredBox {
  PixelBox box;
  float score;
};

std::vector<PixelBox> AnchorsOfFirstCell(const ProposalAttrs& attrs) {
  const auto side = static_cast<float>(attrs.feature_stride);
  const float center = (side - 1) / 2;
  std::vector<PixelBox> anchors;
  for (float ratio : attrs.ratios) {
    for (float scale : attrs.scales) {
      const float width = std::floor(std::sqrt(std::floor(side * side / ratio)) + 0.5F) * scale;
      const float height = std::floor(width / scale * ratio + 0.5F) * scale;
      const float x = (width - 1) / 2, y = (height - 1) / 2;
      anchors.push_back({center - x, center - y, center + x, center + y});
    }
  }
  return anchors;
}

// `image` is a height, a width and a scale.
ScoredBox Propose(ScoredBox anchor, const std::array<int64_t, 2>& cell, const PixelBox& deltas,
                  const float* image, const ProposalAttrs& attrs) {
  auto& [box, score] = anchor;
  const float least = attrs.rpn_min_size * image[2];
  bool small = false;
  for (int axis : {0, 1}) {
    float &low = box[axis], &high = box[axis + 2];
    low += cell[axis] * attrs.feature_stride;
    high += cell[axis] * attrs.feature_stride;
    const float size = high - low + 1;
    const float middle = deltas[axis] * size + (low + (size - 1) / 2);
    const float reach = (std::exp(deltas[axis + 2]) * size - 1) / 2;
    const float limit = image[1 - axis];
    auto clipped = [&](float x) { return std::max(std::min(x, limit - 1), 0.0F); };
    low = clipped(attrs.iou_loss ? low + deltas[axis] : middle - reach);
    high = clipped(attrs.iou_loss ? high + deltas[axis + 2] : middle + reach);
    if (cell[axis] >= std::trunc(limit / attrs.feature_stride)) score = -1;
    small = small || high - low + 1 < least;
  }
  if (!small) return anchor;
  return {{box[0] - least / 2, box[1] - least / 2, box[2] + least / 2, box[3] + least / 2}, -1};
}

std::vector<ScoredBox> BestProposals(const std::vector<ScoredBox>& all,
                                     const ProposalAttrs& attrs) {
  auto area = [](const Box<float>& box) {
    return (box.high[0] - box.low[0] + 1) * (box.high[1] - box.low[1] + 1);
  };
  auto hides = [&](const Box<float>& a, const Box<float>& b) {
    float shared = 1;
    for (int axis : {0, 1}) {
      const float span = std::min(a.high[axis], b.high[axis]) - std::max(a.low[axis], b.low[axis]);
      shared *= std::max(0.0F, span + 1);
    }
    return shared / (area(a) + area(b) - shared) > attrs.threshold;
  };
  Ints positions;
  for (const ScoredBox& proposal : all) {
    Require(!std::isnan(proposal.score), "a score is NaN, which leaves their order undefined");
    positions.push_back(std::ssize(positions));
  }
  const int64_t considered = attrs.rpn_pre_nms_top_n > 0 ? attrs.rpn_pre_nms_top_n : all.size();
  Suppressor<float> suppressor;
  std::vector<ScoredBox> kept;
  for (int64_t i : BestFirst(positions, considered, [&](int64_t j) { return all[j].score; })) {
    if (suppressor.Keeps(Box<float>(all[i].box.data()), 0, hides)) kept.push_back(all[i]);
    if (std::ssize(kept) == attrs.rpn_post_nms_top_n) break;
  }
  return kept;
}

Tensors MultiProposal(const Tensor& probabilities, const Tensor& deltas, const Tensor& images,
                      const ProposalAttrs& attrs) {
  const int64_t batch = deltas.size(0), height = deltas.size(2), width = deltas.size(3);
  const int64_t per_cell = std::ssize(attrs.scales) * std::ssize(attrs.ratios);
  ExpectShape(probabilities, {batch, 2 * per_cell, height, width}, "the scores");
  ExpectShape(deltas, {batch, 4 * per_cell, height, width}, "the deltas");
  ExpectShape(images, {batch, 3}, "im_info");
  Require(deltas.count() > 0, "there are no anchors to propose");
  const std::vector<PixelBox> anchors = AnchorsOfFirstCell(attrs);
  const int64_t cells = height * width, wanted = attrs.rpn_post_nms_top_n;
  Tensor rois = Tensor::Uninitialized(kFloat32, {NumElements(Ints{batch, wanted}), 5});
  Tensor scores = Tensor::Uninitialized(kFloat32, {rois.size(0), 1});
  float* roi = rois.mutable_values<float>().data();
  float* score = scores.mutable_values<float>().data();
  for (int64_t image = 0; image < batch; ++image) {
    const float* foreground = &probabilities.values<float>()[(2 * image + 1) * per_cell * cells];
    const float* moves = &deltas.values<float>()[4 * image * per_cell * cells];
    const float* info = &images.values<float>()[3 * image];
    std::vector<ScoredBox> all;
    for (int64_t cell = 0; cell < cells; ++cell) {
      for (int64_t a = 0; a < per_cell; ++a) {
        const float* d = moves + 4 * a * cells + cell;
        all.push_back(Propose({anchors[a], foreground[a * cells + cell]},
                              {cell % width, cell / width},
                              {d[0], d[cells], d[2 * cells], d[3 * cells]}, info, attrs));
      }
    }
    const std::vector<ScoredBox> kept = BestProposals(all, attrs);
    for (int64_t i = 0; i < wanted; ++i) {
      const ScoredBox& proposal = kept[i % kept.size()];
      *roi++ = image;
      roi = std::copy(proposal.box.begin(), proposal.box.end(), roi);
      *score++ = proposal.score;
    }
  }
  return {rois, scores};
}

Tensors Proposal(const Tensor& probabilities, const Tensor& deltas, const Tensor& images,
                 const ProposalAttrs& attrs) {
  ExpectShape(images, {1, 3}, "im_info");
  return MultiProposal(probabilities, deltas, images, attrs);
}

constexpr Reference kDetectors[] = {
    {"_contrib_MultiBoxDetection", Bind<MultiBoxDetection>, Agreement::kSelected},
    {"_contrib_MultiBoxPrior", Bind<MultiBoxPrior>, Agreement::kRounded},
    {"_contrib_MultiProposal", Bind<MultiProposal>, Agreement::kSelected},
    {"_contrib_Proposal", Bind<Proposal>, Agreement::kSelected},
};

}  // namespace

std::span<const Reference> DetectorsReferences() { return kDetectors; }

}  // namespace onnxferry::mxnet
