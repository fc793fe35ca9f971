#include "tests/fuzz/harness.h"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <iostream>
#include <limits>
#include <new>

#include "absl/strings/str_split.h"
#include "api/internal/guard.h"

namespace onnxferry::fuzz {
namespace {

// A tensor well within our limits can take minutes to fill under the sanitizers. So a large
// allocation fails here, as it would under a memory cap, which tries the paths of that error too.
constexpr size_t kLargestBlock = 2 << 20;
thread_local bool capped = false;

constexpr std::chrono::milliseconds kLongCheck(500);

}  // namespace

Bytes ExactCopy(std::string_view bytes) {
  const auto copy = std::make_shared<std::vector<char>>(bytes.begin(), bytes.end());
  return {{copy->data(), copy->size()}, copy};
}

std::vector<Bytes> SplitFiles(std::string_view input, int count) {
  Strings parts = absl::StrSplit(std::string(input), kFileBreak);
  parts.resize(count);
  std::vector<Bytes> files;
  for (const std::string& part : parts) files.push_back(ExactCopy(part));
  return files;
}

Options FuzzOptions() {
  const auto deadline = std::chrono::steady_clock::now() + kLongCheck;
  return {.threads = 1,
          .progress = [deadline](double) { return std::chrono::steady_clock::now() < deadline; }};
}

NamedTensors FeedsFor(const std::vector<OnnxValueInfo>& inputs) {
  NamedTensors feeds;
  for (const auto& [name, type, has_shape] : inputs) {
    Shape shape;
    for (const Dim& dim : type.dims) shape.push_back(dim.known() ? dim.size : 2);
    Tensor feed = Tensor::Uninitialized(type.dtype == kString ? kString : kInt8, shape);
    if (type.dtype != kString) {
      std::ranges::generate(feed.mutable_values<int8_t>(), [i = 0]() mutable { return ++i % 3; });
    }
    feeds.push_back({name, feed.As(type.dtype)});
  }
  return feeds;
}

void ExpectOrderly(const absl::Status& status) {
  if (!absl::IsInternal(status) && !absl::IsUnknown(status)) return;
  std::cerr << status << '\n';
  std::abort();
}

void ExpectOrderly(const std::function<void()>& work) { ExpectOrderly(Guard(work)); }

}  // namespace onnxferry::fuzz

void* operator new(size_t size) {
  using namespace onnxferry::fuzz;
  void* block = capped && size > kLargestBlock ? nullptr : std::malloc(size);
  return block ? block : throw std::bad_alloc();
}
void* operator new[](size_t size) { return operator new(size); }
void* operator new(size_t size, const std::nothrow_t&) noexcept { return std::malloc(size); }
void* operator new[](size_t size, const std::nothrow_t&) noexcept { return std::malloc(size); }
void operator delete(void* block) noexcept { std::free(block); }
void operator delete[](void* block) noexcept { std::free(block); }
void operator delete(void* block, size_t) noexcept { std::free(block); }
void operator delete[](void* block, size_t) noexcept { std::free(block); }

extern "C" int LLVMFuzzerInitialize(int*, char***) {
  onnxferry::Tensor::Scalar(0);  // The first tensor takes a large block, once.
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace onnxferry::fuzz;
  capped = true;
  ExpectOrderly([&] { Try({reinterpret_cast<const char*>(data), size}); });
  capped = false;
  return 0;
}
