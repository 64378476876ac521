// A study, a sweep or a comparison writes to an output folder. The folder keeps these jobs from replacing anyone else's
// files, and from writing there at the same time.
#pragma once

#include <mutex>
#include <nlohmann/json.hpp>

#include "platform/locked_file.h"

namespace lightproof::internal {

class OutputFolder {
 public:
  // Makes the folder, and holds it until it is destroyed. `names` are all the files that `command` may write, within
  // the folder. Throws InputError if another command holds it, or if one of those files is not this command's own.
  // The shards of a sweep hold it together, and do not call write().
  OutputFolder(Path folder, std::string command, std::vector<Path> names, bool is_shared = false);
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;

  const Path& path() const { return folder_; }
  // Throws InputError if something else has written or changed one of these files.
  void check_own(const std::vector<Path>& names) const;

  // Several threads may call these two functions at once.
  void write(const Path& name, const std::function<void(const Path& path)>& writer);
  void write_text(const Path& name, std::string_view text);

  // Removes what the same command wrote here before and has no use for now, unless it has been changed since. Otherwise
  // an earlier study's files would pass for part of this one.
  void remove_outdated();

 private:
  bool is_own(const Path& name) const;
  void record(const Path& name, const std::string& fingerprint);

  Path folder_;
  std::string command_;
  std::vector<Path> names_;
  LockedFile record_file_;
  // For each file's name, this holds the command that wrote the file and the file's fingerprint.
  nlohmann::json written_;
  std::mutex mutex_;
};

}  // namespace lightproof::internal
