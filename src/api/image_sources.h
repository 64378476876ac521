// The sources give a comparison its images by name, whether they are files or are already in memory.
#pragma once

#include <set>

#include "core/image.h"
#include "io/images/sequence.h"
#include "lightproof/study.h"

namespace lightproof::internal {

class ImageSources {
 public:
  // An image in memory goes by `name`. Throws InputError if a path finds no image.
  Sequence add(const ImageSource& source, const std::string& name);

  std::map<std::string, std::string> header(const Path& name) const;
  // Returns only the channels that a comparison looks at.
  Image read(const Path& name, const std::string& layer) const;
  const std::set<Path>& files() const { return files_; }

 private:
  std::map<Path, lightproof::Image> in_memory_;
  std::set<Path> files_;
};

}  // namespace lightproof::internal
