#include "frontend/files/arrays.h"

#include "core/error.h"
#include "core/file_watch.h"
#include "frontend/files/archive.h"
#include "frontend/files/in_context.h"
#include "frontend/files/npy.h"

namespace onnxferry {

std::vector<ArchiveMember> NpzMembers(const Bytes& file) {
  int64_t budget = ExpansionLimit(file.view.size());
  std::vector<ArchiveMember> members = Unpack(file, budget);
  constexpr std::string_view kExtension = ".npy";
  for (ArchiveMember& member : members) {
    if (member.name.ends_with(kExtension))
      member.name.resize(member.name.size() - kExtension.size());
  }
  return members;
}

NamedTensors ParseArrays(const Bytes& file) {
  if (!IsZip(file.view)) return {{"", ParseNpy(file).Load()}};
  NamedTensors arrays;
  for (const ArchiveMember& member : NpzMembers(file)) {
    arrays.push_back(
        {member.name, InContext(member.name, [&] { return ParseNpy(member.bytes).Load(); })});
  }
  return arrays;
}

NamedTensors ReadArrays(const std::filesystem::path& path) {
  const Bytes file = ReadFile(path);
  return InContext(path.string(), [&] { return ParseArrays(file); });
}

std::string SerializeNpz(const NamedTensors& arrays) {
  std::vector<ArchiveMember> members;
  for (const auto& [name, tensor] : arrays) {
    members.push_back({name + ".npy", Bytes::Own(SerializeNpy(tensor))});
  }
  return Zip(members);
}

}  // namespace onnxferry
