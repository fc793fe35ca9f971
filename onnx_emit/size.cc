#include "onnx_emit/size.h"

#include <algorithm>
#include <iterator>

#include "absl/strings/str_join.h"
#include "onnx_emit/graph.h"

namespace onnxferry {
namespace {

// Squaring a size doubles their number.
constexpr size_t kMostFactors = 256;

// At least one of the two is not known.
Symbols& SymbolsOf(const Size& a, const Size& b) {
  return BuilderOf(a.known() ? std::span(&b, 1) : std::span(&a, 1))->graph().symbols;
}

void RequireNoOverflow(bool overflowed) { Require(!overflowed, "a size overflows 64 bits"); }

}  // namespace

int64_t Size::number() const {
  if (!known()) {
    Refuse("this needs a fixed size where it has ", ToString(*this),
           "; give the input's shape with --input");
  }
  return factor_;
}

Size operator*(const Size& a, const Size& b) {
  Size product;
  RequireNoOverflow(__builtin_mul_overflow(a.factor_, b.factor_, &product.factor_));
  if (product.factor_ == 0) return product;
  Require(a.symbols_.size() + b.symbols_.size() <= kMostFactors, "a size is past the limit of ",
          kMostFactors, " unknown factors");
  std::ranges::merge(a.symbols_, b.symbols_, std::back_inserter(product.symbols_));
  product.builder_ = a.builder_ ? a.builder_ : b.builder_;
  return product;
}

Size operator/(const Size& a, const Size& b) {
  Require(b != 0, "a size is divided by zero");
  if (b == -1 || a == 0) return a * -1;
  if (a.known() && b.known()) return a.factor_ / b.factor_;
  if (a.factor_ % b.factor_ != 0 || !std::ranges::includes(a.symbols_, b.symbols_)) {
    return SymbolsOf(a, b).Combine("Div", a, b);
  }
  Size quotient = a.factor_ / b.factor_;
  std::ranges::set_difference(a.symbols_, b.symbols_, std::back_inserter(quotient.symbols_));
  if (!quotient.known()) quotient.builder_ = a.builder_;
  return quotient;
}

Size operator+(const Size& a, const Size& b) {
  if (!a.known() || !b.known()) return SymbolsOf(a, b).Sum(a, b);
  int64_t sum = 0;
  RequireNoOverflow(__builtin_add_overflow(a.number(), b.number(), &sum));
  return sum;
}

Size operator-(const Size& a, const Size& b) { return a + b * -1; }
Size operator%(const Size& a, const Size& b) { return a - a / b * b; }
Size CeilDiv(const Size& a, const Size& b) { return a / b * b == a ? a / b : (a + (b - 1)) / b; }

Size Min(const Size& a, const Size& b) {
  if (a.known() && b.known()) return std::min(a.number(), b.number());
  return a == b ? a : SymbolsOf(a, b).Combine("Min", a, b);
}

Size Max(const Size& a, const Size& b) {
  if (a.known() && b.known()) return std::max(a.number(), b.number());
  return a == b ? a : SymbolsOf(a, b).Combine("Max", a, b);
}

Size Product(std::span<const Size> sizes) {
  Size product = 1;
  for (const Size& size : sizes) product = product * size;
  return product;
}

Sizes ToSizes(const Ints& numbers) { return {numbers.begin(), numbers.end()}; }

bool AllKnown(std::span<const Size> sizes) { return std::ranges::all_of(sizes, &Size::known); }

Ints Numbers(std::span<const Size> sizes) {
  Ints numbers;
  numbers.reserve(sizes.size());
  for (const Size& size : sizes) numbers.push_back(size.number());
  return numbers;
}

Builder* BuilderOf(std::span<const Size> sizes) {
  const auto found = std::ranges::find_if_not(sizes, &Size::known);
  return found == sizes.end() ? nullptr : found->builder_;
}

std::string ToString(const Size& size) {
  return size.known() ? std::to_string(size.number()) : SymbolsOf(size, size).Describe(size);
}

std::string ToString(const Sizes& sizes) {
  auto append = [](std::string* text, const Size& size) { *text += ToString(size); };
  return "[" + absl::StrJoin(sizes, ",", append) + "]";
}

Size RequireEqual(const Size& a, const Size& b, const std::string& what) {
  if (a == b) return a;
  if (a.known() && b.known()) Reject(what, ": expected ", b.number(), ", but found ", a.number());
  Symbols& symbols = SymbolsOf(a, b);
  symbols.Deduce(a, b);
  const bool b_is_better =
      b.known() || (!a.known() && symbols.NameOf(a).empty()) || symbols.IsOpen(a);
  return b_is_better ? b : a;
}

Sizes RequireEqual(const Sizes& a, const Sizes& b, const std::string& what) {
  auto can_agree = [](const Size& x, const Size& y) { return x == y || !x.known() || !y.known(); };
  if (!std::ranges::equal(a, b, can_agree)) {
    Reject(what, ": expected ", ToString(b), ", but found ", ToString(a));
  }
  Sizes agreed;
  for (size_t i = 0; i < a.size(); ++i) agreed.push_back(RequireEqual(a[i], b[i], what));
  return agreed;
}

void RequireAtLeast(const Size& size, const Size& least, const std::string& what) {
  if (size.known() && least.known() && size.number() < least.number()) {
    Reject(what, ": expected at least ", least.number(), ", but found ", size.number());
  }
}

}  // namespace onnxferry
