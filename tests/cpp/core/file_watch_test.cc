#include "core/file_watch.h"

#include <csignal>

#include "core/pending_file.h"
#include "tests/cpp/support/matchers.h"
#include "tests/cpp/support/scratch_folder.h"

namespace onnxferry {
namespace {

class FileWatch : public testing::Test {
 protected:
  FileWatch() { WriteFile(file_, std::string(1 << 16, 'x')); }

  char LastByteOnceCut(const Bytes& bytes) const {
    std::filesystem::resize_file(file_, 1);
    return *static_cast<const volatile char*>(&bytes.view.back());
  }

  ScratchFolder folder_;
  std::filesystem::path file_ = folder_ / "weights";
};

TEST_F(FileWatch, RejectsAFileThatShrinks) {
  const auto read = [&] { EXPECT_EQ(LastByteOnceCut(Bytes::Map(file_)), 0); };
  EXPECT_THAT([&] { WatchingFiles(read); }, Rejects("weights: the file changed"));
}

TEST_F(FileWatch, AllowsAChangeOnceTheFileIsRead) {
  EXPECT_NO_THROW(WatchingFiles([&] {
    const Bytes bytes = Bytes::Map(file_);
    FinishReading();
    std::filesystem::resize_file(file_, 1);
  }));
}

TEST_F(FileWatch, LeavesOtherBusErrorsToTheProgram) {
  const Bytes unwatched = Bytes::Map(file_);
  const auto read = [&] {
    std::signal(SIGBUS, [](int) { _exit(7); });
    WatchingFiles([&] { LastByteOnceCut(unwatched); });
  };
  EXPECT_EXIT(read(), testing::ExitedWithCode(7), "");
}

TEST_F(FileWatch, GivesTheSignalsBack) {
  const auto handlers = [] {
    struct sigaction bus{}, term{};
    sigaction(SIGBUS, nullptr, &bus);
    sigaction(SIGTERM, nullptr, &term);
    return std::pair(bus.sa_handler, term.sa_handler);
  };
  const auto before = handlers();
  WatchingFiles([&] { WriteFile(file_, ""); });
  EXPECT_EQ(handlers(), before);
}

}  // namespace
}  // namespace onnxferry
