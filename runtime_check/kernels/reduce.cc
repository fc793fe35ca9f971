#include "runtime_check/kernels/reduce.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>

#include "runtime_check/kernels/elementwise.h"
#include "runtime_check/kernels/fold.h"
#include "runtime_check/kernels/layout.h"
#include "runtime_check/kernels/movement.h"
#include "runtime_check/kernels/parallel.h"

namespace onnxferry::kernels {
namespace {

Shape ReducedShape(const Shape& shape, const Ints& axes, bool keep_dims) {
  Shape reduced;
  for (int64_t axis = 0; axis < std::ssize(shape); ++axis) {
    const bool stays = std::ranges::find(axes, axis) == axes.end();
    if (stays || keep_dims) reduced.push_back(stays ? shape[axis] : 1);
  }
  return reduced;
}

// Rearranges x as [outer, the reduced axes, inner], which copies only if those are not adjacent.
Tensor GroupAxes(const Tensor& x, Ints axes) {
  std::ranges::sort(axes);
  int64_t size = 1;
  for (int64_t axis : axes) size *= SplitAt(x.shape(), axis).size;
  Ints order;
  std::ranges::set_difference(AllAxes(axes.back()), axes, std::back_inserter(order));
  int64_t outer = 1;
  for (int64_t axis : order) outer *= x.size(axis);
  order.insert(order.end(), axes.begin(), axes.end());
  for (int64_t axis = axes.back() + 1; axis < x.rank(); ++axis) order.push_back(axis);
  return Transpose(x, order).Reshaped({outer, size, SplitAt(x.shape(), axes.back()).inner});
}

template <typename T, typename Total, typename Combine>
Tensor FoldMiddleAxis(const Tensor& x, Total identity, const Combine& combine) {
  const AxisSplit split = SplitAt(x.shape(), 1);
  Tensor out = Tensor::Uninitialized(DTypeOf<Total>(), {split.lines()});
  const T* from = x.values<T>().data();
  Total* to = out.mutable_values<Total>().data();
  ParallelFor(split.lines(), split.size + 1, [&](int64_t line, int64_t end) {
    while (line < end) {
      const T* start = from + split.LineStart(line);
      const int64_t width = std::min(end - line, split.inner - line % split.inner);
      Total* totals = to + line;
      if (split.inner == 1) {
        *totals = Fold(start, split.size, identity, combine);
      } else {
        std::fill_n(totals, width, identity);
        for (int64_t i = 0; i < split.size; ++i, start += split.inner) {
          for (int64_t n = 0; n < width; ++n) totals[n] = combine(totals[n], Total(start[n]));
        }
      }
      line += width;
    }
  });
  return out;
}

// The ends of the dtype's range, in its lane.
template <typename T>
std::pair<T, T> RangeOf(DType dtype) {
  using Limits = std::numeric_limits<T>;
  if (Limits::has_infinity) return {-Limits::infinity(), Limits::infinity()};
  if (dtype == DTypeOf<T>()) return {Limits::lowest(), Limits::max()};
  return {Lowest(dtype), Highest(dtype)};
}

template <typename T>
Tensor ReduceMiddleAxis(const Tensor& grouped, Reduction reduction) {
  using Total = std::conditional_t<std::is_floating_point_v<T>, double, T>;
  const Tensor x = grouped.As(DTypeOf<T>());
  const auto [lowest, highest] = RangeOf<T>(grouped.dtype());
  if (reduction == Reduction::kMax) {
    return FoldMiddleAxis<T>(x, lowest, [](T a, T b) { return Larger(a, b); });
  }
  if (reduction == Reduction::kMin) {
    return FoldMiddleAxis<T>(x, highest, [](T a, T b) { return Smaller(a, b); });
  }
  if (reduction == Reduction::kProduct) return FoldMiddleAxis<T>(x, Total{1}, std::multiplies());
  const Tensor sum = FoldMiddleAxis<T>(x, Total{0}, std::plus());
  return reduction == Reduction::kSum ? sum : Divide(sum, Tensor::Scalar<Total>(x.size(1)));
}

template <typename Beats>
Tensor ArgBest(const Tensor& x, int64_t axis, bool keep_dims, Contest contest, const Beats& beats) {
  const AxisSplit split = SplitAt(x.shape(), axis);
  Require(split.size > 0, "axis ", axis, " is empty, so it has no extreme");
  Tensor out = Tensor::Uninitialized(kInt64, ReducedShape(x.shape(), {axis}, keep_dims));
  int64_t* positions = out.mutable_values<int64_t>().data();
  WithLane(x.dtype(), [&]<typename T>(T) {
    const Tensor wide = x.As(DTypeOf<T>());
    const T* from = wide.values<T>().data();
    auto wins = [&](T a, T b) {
      return beats(a, b) || (contest.last_wins_ties && a == b) ||
             (contest.nan_wins && std::isnan(a) && !std::isnan(b));
    };
    ParallelFor(split.lines(), split.size, [&](int64_t begin, int64_t end) {
      for (int64_t line = begin; line < end; ++line) {
        const T* start = from + split.LineStart(line);
        int64_t best = 0;
        for (int64_t i = 1; i < split.size; ++i) {
          if (wins(start[i * split.inner], start[best * split.inner])) best = i;
        }
        positions[line] = best;
      }
    });
  });
  return out;
}

template <typename Combine>
Tensor Cumulate(const Tensor& x, int64_t axis, bool exclusive, int identity,
                const Combine& combine) {
  const AxisSplit split = SplitAt(x.shape(), axis);
  if (x.count() == 0) return x;
  return WithLane(x.dtype(), [&]<typename T>(T) {
    Tensor out = x.As(DTypeOf<T>()).Clone();
    const std::span<T> values = out.mutable_values<T>();
    for (int64_t line = 0; line < split.lines(); ++line) {
      T total = identity;
      for (int64_t i = 0, at = split.LineStart(line); i < split.size; ++i, at += split.inner) {
        const T next = combine(total, values[at]);
        values[at] = exclusive ? total : next;
        total = next;
      }
    }
    return out.As(x.dtype());
  });
}

}  // namespace

Tensor Reduce(const Tensor& x, Reduction reduction, const Ints& axes, bool keep_dims) {
  if (axes.empty()) return x;
  const Tensor grouped = GroupAxes(x, axes);
  const Tensor totals =
      WithLane(x.dtype(), [&]<typename T>(T) { return ReduceMiddleAxis<T>(grouped, reduction); });
  return totals.As(x.dtype()).Reshaped(ReducedShape(x.shape(), axes, keep_dims));
}

Tensor ArgMax(const Tensor& x, int64_t axis, bool keep_dims, Contest contest) {
  return ArgBest(x, axis, keep_dims, contest, std::greater());
}

Tensor ArgMin(const Tensor& x, int64_t axis, bool keep_dims, Contest contest) {
  return ArgBest(x, axis, keep_dims, contest, std::less());
}

Tensor CumulativeSum(const Tensor& x, int64_t axis, bool exclusive) {
  return Cumulate(x, axis, exclusive, 0, std::plus());
}

Tensor CumulativeProduct(const Tensor& x, int64_t axis, bool exclusive) {
  return Cumulate(x, axis, exclusive, 1, std::multiplies());
}

Ints AllAxes(int64_t rank) {
  Ints axes(rank);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

}  // namespace onnxferry::kernels
