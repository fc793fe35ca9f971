#pragma once

#include <cmath>
#include <optional>
#include <vector>

#include "core/error.h"
#include "frontend/attr_reader.h"

namespace onnxferry::mxnet {

// Without these attributes, a second input holds the edges of the bins.
struct HistogramAttrs {
  // Far more than any real histogram has. It bounds what a file can make us allocate.
  static constexpr int64_t kMostBins = int64_t{1} << 24;

  std::optional<int64_t> bin_cnt;
  std::vector<double> range;

  void Read(AttrReader& read) {
    read("bin_cnt", bin_cnt)("range", range);
    Require(range.size() == (bin_cnt ? 2 : 0), "give both bin_cnt and a range of two, or neither");
    if (!bin_cnt) return;
    Require(*bin_cnt > 0 && *bin_cnt <= kMostBins, "bin_cnt must be from 1 to ", kMostBins,
            ", but is ", *bin_cnt);
    Require(range[0] <= range[1] && std::isfinite((range[1] - range[0]) * *bin_cnt),
            "range must be finite and must not descend");
  }
};

}  // namespace onnxferry::mxnet
