#include "runtime_check/kernels/sort.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "runtime_check/kernels/lanes.h"
#include "runtime_check/kernels/layout.h"
#include "runtime_check/kernels/movement.h"
#include "runtime_check/kernels/parallel.h"

namespace onnxferry::kernels {
namespace {

template <typename T>
bool Precedes(const T& a, const T& b) {
  if constexpr (std::is_floating_point_v<T>) {
    if (std::isnan(b)) return !std::isnan(a);
  }
  return a < b;
}

template <typename T>
void SortRow(const T* row, Order order, int64_t count, Ints& positions) {
  auto before = [&](int64_t i, int64_t j) {
    if (Precedes(row[i], row[j])) return order == Order::kAscending;
    if (Precedes(row[j], row[i])) return order == Order::kDescending;
    return i < j;
  };
  std::iota(positions.begin(), positions.end(), 0);
  std::nth_element(positions.begin(), positions.begin() + count, positions.end(), before);
  std::sort(positions.begin(), positions.begin() + count, before);
}

Groups GroupRows(int64_t count, absl::FunctionRef<bool(int64_t, int64_t)> before) {
  Ints sorted(count);
  std::iota(sorted.begin(), sorted.end(), 0);
  std::ranges::stable_sort(sorted, before);
  Groups groups = {.group_of = Ints(count)};
  for (int64_t row : sorted) {
    if (groups.first.empty() || before(groups.first.back(), row)) {
      groups.first.push_back(row);
      groups.sizes.push_back(0);
    }
    ++groups.sizes.back();
    groups.group_of[row] = std::ssize(groups.first) - 1;
  }
  return groups;
}

}  // namespace

Tensor TopPositions(const Tensor& x, int64_t axis, Order order, int64_t count) {
  const AxisSplit split = SplitAt(x.shape(), axis);
  Require(count >= 0 && count <= split.size, "cannot take the top ", count, " of ", split.size,
          " elements");
  const int64_t last = x.rank() - 1;
  const Tensor rows = MoveAxis(x, axis, last);
  Tensor out = Tensor::Uninitialized(kInt64, WithSize(rows.shape(), last, count));
  int64_t* to = out.mutable_values<int64_t>().data();
  WithLane(x.dtype(), [&]<typename T>(T) {
    if (out.count() == 0) return;
    const Tensor wide = rows.As(DTypeOf<T>());
    ParallelFor(split.lines(), 32 * split.size, [&](int64_t begin, int64_t end) {
      Ints positions(split.size);
      for (int64_t line = begin; line < end; ++line) {
        SortRow(&wide.values<T>()[line * split.size], order, count, positions);
        std::copy_n(positions.begin(), count, to + line * count);
      }
    });
  });
  return MoveAxis(out, last, axis);
}

Tensor ArgSort(const Tensor& x, int64_t axis, Order order) {
  return TopPositions(x, axis, order, x.size(axis));
}

Groups GroupEqualSlices(const Tensor& x, int64_t axis) {
  const AxisSplit split = SplitAt(x.shape(), axis);
  auto group = [&]<typename T>(const T&) {
    const Tensor rows = MoveAxis(x, axis, 0).As(DTypeOf<T>());
    const std::span<const T> values = rows.values<T>();
    auto row = [&](int64_t i) { return values.subspan(i * split.lines(), split.lines()); };
    return GroupRows(split.size, [&](int64_t i, int64_t j) {
      return std::ranges::lexicographical_compare(row(i), row(j), Precedes<T>);
    });
  };
  return x.dtype() == kString ? group(std::string()) : WithLane(x.dtype(), group);
}

}  // namespace onnxferry::kernels
