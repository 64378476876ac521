// What std::filesystem cannot do.
#pragma once

#include <filesystem>

namespace lightproof::internal {

using Path = std::filesystem::path;

// Returns once the file would survive a loss of power.
void flush_to_disk(const Path& path);

// Gives the reason why this process may not write to an existing file, or no error if it may.
std::error_code check_write_access(const Path& path);

}  // namespace lightproof::internal
