#pragma once

// NumPy's files of arrays.

#include <filesystem>
#include <string>

#include "core/bytes.h"
#include "core/tensor.h"
#include "frontend/files/archive.h"

namespace onnxferry {

// The arrays of an NPZ file, in its order, or the one array of an NPY file, whose name is empty.
// The content tells the two apart. Errors name the file.
NamedTensors ReadArrays(const std::filesystem::path& path);
NamedTensors ParseArrays(const Bytes& file);

// The NPY files inside an NPZ file, under the names of their arrays.
std::vector<ArchiveMember> NpzMembers(const Bytes& file);

// The bytes of an NPZ file. NumPy has no bfloat16, so such a tensor is written as float32.
std::string SerializeNpz(const NamedTensors& arrays);

}  // namespace onnxferry
