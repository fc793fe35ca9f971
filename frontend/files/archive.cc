#include "frontend/files/archive.h"

#include <algorithm>
#include <clocale>
#include <map>
#include <memory>

#include <archive.h>
#include <archive_entry.h>

#include "core/error.h"

namespace onnxferry {
namespace {

using namespace std::string_view_literals;

constexpr int kMaxMembers = 100'000;
constexpr std::string_view kEmptyZip = "PK\5\6";

// libarchive converts names through the thread's locale, and loses those that it cannot spell.
class Utf8Locale {
 public:
  Utf8Locale() = default;
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale() { uselocale(previous_); }

 private:
  static locale_t Utf8() {
    static locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    return utf8;
  }

  locale_t previous_ = uselocale(Utf8());
};

void RequireSuccess(archive* handle, bool succeeded) {
  if (succeeded) return;
  const char* reason = archive_error_string(handle);
  Reject("the archive is cut short or damaged (", reason ? reason : "it ends too soon", ")");
}

Bytes ReadMember(archive* reader, archive_entry* entry, const Bytes& file, std::int64_t& budget) {
  const auto require_room = [&](std::int64_t size) {
    Require(size >= 0 && size <= budget, "the archive unpacks to more than 1 GiB plus 20 times",
            " its own size, which is the limit; if you trust it, unpack it yourself");
  };
  const std::int64_t declared_size = archive_entry_size(entry);
  require_room(declared_size);

  std::string_view in_place;
  std::string copy;
  const void* data = nullptr;
  size_t size = 0;
  la_int64_t offset = 0;
  for (int status = 0;
       (status = archive_read_data_block(reader, &data, &size, &offset)) != ARCHIVE_EOF;) {
    RequireSuccess(reader, status == ARCHIVE_OK);
    if (size == 0) continue;
    const std::string_view block(static_cast<const char*>(data), size);
    const bool inside_file = std::less_equal<>()(file.view.begin(), block.begin()) &&
                             std::less_equal<>()(block.end(), file.view.end());
    if (inside_file && std::ssize(block) == declared_size) {
      in_place = block;
      continue;
    }
    require_room(offset);
    require_room(offset + std::ssize(block));
    if (copy.empty()) copy.reserve(declared_size);
    copy.resize(offset);  // A sparse member skips its runs of zeros.
    copy += block;
  }
  if (!in_place.empty()) return {in_place, file.owner};
  if (std::ssize(copy) < declared_size) copy.resize(declared_size);
  budget -= std::ssize(copy);
  return Bytes::Own(std::move(copy));
}

}  // namespace

bool IsZip(std::string_view file) {
  return file.starts_with("PK\3\4") || file.starts_with(kEmptyZip);
}

bool IsArchive(std::string_view file) {
  constexpr std::string_view kCompressors[] = {"\x1f\x8b", "BZh", "\3757zXZ\0"sv,
                                               "\x28\xb5\x2f\xfd"};
  constexpr size_t kTarMagicOffset = 257;
  return IsZip(file) ||
         std::ranges::any_of(kCompressors, [&](auto magic) { return file.starts_with(magic); }) ||
         (file.size() > kTarMagicOffset && file.substr(kTarMagicOffset).starts_with("ustar"));
}

std::vector<ArchiveMember> Unpack(const Bytes& file, std::int64_t& budget) {
  // libarchive does not recognise a zip without members.
  if (file.view.starts_with(kEmptyZip)) return {};
  const Utf8Locale locale;
  const std::unique_ptr<archive, int (*)(archive*)> owner(archive_read_new(), archive_read_free);
  archive* reader = owner.get();
  // Named one by one, since "all" includes filters that start other programs.
  for (auto support : {archive_read_support_format_zip_seekable, archive_read_support_format_tar,
                       archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
                       archive_read_support_filter_xz, archive_read_support_filter_zstd}) {
    support(reader);
  }
  RequireSuccess(
      reader, archive_read_open_memory(reader, file.view.data(), file.view.size()) == ARCHIVE_OK);

  std::vector<ArchiveMember> members;
  std::map<std::string, size_t> positions;
  archive_entry* entry = nullptr;
  int count = 0;
  for (int status = 0; (status = archive_read_next_header(reader, &entry)) != ARCHIVE_EOF;) {
    RequireSuccess(reader, status == ARCHIVE_OK || status == ARCHIVE_WARN);
    Require(++count <= kMaxMembers, "the archive has more than ", kMaxMembers, " members");
    // Links and folders are read too, since skipping their data would unpack it without a limit.
    Bytes bytes = ReadMember(reader, entry, file, budget);
    const char* name = archive_entry_pathname(entry);
    if (!name || archive_entry_filetype(entry) != AE_IFREG) continue;
    const auto [position, is_new] = positions.try_emplace(name, members.size());
    if (is_new) members.push_back({name});
    members[position->second].bytes = std::move(bytes);
  }
  return members;
}

std::string Zip(std::span<const ArchiveMember> members) {
  const Utf8Locale locale;
  std::string zip;
  const std::unique_ptr<archive, int (*)(archive*)> owner(archive_write_new(), archive_write_free);
  archive* writer = owner.get();
  const auto append = [](archive*, void* text, const void* data, size_t size) -> la_ssize_t {
    static_cast<std::string*>(text)->append(static_cast<const char*>(data), size);
    return size;
  };
  archive_write_set_format_zip(writer);
  archive_write_zip_set_compression_store(writer);
  archive_write_set_bytes_per_block(writer, 0);
  RequireSuccess(writer, archive_write_open(writer, &zip, nullptr, append, nullptr) == ARCHIVE_OK);
  for (const auto& [name, bytes] : members) {
    const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                         archive_entry_free);
    archive_entry_set_pathname(entry.get(), name.c_str());
    archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
    archive_entry_set_size(entry.get(), std::ssize(bytes.view));
    RequireSuccess(writer, archive_write_header(writer, entry.get()) >= ARCHIVE_WARN);
    for (std::string_view rest = bytes.view; !rest.empty();) {  // One call takes 2 GB at most.
      const la_ssize_t written = archive_write_data(writer, rest.data(), rest.size());
      RequireSuccess(writer, written > 0);
      rest.remove_prefix(written);
    }
  }
  RequireSuccess(writer, archive_write_close(writer) == ARCHIVE_OK);
  return zip;
}

}  // namespace onnxferry
