#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "onnx_emit/value.h"

namespace onnxferry {

struct Scope;

// What a named size turned out to be: a multiple of a product of other named sizes.
struct Deduction {
  int64_t factor = 1;
  Strings names;
};
using Deductions = std::map<std::string, Deduction>;

// The symbols that Sizes are made of, and how to compute each at run time.
class Symbols {
 public:
  explicit Symbols(Builder& builder) : builder_(builder) {}

  // Deductions cannot change Values that already exist. So a translation that has made new ones is
  // thrown away, and the next one assumes them from the start.
  void Assume(Deductions deductions) { assumed_ = std::move(deductions); }
  const Deductions& deduced() const { return deduced_; }
  // Notes what a == b implies. Rejects nothing.
  void Deduce(const Size& a, const Size& b);

  // A size of an input, or one that is open: left for its consumers to decide.
  Size Named(const std::string& name, bool open);
  // Empty unless the size is exactly one named symbol.
  std::string NameOf(const Size& size) const;
  bool IsOpen(const Size& size) const;

  // A new symbol for one axis of `x`.
  Size OfAxis(Value x, int64_t axis, bool may_be_zero);
  // From now on, `size` is read from that axis, if it is a named symbol with no source yet.
  void ReadFrom(const Size& size, Value input, int64_t axis);
  Size OfValue(Value x);
  // The result of an ONNX operator on two sizes.
  Size Combine(const std::string& op, const Size& a, const Size& b);
  Size Sum(const Size& a, const Size& b);

  // Sizes of inputs are taken to be positive; those that depend on data are not.
  bool MayBeZero(const Size& size) const;
  // Whether the size can be computed in `scope`.
  bool IsVisible(const Size& size, const Scope& scope) const;
  // int64[1].
  Value Compute(const Size& size);
  std::string Describe(const Size& size) const;

 private:
  struct Symbol {
    std::string name;
    std::function<Value()> compute;
    std::vector<int> operands;  // The symbols that `compute` reads.
    int depth = 0;              // Of the outermost scope that can compute it.
    bool open = false;
    bool may_be_zero = false;
    Size base;  // Where `offset` is not 0, the symbol is base + offset.
    int64_t offset = 0;
  };

  Size Add(Symbol symbol);
  const Symbol* Bare(const Size& size) const;
  int Depth(const Size& size) const;
  bool IsComputed(int id) const;
  Value ComputeSymbol(int id);
  void DeduceOneWay(const Size& unknown, const Size& value);

  Builder& builder_;
  std::vector<Symbol> symbols_;
  absl::flat_hash_map<std::string, Size> named_;
  absl::flat_hash_map<std::string, Size> combined_;
  absl::flat_hash_map<int, Value> computed_;
  absl::flat_hash_set<int> unread_;  // Named symbols that no input supplies yet.
  Deductions assumed_;
  Deductions deduced_;
};

}  // namespace onnxferry
