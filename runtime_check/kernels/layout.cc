#include "runtime_check/kernels/layout.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>

#include "runtime_check/kernels/lanes.h"
#include "runtime_check/kernels/parallel.h"
#include "runtime_check/kernels/wide.h"

namespace onnxferry::kernels {
namespace {

constexpr int64_t kBlockSize = 2048;
constexpr int64_t kTileSize = 16;

template <typename T>
void CopyRun(const T* from, int64_t stride, int64_t count, T* to) {
  if (stride == 1) {
    std::copy_n(from, count, to);
  } else if (stride == 0) {
    std::fill_n(to, count, *from);
  } else {
    for (int64_t i = 0; i < count; ++i) to[i] = from[i * stride];
  }
}

// Going through a local tile turns the strided accesses into shuffles of whole vectors.
template <typename T>
void TransposeTile(const T* from, int64_t from_gap, T* to, int64_t to_gap) {
  T tile[kTileSize * kTileSize];
  T turned[kTileSize * kTileSize];
  for (int64_t i = 0; i < kTileSize; ++i) {
    std::memcpy(tile + i * kTileSize, from + i * from_gap, sizeof(T) * kTileSize);
  }
  for (int64_t i = 0; i < kTileSize; ++i) {
#pragma GCC unroll kTileSize
    for (int64_t j = 0; j < kTileSize; ++j) turned[j * kTileSize + i] = tile[i * kTileSize + j];
  }
  for (int64_t j = 0; j < kTileSize; ++j) {
    std::memcpy(to + j * to_gap, turned + j * kTileSize, sizeof(T) * kTileSize);
  }
}

// One thread's window on an operand of ForEachBlock.
class BlockReader {
 public:
  BlockReader(const Tensor& x, const Shape& shape, int64_t total) : x_(x) {
    if (x.count() == total) return;
    view_ = StridedView::Broadcast(x, shape);
    buffer_ = Tensor::Uninitialized(x.dtype(), {std::min(total, kBlockSize)});
    if (x.count() == 1) view_->Read(0, buffer_.count(), MutableStorage(buffer_));
  }

  const void* Read(int64_t first, int64_t count) {
    if (!view_) return Storage<std::byte>(x_) + first * SizeOf(x_.dtype());
    if (x_.count() > 1) view_->Read(first, count, MutableStorage(buffer_));
    return Storage(buffer_);
  }

