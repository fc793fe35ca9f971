#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/dtype.h"
#include "core/shape.h"

namespace onnxferry {

// A dense, row-major array. Copies share their elements, so only the code that has just made a
// tensor may write to it.
class Tensor {
 public:
  // No tensor: an optional input that was left out.
  Tensor() = default;

  static Tensor Uninitialized(DType dtype, Shape shape);
  static Tensor Zeros(DType dtype, Shape shape);
  static Tensor Full(DType dtype, Shape shape, double value);

  // Borrows the elements at `data`, which `owner` keeps alive. Misaligned data is copied.
  static Tensor View(DType dtype, Shape shape, const void* data,
                     const std::shared_ptr<const void>& owner);

  template <typename T>
  static Tensor Of(Shape shape, const std::vector<T>& values) {
    Tensor tensor = Uninitialized(DTypeOf<T>(), std::move(shape));
    tensor.RequireCount(values.size());
    std::copy(values.begin(), values.end(), tensor.mutable_values<T>().begin());
    return tensor;
  }
  template <typename T>
  static Tensor Vector(const std::vector<T>& values) {
    return Of<T>({static_cast<int64_t>(values.size())}, values);
  }
  template <typename T>
  static Tensor Scalar(T value) {
    return Of<T>({}, {std::move(value)});
  }

  bool defined() const { return data_ != nullptr; }
  DType dtype() const { return dtype_; }
  const Shape& shape() const { return shape_; }
  TensorType type() const { return {dtype_, Dims(shape_.begin(), shape_.end())}; }
  int64_t rank() const { return std::ssize(shape_); }
  int64_t count() const { return count_; }
  // The size along `axis`, which counts from the end when negative. Rejects one out of range.
  int64_t size(int64_t axis) const;

  // The elements in place. T must be the tensor's own type.
  template <typename T>
  std::span<const T> values() const {
    RequireDType(DTypeOf<T>());
    return {static_cast<const T*>(data_.get()), static_cast<size_t>(count_)};
  }
  template <typename T>
  std::span<T> mutable_values() {
    RequireDType(DTypeOf<T>());
    return {static_cast<T*>(data_.get()), static_cast<size_t>(count_)};
  }
  std::span<const std::byte> bytes() const;
  std::span<std::byte> mutable_bytes();

  // The elements, converted as by As().
  template <typename T>
  std::vector<T> ToVector() const {
    const Tensor converted = As(DTypeOf<T>());
    const std::span<const T> all = converted.values<T>();
    return {all.begin(), all.end()};
  }
  // The only element, converted as by As().
  template <typename T>
  T Item() const {
    RequireCount(1);
    return As(DTypeOf<T>()).template values<T>()[0];
  }

  // Converts as C does on x86-64: floats truncate, integers wrap, and a NaN or a float out of
  // range becomes the lowest int32 or int64 first. Shares the elements if the type is the same.
  Tensor As(DType dtype) const;
  // Shares the elements.
  Tensor Reshaped(Shape shape) const;
  // A copy that the caller may write to.
  Tensor Clone() const;

 private:
  Tensor(DType dtype, Shape shape);
  void RequireDType(DType dtype) const;
  void RequireCount(size_t count) const;

  DType dtype_ = kFloat32;
  Shape shape_;
  int64_t count_ = 0;
  std::shared_ptr<void> data_;
};

using Tensors = std::vector<Tensor>;

struct NamedTensor {
  std::string name;
  Tensor tensor;
};
using NamedTensors = std::vector<NamedTensor>;

// A tensor of known type whose elements are worked out each time that they are asked for, so that
// a model's weights are never in memory all at once. It may also have a type and no elements.
class LazyTensor {
 public:
  LazyTensor() = default;
  LazyTensor(DType dtype, Shape shape, std::function<Tensor()> load = nullptr);
  explicit LazyTensor(const Tensor& tensor);

  DType dtype() const { return dtype_; }
  const Shape& shape() const { return shape_; }
  TensorType type() const { return {dtype_, Dims(shape_.begin(), shape_.end())}; }
  int64_t count() const { return NumElements(shape_); }
  bool has_data() const { return load_ != nullptr; }
  Tensor Load() const;

 private:
  DType dtype_ = kFloat32;
  Shape shape_;
  std::shared_ptr<const std::function<Tensor()>> load_;
};

}  // namespace onnxferry
