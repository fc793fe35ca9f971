#pragma once

#include <concepts>
#include <span>
#include <string>
#include <vector>

#include "core/shape.h"

namespace onnxferry {

class Builder;

// The size of a dimension, or any other integer derived from shapes. It is a plain number where the
// shapes are fixed. Otherwise it is a multiple of a product of symbols, and nodes that compute it
// are emitted only if something needs its value.
class Size {
 public:
  Size() = default;
  template <std::integral T>
  Size(T number) : factor_(static_cast<int64_t>(number)) {}  // NOLINT(*-explicit-*)

  bool known() const { return symbols_.empty(); }
  // Refuses a size that is not known, asking the user to fix it with --input.
  int64_t number() const;

  // True only if the two are equal whatever the inputs are. So `!=` means "not known to be equal".
  friend bool operator==(const Size&, const Size&) = default;

  friend Size operator*(const Size& a, const Size& b);
  // Rounds toward zero. Exact divisors cancel: (N * 12) / 4 is N * 3.
  friend Size operator/(const Size& a, const Size& b);

 private:
  friend class Symbols;
  friend Builder* BuilderOf(std::span<const Size> sizes);

  int64_t factor_ = 0;
  std::vector<int> symbols_;  // Sorted.
  Builder* builder_ = nullptr;
};
using Sizes = std::vector<Size>;

Size operator+(const Size& a, const Size& b);
Size operator-(const Size& a, const Size& b);
Size operator%(const Size& a, const Size& b);
Size Min(const Size& a, const Size& b);
Size Max(const Size& a, const Size& b);
Size CeilDiv(const Size& a, const Size& b);
Size Product(std::span<const Size> sizes);

Sizes ToSizes(const Ints& numbers);
bool AllKnown(std::span<const Size> sizes);
Ints Numbers(std::span<const Size> sizes);
// The builder of the first size that is not known, or null.
Builder* BuilderOf(std::span<const Size> sizes);
std::string ToString(const Size& size);
std::string ToString(const Sizes& sizes);

// States that the source demands a == b, and gives the better known of the two. Two numbers that
// differ are rejected as "<what>: expected b, but found a". A size that the user left open is
// deduced from this, so every translator states all the equalities that its operator demands.
Size RequireEqual(const Size& a, const Size& b, const std::string& what);
Sizes RequireEqual(const Sizes& a, const Sizes& b, const std::string& what);
// Rejects a known size below `least`. The search for sizes that work relies on it.
void RequireAtLeast(const Size& size, const Size& least, const std::string& what);

}  // namespace onnxferry