 private:
  const Tensor& x_;
  std::optional<StridedView> view_;
  Tensor buffer_;
};

}  // namespace

AxisSplit SplitAt(const Shape& shape, int64_t axis) {
  Require(axis >= 0 && axis < std::ssize(shape), "axis ", axis, " is out of range for rank ",
          shape.size());
  const std::span<const int64_t> sizes = shape;
  return {NumElements(sizes.first(axis)), shape[axis], NumElements(sizes.subspan(axis + 1))};
}

Shape WithSize(Shape shape, int64_t axis, int64_t size) {
  SplitAt(shape, axis);
  shape[axis] = size;
  return shape;
}

Ints StridesOf(const Shape& shape) {
  Ints strides(shape.size(), 1);
  for (int64_t i = std::ssize(shape) - 1; i > 0; --i) strides[i - 1] = strides[i] * shape[i];
  return strides;
}

Shape BroadcastShapes(const Shape& a, const Shape& b) {
  if (a.size() < b.size()) return BroadcastShapes(b, a);
  Shape shape = a;
  for (size_t i = 0; i < b.size(); ++i) {
    int64_t& size = shape[a.size() - b.size() + i];
    if (size == 1) size = b[i];
    if (b[i] != size && b[i] != 1) {
      Reject("shapes ", ToString(a), " and ", ToString(b), " do not broadcast");
    }
  }
  return shape;
}

StridedView::StridedView(Tensor x, Shape shape, const Ints& strides, int64_t offset)
    : x_(std::move(x)), shape_(std::move(shape)), offset_(offset) {
  Require(x_.defined(), "a required input is missing");
  Require(strides.size() == shape_.size(), "expected a stride for each axis");
  if (NumElements(shape_) > 0) {
    auto require_inside = [](bool inside) { Require(inside, "a view reaches outside its tensor"); };
    require_inside(offset >= 0 && offset < x_.count());
    int64_t lowest = offset;
    int64_t highest = offset;
    for (int64_t i = std::ssize(shape_) - 1; i >= 0; --i) {
      if (shape_[i] == 1) continue;
      const int64_t longest = x_.count() / (shape_[i] - 1);
      require_inside(strides[i] >= -longest && strides[i] <= longest);
      (strides[i] < 0 ? lowest : highest) += strides[i] * (shape_[i] - 1);
      if (!axes_.empty() && strides[i] == axes_.back().size * axes_.back().stride) {
        axes_.back().size *= shape_[i];
      } else {
        axes_.push_back({shape_[i], strides[i]});
      }
    }
    require_inside(lowest >= 0 && highest < x_.count());
  }
  if (axes_.empty()) axes_.push_back({1, 1});
}

StridedView StridedView::Broadcast(const Tensor& x, const Shape& shape) {
  if (BroadcastShapes(shape, x.shape()) != shape) {
    Reject("shape ", ToString(x.shape()), " does not broadcast to ", ToString(shape));
  }
  Ints strides = StridesOf(x.shape());
  for (int64_t i = 0; i < x.rank(); ++i) {
    if (x.size(i) == 1) strides[i] = 0;
  }
  strides.insert(strides.begin(), shape.size() - strides.size(), 0);
  return {x, shape, strides};
}

void StridedView::Read(int64_t first, int64_t count, void* out) const {
  std::array<int64_t, kMaxRank> index;
  int64_t position = offset_;
  for (size_t i = 0; i < axes_.size(); ++i) {
    index[i] = first % axes_[i].size;
    first /= axes_[i].size;
    position += index[i] * axes_[i].stride;
  }
  WithStorage(x_.dtype(), [&]<typename T>(const T&) {
    const T* from = Storage<T>(x_);
    const Axis row = axes_[0];
    for (T *to = static_cast<T*>(out), *end = to + count; to != end;) {
      const int64_t run = std::min(row.size - index[0], end - to);
      CopyRun(from + position, row.stride, run, to);
      to += run;
      position -= index[0] * row.stride;
      index[0] = 0;
      for (size_t i = 1; i < axes_.size(); ++i) {
        position += axes_[i].stride;
        if (++index[i] < axes_[i].size) break;
        position -= axes_[i].size * axes_[i].stride;
        index[i] = 0;
      }
    }
  });
}

// Works on several output rows at once, so that each cache line of the source is fetched once.
void StridedView::ReadTransposed(size_t dense_axis, Tensor& out) const {
  const Axis row = axes_[0];
  const int64_t height = axes_[dense_axis].size;
  const int64_t tiles = (height + kTileSize - 1) / kTileSize;
  int64_t row_gap = 1;
  for (size_t i = 0; i < dense_axis; ++i) row_gap *= axes_[i].size;

  auto copy_strip = [&]<typename T>(int64_t strip, const T* from, T* to) {
    const int64_t top = strip % tiles * kTileSize;
    from += offset_ + top;
    to += top * row_gap;
    int64_t rest = strip / tiles;
    int64_t gap = row.size;
    for (size_t i = 1; i < axes_.size(); gap *= axes_[i++].size) {
      if (i == dense_axis) continue;
      from += rest % axes_[i].size * axes_[i].stride;
      to += rest % axes_[i].size * gap;
      rest /= axes_[i].size;
    }
    int64_t left = 0;
    if constexpr (sizeof(T) == sizeof(float)) {
      WithWidestVectors([&] {
        for (; top + kTileSize <= height && left + kTileSize <= row.size; left += kTileSize) {
          TransposeTile(from + left * row.stride, row.stride, to + left, row_gap);
        }
      });
    }
    for (; left < row.size; left += kTileSize) {
      const int64_t width = std::min(kTileSize, row.size - left);
      for (int64_t r = 0; r < std::min(kTileSize, height - top); ++r) {
        CopyRun(from + left * row.stride + r, row.stride, width, to + r * row_gap + left);
      }
    }
  };
  WithStorage(x_.dtype(), [&]<typename T>(const T&) {
    const int64_t strips = out.count() / row.size / height * tiles;
    ParallelFor(strips, kTileSize * row.size, [&](int64_t begin, int64_t end) {
      const T* from = Storage<T>(x_);
      T* to = MutableStorage<T>(out);
      for (int64_t strip = begin; strip < end; ++strip) copy_strip(strip, from, to);
    });
  });
}

Tensor StridedView::ToTensor() const {
  const int64_t count = NumElements(shape_);
  if (count == x_.count() && axes_.size() == 1 && axes_[0].stride == 1) return x_.Reshaped(shape_);
  Tensor out = Tensor::Uninitialized(x_.dtype(), shape_);
  if (count == 0) return out;
  const size_t dense_axis = std::ranges::find(axes_, 1, &Axis::stride) - axes_.begin();
  if (axes_[0].stride > 1 && dense_axis < axes_.size()) {
    ReadTransposed(dense_axis, out);
  } else {
    ParallelFor(count, 1, [&](int64_t begin, int64_t end) {
      Read(begin, end - begin, MutableStorage<std::byte>(out) + begin * SizeOf(out.dtype()));
    });
  }
  return out;
}

void ForEachBlock(std::span<const Tensor> operands, const Shape& shape,
                  absl::FunctionRef<void(const void* const*, int64_t, int64_t)> body) {
  const int64_t total = NumElements(shape);
  if (total == 0) return;
  ParallelFor(total, 2, [&](int64_t begin, int64_t end) {
    std::vector<BlockReader> readers;
    for (const Tensor& operand : operands) readers.emplace_back(operand, shape, total);
    std::vector<const void*> blocks(readers.size());
    for (int64_t first = begin; first < end; first += kBlockSize) {
      const int64_t count = std::min(kBlockSize, end - first);
      for (size_t i = 0; i < readers.size(); ++i) blocks[i] = readers[i].Read(first, count);
      body(blocks.data(), first, count);
    }
  });
}

}  // namespace onnxferry::kernels
