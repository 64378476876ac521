// This file provides the file operations that std::filesystem lacks.
#pragma once

#include <filesystem>

namespace lightproof::internal {

using Path = std::filesystem::path;

// Returns once the file would survive a loss of power.
void flush_to_disk(const Path& path);

// Returns the reason why this process may not write to an existing file, or no error if it may.
std::error_code check_write_access(const Path& path);

}  // namespace lightproof::internal
