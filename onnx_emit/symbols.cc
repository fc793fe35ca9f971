#include "onnx_emit/symbols.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "core/vectors.h"
#include "onnx_emit/graph.h"
#include "onnx_emit/ops.h"

namespace onnxferry {
namespace {

std::function<Value()> AxisReader(Value x, int64_t axis) {
  return [x, axis] { return Gather(Emit("Shape", {x}), x.builder().Vector({axis})); };
}

}  // namespace

Size Symbols::Add(Symbol symbol) {
  Size size = 1;
  size.symbols_ = {static_cast<int>(symbols_.size())};
  size.builder_ = &builder_;
  symbols_.push_back(std::move(symbol));
  return size;
}

const Symbols::Symbol* Symbols::Bare(const Size& size) const {
  return size.factor_ == 1 && size.symbols_.size() == 1 ? &symbols_[size.symbols_[0]] : nullptr;
}

Size Symbols::Named(const std::string& name, bool open) {
  if (const auto found = named_.find(name); found != named_.end()) return found->second;
  Size size;
  if (auto assumed = assumed_.extract(name)) {
    size = assumed.mapped().factor;
    for (const std::string& other : assumed.mapped().names) size = size * Named(other, false);
  } else {
    // Until it has a source, it is read from a stand-in, so that translation can go on.
    auto stand_in = [this, name] { return builder_.Input(name, kInt64, {1}); };
    size = Add({.name = name, .compute = stand_in, .open = open});
    unread_.insert(size.symbols_[0]);
  }
  return named_[name] = size;
}

void Symbols::ReadFrom(const Size& size, Value input, int64_t axis) {
  if (Bare(size) && unread_.erase(size.symbols_[0]) > 0) {
    symbols_[size.symbols_[0]].compute = AxisReader(input, axis);
    computed_.clear();  // Some may have read the stand-in.
  }
}

std::string Symbols::NameOf(const Size& size) const { return Bare(size) ? Bare(size)->name : ""; }

bool Symbols::IsOpen(const Size& size) const {
  return std::ranges::any_of(size.symbols_, [&](int id) { return symbols_[id].open; });
}

void Symbols::Deduce(const Size& a, const Size& b) {
  // The younger symbol gives way, so that deductions never form a cycle.
  const bool a_first = IsOpen(a) != IsOpen(b) ? IsOpen(a) : a.symbols_ > b.symbols_;
  DeduceOneWay(a_first ? a : b, a_first ? b : a);
}

void Symbols::DeduceOneWay(const Size& unknown, const Size& value) {
  if (unknown.symbols_.size() != 1 || value.factor_ % unknown.factor_ != 0) return;
  const Symbol& symbol = symbols_[unknown.symbols_[0]];
  if (symbol.name.empty()) return;
  Deduction deduction{value.factor_ / unknown.factor_};
  for (int id : value.symbols_) {
    if (symbols_[id].name.empty() || id == unknown.symbols_[0]) return;
    deduction.names.push_back(symbols_[id].name);
  }
  // An input's size must stay a number or a name, which is all that ONNX can declare.
  const bool declarable = value.known() || (deduction.factor == 1 && deduction.names.size() == 1);
  if (symbol.open || declarable) deduced_.emplace(symbol.name, std::move(deduction));
}

Size Symbols::OfAxis(Value x, int64_t axis, bool may_be_zero) {
  return Add({.compute = AxisReader(x, axis),
              .depth = x.node()->scope->depth,
              .may_be_zero = may_be_zero});
}

Size Symbols::OfValue(Value x) {
  return Add({.compute = [x] { return Reshape(Cast(x, kInt64), {1}); },
              .depth = x.node()->scope->depth,
              .may_be_zero = true});
}

Size Symbols::Combine(const std::string& op, const Size& a, const Size& b) {
  const std::string key = absl::StrCat(op, a.factor_, "*", absl::StrJoin(a.symbols_, "*"), ",",
                                       b.factor_, "*", absl::StrJoin(b.symbols_, "*"));
  if (const auto found = combined_.find(key); found != combined_.end()) return found->second;
  auto compute = [this, op, a, b] { return Emit(op, {Compute(a), Compute(b)}); };
  return combined_[key] = Add({.compute = compute,
                               .operands = Joined(a.symbols_, b.symbols_),
                               .depth = std::max(Depth(a), Depth(b)),
                               .may_be_zero = MayBeZero(a) || MayBeZero(b)});
}

Size Symbols::Sum(const Size& a, const Size& b) {
  if (a.known()) return Sum(b, a);
  if (a.symbols_ == b.symbols_) {
    Size unit = a;
    unit.factor_ = 1;
    return unit * (a.factor_ + b.factor_);
  }
  if (!b.known()) return Combine("Add", a, b);
  // Offsets are gathered, so that (n + 2) - 2 is n again.
  const Symbol* shifted = Bare(a) && Bare(a)->offset != 0 ? Bare(a) : nullptr;
  Size base = shifted ? shifted->base : a;
  const int64_t offset = b.factor_ + (shifted ? shifted->offset : 0);
  if (offset == 0) return base;
  Size sum = Combine("Add", base, offset);
  symbols_[sum.symbols_[0]].base = base;
  symbols_[sum.symbols_[0]].offset = offset;
  return sum;
}

bool Symbols::MayBeZero(const Size& size) const {
  return size == 0 ||
         std::ranges::any_of(size.symbols_, [&](int id) { return symbols_[id].may_be_zero; });
}

int Symbols::Depth(const Size& size) const {
  int depth = 0;
  for (int id : size.symbols_) depth = std::max(depth, symbols_[id].depth);
  return depth;
}

bool Symbols::IsVisible(const Size& size, const Scope& scope) const {
  return Depth(size) <= scope.depth;
}

bool Symbols::IsComputed(int id) const {
  const auto found = computed_.find(id);
  if (found == computed_.end()) return false;
  const Scope* scope = builder_.graph().scope;
  while (scope && scope != found->second.node()->scope) scope = scope->parent;
  return scope != nullptr;
}

// Operands come first, without recursion: each layer of a deep network may derive another size.
Value Symbols::ComputeSymbol(int id) {
  for (std::vector<int> pending = {id}; !pending.empty();) {
    const int next = pending.back();
    if (IsComputed(next)) {
      pending.pop_back();
      continue;
    }
    const Symbol symbol = symbols_[next];  // A copy, since computing may add symbols.
    const auto missing =
        std::ranges::find_if_not(symbol.operands, [&](int operand) { return IsComputed(operand); });
    if (missing != symbol.operands.end()) {
      pending.push_back(*missing);
    } else {
      computed_[next] = symbol.compute();
    }
  }
  return computed_.at(id);
}

Value Symbols::Compute(const Size& size) {
  Value product;
  if (size.factor_ != 1 || size.known()) product = builder_.Vector({size.factor_});
  for (int id : size.symbols_) {
    const Value factor = ComputeSymbol(id);
    product = product.defined() ? factor * product : factor;
  }
  return product;
}

std::string Symbols::Describe(const Size& size) const {
  Strings factors;
  if (size.factor_ != 1) factors.push_back(absl::StrCat(size.factor_));
  for (int id : size.symbols_) {
    if (symbols_[id].name.empty() || symbols_[id].open) return "?";
    factors.push_back(symbols_[id].name);
  }
  return absl::StrJoin(factors, "*");
}

}  // namespace onnxferry
