#include "platform/file_system.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstring>

namespace lightproof::internal {

void flush_to_disk(const Path& path) {
  const int file = open(path.c_str(), O_RDONLY);
  const int error = file < 0 || fsync(file) != 0 ? errno : 0;
  if (file >= 0) close(file);
  if (error != 0) throw std::runtime_error(fmt::format("{}: {}", path.string(), std::strerror(error)));
}

std::error_code check_write_access(const Path& path) {
  return {access(path.c_str(), W_OK) == 0 ? 0 : errno, std::generic_category()};
}

}  // namespace lightproof::internal
