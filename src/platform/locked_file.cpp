#include "platform/locked_file.h"

#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <fstream>

#include "core/error.h"

namespace lightproof::internal {

LockedFile::LockedFile(const Path& path, bool is_shared)
    : path_(path),
      file_(nullptr, std::fclose),
      is_shared_(is_shared),
      has_made_folder_(std::filesystem::create_directories(std::filesystem::absolute(path).parent_path())) {
  file_.reset(std::fopen(path.c_str(), "a+e"));
  if (file_ == nullptr) throw InputError(fmt::format("{}: cannot be written: {}", path.string(), std::strerror(errno)));
  // Some cluster file systems have no locks, and work must go on there.
  is_held_ = flock(fileno(file_.get()), (is_shared ? LOCK_SH : LOCK_EX) | LOCK_NB) == 0 || errno != EWOULDBLOCK;
  // The last holder may just have removed the file, and a lock on a removed file keeps nobody out.
  if (struct stat status{}; fstat(fileno(file_.get()), &status) == 0 && status.st_nlink == 0) is_held_ = false;
}

LockedFile::~LockedFile() {
  std::error_code ignored;
  if (!is_held_ || is_shared_ || !std::filesystem::is_empty(path_, ignored)) return;
  std::filesystem::remove(path_, ignored);
  if (has_made_folder_) std::filesystem::remove(path_.parent_path(), ignored);
}

std::string LockedFile::read() const {
  std::ifstream file(path_, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

// The file is rewritten in place, because the lock would not carry over to a new file renamed onto it.
void LockedFile::replace(std::string_view contents) {
  if (ftruncate(fileno(file_.get()), 0) != 0 ||
      std::fwrite(contents.data(), 1, contents.size(), file_.get()) != contents.size() || std::fflush(file_.get()) != 0)
    throw std::runtime_error(fmt::format("{}: cannot be written: {}", path_.string(), std::strerror(errno)));
}

}  // namespace lightproof::internal
