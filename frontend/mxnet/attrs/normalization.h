#pragma once

#include <cstdint>

#include "core/error.h"
#include "frontend/attr_reader.h"
#include "frontend/mxnet/attrs/bounds.h"
#include "frontend/mxnet/attrs/release.h"

namespace onnxferry::mxnet {

struct BatchNormAttrs {
  double eps = 1e-3F;
  bool fix_gamma = true;  // Whether 1 stands in for the stored gamma.
  bool output_mean_var = false;
  int64_t axis = 1;

  virtual void Read(AttrReader& read) {
    read("eps", eps)("fix_gamma", fix_gamma)("output_mean_var", output_mean_var)("axis", axis);
    read.Ignore({"momentum", "use_global_stats", "min_calib_range", "max_calib_range"});
  }
};

struct SyncBatchNormAttrs : BatchNormAttrs {
  void Read(AttrReader& read) override {
    BatchNormAttrs::Read(read.Ignore({"ndev", "key"}));
    if (output_mean_var) {
      Refuse("MXNet writes this operator's mean and variance only in training; ",
             "choose outputs that do not need them with --output");
    }
  }
};

struct LayerNormAttrs {
  int64_t axis = -1;
  float eps = 1e-5F;
  bool output_mean_var = false;

  void Read(AttrReader& read) {
    read("axis", axis)("eps", eps)("output_mean_var", output_mean_var);
  }
};

struct GroupNormAttrs {
  int64_t num_groups = 1;
  float eps = 1e-5F;
  bool output_mean_var = false;
  bool is_mxnet2 = false;

  void Read(AttrReader& read) {
    read("num_groups", num_groups)("eps", eps)("output_mean_var", output_mean_var);
    is_mxnet2 = SavedByMxnet2(read);
    RequirePositive("num_groups", num_groups);
  }
};

struct InstanceNormAttrs {
  float eps = 1e-3F;

  void Read(AttrReader& read) { read("eps", eps); }
};

struct L2NormalizationAttrs {
  enum class Mode : std::uint8_t { kInstance, kChannel, kSpatial };

  float eps = 1e-10F;
  Mode mode = Mode::kInstance;

  void Read(AttrReader& read) {
    read("eps", eps);
    read("mode", mode,
         {{"instance", Mode::kInstance}, {"channel", Mode::kChannel}, {"spatial", Mode::kSpatial}});
  }
};

struct LocalResponseAttrs {
  static constexpr int64_t kWidestWindow = 1 << 16;

  float alpha = 1e-4F;
  float beta = 0.75F;
  float knorm = 2;
  int64_t nsize = 0;

  void Read(AttrReader& read) {
    read("alpha", alpha)("beta", beta)("knorm", knorm).Required("nsize", nsize);
    RequireWithin("nsize", nsize, 1, kWidestWindow);
  }
};

}  // namespace onnxferry::mxnet
