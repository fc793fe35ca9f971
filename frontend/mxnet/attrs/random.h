#pragma once

#include <optional>
#include <vector>

#include "core/error.h"
#include "frontend/mxnet/attrs/creation.h"

namespace onnxferry::mxnet {

// The parameters of a distribution. One that is None comes from the next input.
struct LawAttrs {
  std::vector<std::optional<float>> numbers;
};

struct RangeAttrs : LawAttrs {
  void Read(AttrReader& read) {
    numbers = {0.0F, 1.0F};
    read("low", numbers[0])("high", numbers[1]);
  }
};

struct LocationScaleAttrs : LawAttrs {
  void Read(AttrReader& read) {
    numbers = {0.0F, 1.0F};
    read("loc", numbers[0])("scale", numbers[1]);
    Require(numbers[1].value_or(0) >= 0, "scale must not be negative");
  }
};

struct RateAttrs : LawAttrs {
  void Read(AttrReader& read) {
    read("lam", numbers.emplace_back(1));
    Require(numbers[0].value_or(1) > 0, "lam must be positive");
  }
};

struct ScaleAttrs : LawAttrs {
  void Read(AttrReader& read) {
    read("scale", numbers.emplace_back(1));
    Require(numbers[0].value_or(0) >= 0, "scale must not be negative");
  }
};

struct ExponentAttrs : LawAttrs {
  void Read(AttrReader& read) {
    read("a", numbers.emplace_back());
    Require(numbers[0].value_or(1) > 0, "a must be positive");
  }
};

// The concentration and the scale have other names in NumPy's sampler.
template <bool kNumpy>
struct GammaAttrs : LawAttrs {
  void Read(AttrReader& read) {
    numbers = {1.0F, 1.0F};
    read(kNumpy ? "shape" : "alpha", numbers[0])(kNumpy ? "scale" : "beta", numbers[1]);
    Require(numbers[0].value_or(1) > 0 && numbers[1].value_or(1) > 0,
            "the parameters of a gamma distribution must be positive");
  }
};

struct BernoulliAttrs : LawAttrs {
  bool is_logit = false;
  void Read(AttrReader& read) {
    read("is_logit", is_logit).Ignore({is_logit ? "prob" : "logit"});
    read(is_logit ? "logit" : "prob", numbers.emplace_back());
  }
};

struct DrawsAttrs : ShapeAttrs {
  std::optional<DType> dtype;
  void Read(AttrReader& read) override { ShapeAttrs::Read(read("dtype", dtype)); }
};

struct NumpyDrawsAttrs {
  // As the first size, it puts the shape of the parameters after the other sizes.
  static constexpr int64_t kThenParameters = -2;

  std::optional<Ints> size;
  std::optional<DType> dtype;
  void Read(AttrReader& read) { read("size", size)("dtype", dtype); }
};

struct RandIntAttrs {
  int64_t low = 0;
  int64_t high = 0;
  void Read(AttrReader& read) {
    read.Required("low", low).Required("high", high);
    Require(low < high, "low must be less than high");
  }
};

struct CategoricalAttrs {
  Ints shape;
  bool get_prob = false;
  DType dtype = kInt32;
  void Read(AttrReader& read) { read("shape", shape)("get_prob", get_prob)("dtype", dtype); }
};

struct ChoiceAttrs {
  std::optional<int64_t> a;  // If None, the first input has an element for each choice.
  Ints size;
  bool replace = true;
  bool weighted = false;  // By the last input.
  void Read(AttrReader& read) {
    read("a", a)("size", size)("replace", replace)("weighted", weighted);
  }

  void RequireInputs(size_t count) const {
    const size_t expected = (a ? 0 : 1) + (weighted ? 1 : 0);
    Require(count == expected, "expected ", expected, " inputs, but found ", count);
  }
};

struct MultinomialAttrs {
  int64_t n = 0;
  std::vector<double> pvals;  // If None, they are the input.
  Ints size;
  void Read(AttrReader& read) { read.Required("n", n)("pvals", pvals)("size", size); }
};

}  // namespace onnxferry::mxnet
