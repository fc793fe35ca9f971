#pragma once

// A mapped file can change under its reader, as when a training run saves over a checkpoint. The
// reader then gets parts of two files, or SIGBUS where this one has become shorter.

#include <filesystem>
#include <functional>

#include <sys/stat.h>

#include "core/bytes.h"

namespace onnxferry {

// Runs `work`. If a file that it maps changes or becomes unreadable, `work` reads zeros where the
// file has ended, and whatever comes of that, the file is rejected. The innermost call watches.
void WatchingFiles(const std::function<void()>& work);

// For work that has read all it needs and is about to act on it: rejects a changed file now, and
// stops watching the others.
void FinishReading();

// A copy in memory, for bytes that outlive any watch.
Bytes ReadFile(const std::filesystem::path& path);

// Bytes::Map reports to these.
void NoteMapped(const void* mapping, const std::filesystem::path& path, const struct stat& status);
void NoteUnmapping(const void* mapping);

}  // namespace onnxferry
