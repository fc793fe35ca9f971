#include "runtime_check/kernels/indexing.h"

#include <algorithm>
#include <numeric>

#include "runtime_check/kernels/elementwise.h"
#include "runtime_check/kernels/layout.h"
#include "runtime_check/kernels/parallel.h"

namespace onnxferry::kernels {
namespace {

int64_t ResolveIndex(int64_t index, int64_t size) {
  if (index < -size || index >= size) Reject("index ", index, " is out of range for size ", size);
  return index < 0 ? index + size : index;
}

// Rows of a tensor that is seen as a matrix, and the shape that they take together.
struct Selection {
  Ints rows;
  int64_t width;
  Shape shape;
};

Selection SelectElements(const Tensor& x, const Tensor& indices, int64_t axis) {
  const AxisSplit split = SplitAt(x.shape(), axis);
  Require(indices.rank() == x.rank(), "the indices have rank ", indices.rank(),
          ", but the data has rank ", x.rank());
  for (int64_t i = 0; i < x.rank(); ++i) {
    if (i == axis || indices.size(i) <= x.size(i)) continue;
    Reject("indices ", ToString(indices.shape()), " are larger than data ", ToString(x.shape()));
  }
  Ints strides = StridesOf(x.shape());
  strides[axis] = 0;
  Ints rows = indices.ToVector<int64_t>();
  Ints place(x.rank());
  int64_t line_start = 0;
  for (int64_t& row : rows) {
    row = line_start + ResolveIndex(row, split.size) * split.inner;
    for (int64_t i = x.rank() - 1; i >= 0; --i) {
      line_start += strides[i];
      if (++place[i] < indices.shape()[i]) break;
      line_start -= place[i] * strides[i];
      place[i] = 0;
    }
  }
  return {std::move(rows), 1, indices.shape()};
}

Selection SelectSlices(const Tensor& x, const Tensor& indices, int64_t batch_rank) {
  const std::span<const int64_t> sizes = x.shape();
  const int64_t depth = indices.size(-1);
  if (batch_rank < 0 || batch_rank >= indices.rank() || batch_rank + depth > x.rank() ||
      !std::equal(sizes.begin(), sizes.begin() + batch_rank, indices.shape().begin())) {
    Reject("indices ", ToString(indices.shape()), " do not fit data ", ToString(x.shape()));
  }
  Shape shape(indices.shape().begin(), indices.shape().end() - 1);
  Ints rows(NumElements(shape));
  const int64_t per_batch = NumElements(std::span(shape).subspan(batch_rank));
  const Ints coordinates = indices.ToVector<int64_t>();
  for (int64_t i = 0; i < std::ssize(rows); ++i) {
    rows[i] = i / per_batch;
    for (int64_t k = 0; k < depth; ++k) {
      const int64_t size = sizes[batch_rank + k];
      rows[i] = rows[i] * size + ResolveIndex(coordinates[i * depth + k], size);
    }
  }
  const std::span<const int64_t> slice = sizes.subspan(batch_rank + depth);
  shape.insert(shape.end(), slice.begin(), slice.end());
  return {std::move(rows), NumElements(slice), std::move(shape)};
}

// Reads the selection from each of the `planes` equal matrices that x consists of.
Tensor Read(const Tensor& x, const Selection& selection, int64_t planes = 1) {
  Tensor out = Tensor::Uninitialized(x.dtype(), selection.shape);
  if (out.count() == 0) return out;
  const int64_t count = std::ssize(selection.rows);
  const int64_t width = selection.width;
  WithStorage(x.dtype(), [&]<typename T>(const T&) {
    ParallelFor(planes * count, width + 1, [&](int64_t begin, int64_t end) {
      const int64_t plane_size = x.count() / planes;
      const T* plane = Storage<T>(x) + begin / count * plane_size;
      T* to = MutableStorage<T>(out);
      for (int64_t i = begin, k = begin % count; i < end; ++i) {
        if (width == 1) {
          to[i] = plane[selection.rows[k]];
        } else {
          std::copy_n(plane + selection.rows[k] * width, width, to + i * width);
        }
        if (++k < count) continue;
        k = 0;
        plane += plane_size;
      }
    });
  });
  return out;
}

template <typename T>
T Updated(T old, T value, Update update) {
  if (update == Update::kAdd) return old + value;
  if (update == Update::kMultiply) return old * value;
  return update == Update::kMax ? Larger(old, value) : Smaller(old, value);
}

Tensor Write(const Tensor& x, const Selection& selection, const Tensor& updates, Update update) {
  RequireSameDType(x, updates);
  if (updates.shape() != selection.shape) {
    Reject("expected updates of shape ", ToString(selection.shape), ", but found ",
           ToString(updates.shape()));
  }
  auto write = [&]<typename T>(const T* from, T* to, const auto& merge) {
    for (int64_t row : selection.rows) {
      for (int64_t i = 0; i < selection.width; ++i) merge(to[row * selection.width + i], *from++);
    }
  };
  if (update == Update::kReplace) {
    Tensor out = x.Clone();
    WithStorage(x.dtype(), [&]<typename T>(const T&) {
      write(Storage<T>(updates), MutableStorage<T>(out), [](T& to, const T& from) { to = from; });
    });
    return out;
  }
  return WithLane(x.dtype(), [&]<typename T>(T) {
    Tensor out = x.As(DTypeOf<T>()).Clone();
    write(Storage<T>(updates.As(out.dtype())), MutableStorage<T>(out),
          [&](T& to, T from) { to = Updated(to, from, update); });
    return out.As(x.dtype());
  });
}

}  // namespace

Tensor Gather(const Tensor& x, const Tensor& indices, int64_t axis) {
  const AxisSplit split = SplitAt(x.shape(), axis);
  Ints rows = indices.ToVector<int64_t>();
  for (int64_t& row : rows) row = ResolveIndex(row, split.size);
  Shape shape = x.shape();
  shape.insert(shape.erase(shape.begin() + axis), indices.shape().begin(), indices.shape().end());
  return Read(x, {std::move(rows), split.inner, std::move(shape)}, split.outer);
}

Tensor GatherElements(const Tensor& x, const Tensor& indices, int64_t axis) {
  return Read(x, SelectElements(x, indices, axis));
}

Tensor GatherND(const Tensor& x, const Tensor& indices, int64_t batch_rank) {
  return Read(x, SelectSlices(x, indices, batch_rank));
}

Tensor ScatterElements(const Tensor& x, const Tensor& indices, const Tensor& updates, int64_t axis,
                       Update update) {
  return Write(x, SelectElements(x, indices, axis), updates, update);
}

Tensor ScatterND(const Tensor& x, const Tensor& indices, const Tensor& updates, Update update) {
  return Write(x, SelectSlices(x, indices, 0), updates, update);
}

Tensor NonZeroPositions(const Tensor& x) {
  const Tensor mask = x.As(kBool);
  const std::span<const bool> nonzero = mask.values<bool>();
  Ints positions;
  for (int64_t i = 0; i < x.count(); ++i) {
    if (nonzero[i]) positions.push_back(i);
  }
  return Tensor::Vector(positions);
}

Tensor NonZeroCoordinates(const Tensor& x) {
  const Tensor positions = NonZeroPositions(x);
  const Ints strides = StridesOf(x.shape());
  Tensor out = Tensor::Uninitialized(kInt64, {x.rank(), positions.count()});
  int64_t* to = out.mutable_values<int64_t>().data();
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    for (int64_t at : positions.values<int64_t>()) *to++ = at / strides[axis] % x.shape()[axis];
  }
  return out;
}

Tensor Iota(int64_t count) {
  Tensor out = Tensor::Uninitialized(kInt64, {count});
  const std::span<int64_t> values = out.mutable_values<int64_t>();
  std::iota(values.begin(), values.end(), int64_t{0});
  return out;
}

}  // namespace onnxferry::kernels
