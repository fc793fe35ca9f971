#pragma once

// The build targets every x86-64 processor, whose vectors hold four floats. The few loops that a
// model spends its time in are compiled for the wider ones too. They must give the same result at
// every width, so they leave the order of no floating-point sum to the compiler.

namespace onnxferry::kernels {

namespace internal {

template <typename Loop>
[[gnu::flatten]] auto AsBuilt(const Loop& loop) {
  return loop();
}

#ifdef __x86_64__
template <typename Loop>
[[gnu::target("avx2"), gnu::flatten]] auto WithAvx2(const Loop& loop) {
  return loop();
}

template <typename Loop>
[[gnu::target("avx512f,avx512vl,avx512bw,avx512dq"), gnu::flatten]] auto WithAvx512(
    const Loop& loop) {
  return loop();
}
#endif

}  // namespace internal

// Returns `loop()`, which is compiled, with all that it calls, for this processor's widest vectors.
template <typename Loop>
auto WithWidestVectors(const Loop& loop) {
#ifdef __x86_64__
  // Every processor that has this part of AVX-512 has the other three.
  if (__builtin_cpu_supports("avx512vl")) return internal::WithAvx512(loop);
  if (__builtin_cpu_supports("avx2")) return internal::WithAvx2(loop);
#endif
  return internal::AsBuilt(loop);
}

}  // namespace onnxferry::kernels
