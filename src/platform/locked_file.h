// A small file that a process keeps to itself. The system lets go of it when the process ends, however that happens.
#pragma once

#include <cstdio>
#include <memory>

#include "platform/file_system.h"

namespace lightproof::internal {

class LockedFile {
 public:
  // Makes the file and its folders if need be. Any number of processes can hold a shared lock together.
  LockedFile(const Path& path, bool is_shared);
  LockedFile(const LockedFile&) = delete;
  LockedFile& operator=(const LockedFile&) = delete;
  // A file that is still empty goes, with its folder if that was made for it and holds nothing else.
  ~LockedFile();

  // False if another process has the file. It does not wait for that one.
  bool is_held() const { return is_held_; }
  std::string read() const;
  void replace(std::string_view contents);

 private:
  Path path_;
  std::unique_ptr<FILE, int (*)(FILE*)> file_;
  bool is_shared_, has_made_folder_;
  bool is_held_ = false;
};

}  // namespace lightproof::internal
