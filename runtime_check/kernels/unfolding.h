#pragma once

#include <algorithm>
#include <vector>

#include "runtime_check/kernels/window.h"

namespace onnxferry::kernels {

// The map between one image plane and a matrix with a row for each tap of a window, and a column
// for each of some of the window's positions. It is worked out once and used for every channel.
class Unfolding {
 public:
  // `columns` picks from the row-major grid of `positions`. The window's outputs are not used.
  Unfolding(const Window& window, const Shape& image, const Shape& positions, Interval columns);

  // The number of elements in the matrix.
  int64_t count() const { return count_; }

  // Copies the plane into the matrix. Places that lie on padding are left as they are.
  template <typename T>
  void Gather(const T* plane, T* matrix) const {
    for (const Run& run : runs_) {
      const T* from = plane + run.in_plane;
      T* to = matrix + run.in_matrix;
      if (step_ == 1) {
        std::copy_n(from, run.length, to);
      } else if (step_ == 2) {  // Vectorises only with a step that the compiler knows.
#pragma omp simd
        for (int64_t i = 0; i < run.length; ++i) to[i] = from[2 * i];
      } else {
        for (int64_t i = 0; i < run.length; ++i) to[i] = from[i * step_];
      }
    }
  }

  // Adds the matrix into the plane.
  template <typename T>
  void Scatter(const T* matrix, T* plane) const {
    for (const Run& run : runs_) {
      const T* from = matrix + run.in_matrix;
      T* to = plane + run.in_plane;
      for (int64_t i = 0; i < run.length; ++i) to[i * step_] += from[i];
    }
  }

 private:
  // Neighbours in a row of the matrix, which are `step_` apart in the plane.
  struct Run {
    int64_t in_plane;
    int64_t in_matrix;
    int64_t length;
  };

  std::vector<Run> runs_;
  int64_t step_;
  int64_t count_;
};

// The sizes of the window's kernel.
Shape KernelSizes(const Window& window);

// The sizes after the batch and the channels.
inline Shape SpatialSizes(const Shape& shape) { return {shape.begin() + 2, shape.end()}; }

}  // namespace onnxferry::kernels
