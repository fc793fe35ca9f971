#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/dtype.h"

namespace onnxferry {

using std::int32_t;
using std::int64_t;
using std::int8_t;
using std::size_t;
using std::uint64_t;
using std::uint8_t;

using Ints = std::vector<int64_t>;
using Shape = Ints;

// Limits on one tensor, far above what any real model needs.
inline constexpr int64_t kMaxElements = int64_t{1} << 32;
inline constexpr int kMaxRank = 32;

// The product of the sizes. Rejects a negative size, and a shape past the limits.
int64_t NumElements(std::span<const int64_t> shape);

// "[1,3,224,224]"
std::string ToString(const Shape& shape);

// A dimension as a model declares it: a number, a named symbol, or unknown.
struct Dim {
  int64_t size = -1;
  std::string symbol;

  Dim() = default;
  Dim(int64_t number) : size(number) {}               // NOLINT(*-explicit-*)
  Dim(int number) : size(number) {}                   // NOLINT(*-explicit-*)
  Dim(std::string name) : symbol(std::move(name)) {}  // NOLINT(*-explicit-*)
  Dim(const char* name) : symbol(name) {}             // NOLINT(*-explicit-*)

  bool known() const { return size >= 0; }
  bool operator==(const Dim&) const = default;
};
using Dims = std::vector<Dim>;

struct TensorType {
  DType dtype = kFloat32;
  Dims dims;

  bool operator==(const TensorType&) const = default;
};

// "[N,3,?,?]" and "float32[N,3,?,?]"
std::string ToString(const Dims& dims);
std::string ToString(const TensorType& type);

}  // namespace onnxferry
