#pragma once

#include <cstdint>
#include <optional>

#include "core/error.h"
#include "frontend/attr_reader.h"
#include "frontend/mxnet/attrs/window.h"

namespace onnxferry::mxnet {

// A global pool has an empty kernel.
struct PoolingAttrs : WindowAttrs {
  enum class Type : std::uint8_t { kMax, kAverage, kSum, kLp };
  // How many windows there are where the stride does not divide the image.
  enum class Convention : std::uint8_t { kValid, kFull, kSame };

  Type pool_type = Type::kMax;
  Convention pooling_convention = Convention::kValid;
  bool global_pool = false;
  int64_t p_value = 0;
  bool count_include_pad = true;

  void Read(AttrReader& read) override {
    read("pool_type", pool_type,
         {{"max", Type::kMax}, {"avg", Type::kAverage}, {"sum", Type::kSum}, {"lp", Type::kLp}});
    read("pooling_convention", pooling_convention,
         {{"valid", Convention::kValid}, {"full", Convention::kFull}, {"same", Convention::kSame}});
    std::optional<int64_t> power;
    std::optional<bool> counts_pad;
    read("global_pool", global_pool)("p_value", power)("count_include_pad", counts_pad);
    p_value = power.value_or(p_value);
    count_include_pad = counts_pad.value_or(count_include_pad);
    Require(pool_type != Type::kLp || (p_value >= 1 && p_value <= 3),
            "pool_type=lp needs a p_value of 1, 2 or 3");
    std::optional<Ints> output_size;
    read("output_size", output_size);
    if (output_size) Refuse("output_size has no defined effect here; use AdaptiveAvgPooling2D");
    if (global_pool) {
      ReadLayout(read.Ignore({"kernel", "stride", "pad"}));
    } else {
      WindowAttrs::Read(read);
    }
  }
};

struct PoolingV1Attrs : PoolingAttrs {
  void Read(AttrReader& read) override {
    PoolingAttrs::Read(read);
    Require(!channels_last && pool_type != Type::kLp,
            "only Pooling has other layouts and pool_type=lp");
  }
};

struct AdaptivePoolingAttrs {
  Ints output_size;  // Height and width, after Read.

  void Read(AttrReader& read) {
    read("output_size", output_size);
    // MXNet 2.0 gives this operator all the attributes of Pooling.
    read.Ignore({"kernel", "stride", "pad", "pool_type", "pooling_convention", "global_pool",
                 "p_value", "count_include_pad", "layout"});
    if (output_size.empty() || output_size.size() > 2) output_size = {1};
    output_size = {output_size.front(), output_size.back()};
    Require(NumElements(output_size) > 0, "output_size must be positive, but is ",
            ToString(output_size));
  }
};

}  // namespace onnxferry::mxnet
