#pragma once

#include <algorithm>
#include <cmath>

namespace onnxferry {

// The weight that an element has at `distance` from the point that is sampled.

inline double LinearWeight(double distance) { return std::max(1 - std::abs(distance), 0.0); }

// Keys' cubic, whose slope at a distance of 1 is `a`.
inline double CubicWeight(double distance, double a) {
  const double d = std::abs(distance);
  if (d <= 1) return ((a + 2) * d - (a + 3)) * d * d + 1;
  return d < 2 ? a * (((d - 5) * d + 8) * d - 4) : 0;
}

}  // namespace onnxferry
