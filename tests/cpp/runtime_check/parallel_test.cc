#include "runtime_check/kernels/parallel.h"

#include <thread>
#include <vector>

#include <gmock/gmock.h>

#include "core/error.h"

namespace onnxferry::kernels {
namespace {

constexpr int64_t kCostly = 1 << 30;

TEST(ParallelFor, VisitsEachItemOnceInNestedLoops) {
  std::vector<int> visits(37 * 11);
  ParallelFor(37, kCostly, [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row) {
      ParallelFor(11, kCostly, [&](int64_t first, int64_t last) {
        for (int64_t i = first; i < last; ++i) ++visits[row * 11 + i];
      });
    }
  });
  EXPECT_THAT(visits, testing::Each(1));
}

TEST(ParallelFor, ThrowsTheErrorOfTheFirstItem) {
  auto fail = [](int64_t begin, int64_t /*end*/) { Reject("item ", begin); };
  EXPECT_THAT([&] { ParallelFor(100, kCostly, fail); },
              testing::ThrowsMessage<Error>(testing::StrEq("item 0")));
}

TEST(ThreadLimit, KeepsALoopOnTheCallingThread) {
  const ThreadLimit limit(1);
  const std::thread::id caller = std::this_thread::get_id();
  ParallelFor(100, kCostly, [&](int64_t begin, int64_t end) {
    EXPECT_EQ(end - begin, 100);
    EXPECT_EQ(std::this_thread::get_id(), caller);
  });
}

}  // namespace
}  // namespace onnxferry::kernels
