#include "core/pending_file.h"

#include "tests/cpp/support/matchers.h"
#include "tests/cpp/support/scratch_folder.h"

namespace onnxferry {
namespace {

namespace fs = std::filesystem;

TEST(PendingFile, LeavesTheEarlierFileAloneUntilCommitted) {
  const ScratchFolder folder;
  WriteFile(folder / "model", "old");
  {
    PendingFile abandoned(folder / "model");
    abandoned.Append("new");
    EXPECT_EQ(abandoned.Map().view, "new");
  }
  EXPECT_EQ(Bytes::Map(folder / "model").view, "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
}

TEST(PendingFile, KeepsLinksAndPermissions) {
  const ScratchFolder folder;
  WriteFile(folder / "model", "old");
  fs::permissions(folder / "model", fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("model", folder / "link");
  WriteFile(folder / "link", "new");
  EXPECT_TRUE(fs::is_symlink(folder / "link"));
  EXPECT_EQ(Bytes::Map(folder / "model").view, "new");
  EXPECT_EQ(fs::status(folder / "model").permissions() & fs::perms::others_read, fs::perms::none);
}

TEST(PendingFile, NamesAFolderThatIsMissing) {
  const ScratchFolder folder;
  EXPECT_THAT([&] { WriteFile(folder / "absent/model", ""); }, Rejects("absent/model"));
}

}  // namespace
}  // namespace onnxferry
