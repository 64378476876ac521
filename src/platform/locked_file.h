// A LockedFile is a small file under an advisory lock. The system releases the lock however the process ends.
#pragma once

#include <cstdio>
#include <memory>

#include "platform/file_system.h"

namespace lightproof::internal {

class LockedFile {
 public:
  // Creates the file and its folders if need be. Any number of processes can hold a shared lock together.
  LockedFile(const Path& path, bool is_shared);
  LockedFile(const LockedFile&) = delete;
  LockedFile& operator=(const LockedFile&) = delete;
  // Removes an exclusively held file that is still empty, and also its folder if that was made for it and is empty.
  ~LockedFile();

  // Returns false if another process holds the lock. The constructor does not wait for it.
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
