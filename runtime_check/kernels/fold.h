#pragma once

#include <array>
#include <cstdint>

namespace onnxferry::kernels {

// Combines adjacent elements in a fixed order of its own: several running totals advance side by
// side, which the compiler may vectorise. Combining with `identity` must change nothing.
template <typename T, typename Total, typename Combine>
[[gnu::always_inline]] inline Total Fold(const T* x, std::int64_t count, Total identity,
                                         const Combine& combine) {
  constexpr int kWidth = 16;
  Total total = identity;
  std::int64_t i = 0;
  if (count >= 2 * kWidth) {
    std::array<Total, kWidth> totals;
    totals.fill(identity);
    for (; i + kWidth <= count; i += kWidth) {
#pragma GCC unroll 1
      for (int k = 0; k < kWidth; ++k) totals[k] = combine(totals[k], Total(x[i + k]));
    }
#pragma GCC unroll 4
    for (int half = kWidth / 2; half > 0; half /= 2) {
      for (int k = 0; k < half; ++k) totals[k] = combine(totals[k], totals[k + half]);
    }
    total = totals[0];
  }
  for (; i < count; ++i) total = combine(total, Total(x[i]));
  return total;
}

}  // namespace onnxferry::kernels
