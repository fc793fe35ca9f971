// ONNX's DFT needs opset 17, and few runtimes have it. One Cooley-Tukey split makes the transform
// two matrix products whose weights grow only as n.

#include "onnx_emit/linalg/fourier.h"

#include <cmath>
#include <complex>
#include <numbers>

namespace onnxferry {
namespace {

constexpr int64_t kLargestFactor = 2048;

std::complex<double> RootOfUnity(int64_t power, int64_t n, Turn turn) {
  return std::polar(1.0, static_cast<int>(turn) * 2 * std::numbers::pi * (power % n) / n);
}

// Transforms the third axis of x [rows, m, n, 2].
Value ByMatrix(Value x, int64_t n, Turn turn) {
  std::vector<double> weights;
  for (int64_t j = 0; j < n; ++j) {
    for (std::complex<double> part : {std::complex(1.0, 0.0), std::complex(0.0, 1.0)}) {
      for (int64_t k = 0; k < n; ++k) {
        const std::complex<double> weight = part * RootOfUnity(j * k, n, turn);
        weights.insert(weights.end(), {weight.real(), weight.imag()});
      }
    }
  }
  const Value matrix = x.builder().Constant(Tensor::Of({2 * n, 2 * n}, weights).As(x.dtype()));
  return Reshape(MatMul(Reshape(x, {x.size(0), x.size(1), 2 * n}), matrix), x.shape());
}

// Multiplies element (j, k) of x [rows, m, n, 2] by the (j k)th power of the (m n)th root of unity.
Value Twiddled(Value x, int64_t m, int64_t n, Turn turn) {
  std::vector<double> cosines;
  std::vector<double> sines;
  for (int64_t i = 0; i < m * n; ++i) {
    const std::complex<double> root = RootOfUnity((i / n) * (i % n), m * n, turn);
    cosines.insert(cosines.end(), {root.real(), root.real()});
    sines.insert(sines.end(), {-root.imag(), root.imag()});
  }
  auto constant = [&](const std::vector<double>& values) {
    return x.builder().Constant(Tensor::Of({m, n, 2}, values).As(x.dtype()));
  };
  return x * constant(cosines) + Gather(x, x.builder().Vector({1, 0}), 3) * constant(sines);
}

}  // namespace

Value Fourier(Value x, Turn turn) {
  RequireAtLeast(x.size(1), 1, "the length of a Fourier transform");
  const int64_t n = x.size(1).number();
  auto small = static_cast<int64_t>(std::sqrt(n));
  while (n % small != 0) --small;
  const int64_t large = n / small;
  if (large > kLargestFactor) {
    Refuse("the length ", n, " of the Fourier transform is no product of two numbers up to ",
           kLargestFactor, "; end the graph before this node with --output");
  }
  const Value grid = Reshape(x, {x.size(0), small, large, 2});
  if (small == 1) return Reshape(ByMatrix(grid, n, turn), x.shape());
  const Value half = Twiddled(ByMatrix(MoveAxis(grid, 1, 2), small, turn), large, small, turn);
  return Reshape(MoveAxis(ByMatrix(MoveAxis(half, 1, 2), large, turn), 1, 2), x.shape());
}

}  // namespace onnxferry
