#pragma once

// Zip and tar archives, in memory. Nothing is extracted to the disk, so a member's name is only
// a label.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/bytes.h"

namespace onnxferry {

struct ArchiveMember {
  std::string name;
  Bytes bytes;
};

// The most that compressed or sparse data may grow to. Weights hardly compress, so only a file
// that is made to exhaust memory comes near it.
constexpr std::int64_t ExpansionLimit(std::size_t stored_bytes) {
  return (std::int64_t{1} << 30) + 20 * static_cast<std::int64_t>(stored_bytes);
}

bool IsZip(std::string_view file);
// A zip, or a tar that is plain or compressed with gzip, bzip2, xz or zstd.
bool IsArchive(std::string_view file);

// The regular files of an archive, each in its last version, as `tar -u` appends them.
// One that is stored uncompressed is a view into `file`; the
// others are charged to `budget`, in bytes, and the archive is rejected when that runs out.
std::vector<ArchiveMember> Unpack(const Bytes& file, std::int64_t& budget);

// An uncompressed zip. The same members give the same bytes.
std::string Zip(std::span<const ArchiveMember> members);

}  // namespace onnxferry
