#include "core/tensor.h"

#include <atomic>
#include <cstdint>
#include <cstring>

#include <sys/mman.h>

#include "absl/strings/str_format.h"
#include "core/error.h"
#include "core/limits.h"

namespace onnxferry {
namespace {

// The system may promise memory that it lacks, and kill the process that uses it. So the tensors
// that are alive are counted.
std::atomic<size_t> bytes_held = 0;

template <typename T>
std::shared_ptr<void> AllocateWithinLimit(size_t count) {
  constexpr size_t kLeastCounted = 4096;
  const size_t bytes = count * sizeof(T);
  if (bytes < kLeastCounted) return std::make_unique_for_overwrite<T[]>(count);
  static const size_t limit = MemoryLimit();
  if (const size_t needed = bytes_held + bytes; needed > limit) {
    throw PastLimit(absl::StrFormat("its tensors need %.1f GB of memory, and there are %.1f GB",
                                    needed / 1e9, limit / 1e9));
  }
  T* block = new T[count];
  bytes_held += bytes;
  return {block, [bytes](const T* freed) {
            delete[] freed;
            bytes_held -= bytes;
          }};
}

// Faulting in fresh pages takes longer than most operators take to fill them.
std::shared_ptr<void> Allocate(size_t bytes) {
  // glibc keeps freed memory for reuse up to twice the largest block that it has taken back, if
  // that is under 32 MiB. This block is never touched.
  constexpr size_t kLargestKeptBlock = 31 << 20;
  [[maybe_unused]] static const bool kKeepsFreedMemory = [] {
    operator delete(operator new(kLargestKeptBlock));
    return true;
  }();

  std::shared_ptr<void> block = AllocateWithinLimit<std::byte>(bytes);
  constexpr size_t kHugePage = 2 << 20;
  void* start = block.get();
  if (bytes >= 2 * kHugePage && std::align(kHugePage, kHugePage, start, bytes)) {
    madvise(start, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
  }
  return block;
}

}  // namespace

Tensor::Tensor(DType dtype, Shape shape)
    : dtype_(dtype), shape_(std::move(shape)), count_(NumElements(shape_)) {}

Tensor Tensor::Uninitialized(DType dtype, Shape shape) {
  Tensor tensor(dtype, std::move(shape));
  const size_t count = std::max<size_t>(tensor.count_, 1);
  if (dtype == kString) {
    tensor.data_ = AllocateWithinLimit<std::string>(count);
  } else {
    tensor.data_ = Allocate(count * SizeOf(dtype));
  }
  return tensor;
}

Tensor Tensor::Zeros(DType dtype, Shape shape) {
  Tensor tensor = Uninitialized(dtype, std::move(shape));
  if (dtype != kString) std::memset(tensor.data_.get(), 0, tensor.bytes().size());
  return tensor;
}

Tensor Tensor::Full(DType dtype, Shape shape, double value) {
  const Tensor element = Scalar(value).As(dtype);
  Tensor tensor = Uninitialized(dtype, std::move(shape));
  const std::span<std::byte> all = tensor.mutable_bytes();
  if (all.empty()) return tensor;
  std::ranges::copy(element.bytes(), all.begin());
  for (size_t filled = SizeOf(dtype); filled < all.size(); filled *= 2) {
    std::memcpy(&all[filled], all.data(), std::min(filled, all.size() - filled));
  }
  return tensor;
}

Tensor Tensor::View(DType dtype, Shape shape, const void* data,
                    const std::shared_ptr<const void>& owner) {
  Tensor tensor(dtype, std::move(shape));
  if (tensor.count_ == 0) return Uninitialized(dtype, tensor.shape_);
  tensor.data_ = std::shared_ptr<void>(owner, const_cast<void*>(data));
  const bool aligned = reinterpret_cast<std::uintptr_t>(data) % SizeOf(dtype) == 0;
  return aligned ? tensor : tensor.Clone();
}

int64_t Tensor::size(int64_t axis) const {
  Require(axis >= -rank() && axis < rank(), "axis ", axis, " is out of range for rank ", rank());
  return shape_[axis < 0 ? axis + rank() : axis];
}

std::span<const std::byte> Tensor::bytes() const {
  Require(dtype_ != kString, "expected numbers, but found strings");
  return {static_cast<const std::byte*>(data_.get()), count_ * SizeOf(dtype_)};
}

std::span<std::byte> Tensor::mutable_bytes() {
  return {static_cast<std::byte*>(data_.get()), bytes().size()};
}

Tensor Tensor::Reshaped(Shape shape) const {
  Tensor tensor(dtype_, std::move(shape));
  if (tensor.count_ != count_) {
    Reject("cannot reshape ", ToString(shape_), " to ", ToString(tensor.shape_));
  }
  tensor.data_ = data_;
  return tensor;
}

Tensor Tensor::Clone() const {
  Tensor copy = Uninitialized(dtype_, shape_);
  if (dtype_ == kString) {
    std::ranges::copy(values<std::string>(), copy.mutable_values<std::string>().begin());
  } else {
    if (count_ > 0) std::memcpy(copy.data_.get(), data_.get(), bytes().size());
  }
  return copy;
}

void Tensor::RequireDType(DType dtype) const {
  Require(defined(), "a required input is missing");
  if (dtype != dtype_) Reject("expected ", ToString(dtype), ", but found ", ToString(dtype_));
}

void Tensor::RequireCount(size_t count) const {
  if (count != count_) Reject("expected ", count, " elements, but found ", ToString(type()));
}

LazyTensor::LazyTensor(DType dtype, Shape shape, std::function<Tensor()> load)
    : dtype_(dtype), shape_(std::move(shape)) {
  if (load) load_ = std::make_shared<const std::function<Tensor()>>(std::move(load));
}

LazyTensor::LazyTensor(const Tensor& tensor)
    : LazyTensor(tensor.dtype(), tensor.shape(), [tensor] { return tensor; }) {}

Tensor LazyTensor::Load() const {
  Require(has_data(), "the model's weights are needed, but none were loaded");
  return (*load_)();
}

}  // namespace onnxferry
