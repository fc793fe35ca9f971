#include "runtime_check/kernels/elementwise.h"

#include <algorithm>
#include <functional>

#include "runtime_check/kernels/layout.h"

namespace onnxferry::kernels {

Tensor internal::Apply(const Tensor& a, const Tensor* b, DType lane, bool tests,
                       BlockFormula formula) {
  Tensors operands = {a.As(lane)};
  Shape shape = a.shape();
  if (b) {
    RequireSameDType(a, *b);
    operands.push_back(b->As(lane));
    shape = BroadcastShapes(shape, b->shape());
  }
  Tensor out = Tensor::Uninitialized(tests ? kBool : lane, shape);
  std::byte* data = MutableStorage<std::byte>(out);
  const size_t size = SizeOf(out.dtype());
  ForEachBlock(operands, shape, [&](const void* const* blocks, int64_t first, int64_t count) {
    formula(blocks, data + first * size, count);
  });
  return tests ? out : out.As(a.dtype());
}

Tensor Add(const Tensor& a, const Tensor& b) { return Zip(a, b, std::plus()); }
Tensor Subtract(const Tensor& a, const Tensor& b) { return Zip(a, b, std::minus()); }
Tensor Multiply(const Tensor& a, const Tensor& b) { return Zip(a, b, std::multiplies()); }

void RequireDivisible(const Tensor& divisor) {
  if (IsFloat(divisor.dtype())) return;
  const Tensor nonzero = divisor.As(kBool);
  Require(std::ranges::all_of(nonzero.values<bool>(), std::identity()), "integer division by zero");
}

Tensor Divide(const Tensor& a, const Tensor& b) {
  if (a.count() > 0) RequireDivisible(b);
  return Zip(a, b, []<typename T>(T u, T v) {
    // The processor traps on the lowest integer divided by -1.
    return std::is_same_v<T, int64_t> && v == T(-1) ? -u : u / v;
  });
}

Tensor Maximum(const Tensor& a, const Tensor& b) {
  return Zip(a, b, [](auto u, auto v) { return Larger(u, v); });
}

Tensor Minimum(const Tensor& a, const Tensor& b) {
  return Zip(a, b, [](auto u, auto v) { return Smaller(u, v); });
}

Tensor Equal(const Tensor& a, const Tensor& b) {
  if (a.dtype() == kString) return ZipIn<std::string>(a, b, std::equal_to());
  return Zip(a, b, std::equal_to());
}

Tensor Where(const Tensor& condition, const Tensor& a, const Tensor& b) {
  RequireSameDType(a, b);
  const Shape shape = BroadcastShapes(condition.shape(), BroadcastShapes(a.shape(), b.shape()));
  const Tensor operands[] = {condition.As(kBool), a, b};
  Tensor out = Tensor::Uninitialized(a.dtype(), shape);
  WithStorage(a.dtype(), [&]<typename T>(const T&) {
    ForEachBlock(operands, shape, [&](const void* const* blocks, int64_t first, int64_t count) {
      const auto* holds = static_cast<const uint8_t*>(blocks[0]);
      const auto* u = static_cast<const T*>(blocks[1]);
      const auto* v = static_cast<const T*>(blocks[2]);
      T* to = MutableStorage<T>(out) + first;
      for (int64_t i = 0; i < count; ++i) {
        const T if_true = u[i];  // Loading both sides lets the loop go without branches.
        const T if_false = v[i];
        to[i] = holds[i] ? if_true : if_false;
      }
    });
  });
  return out;
}

}  // namespace onnxferry::kernels
