// --region and --mask: parts of the image that get statistics of their own.
#pragma once

#include <set>

#include "analysis/comparison.h"
#include "cli/command.h"
#include "io/files.h"

namespace lightproof {

class RegionOptions {
 public:
  void define(const Command& command);

  // Throws InputError.
  std::vector<Region> resolve(Int2 size) const;
  std::set<Path> files() const;
  std::vector<std::string> names() const;

 private:
  std::vector<std::string> rectangles_, masks_;
};

}  // namespace lightproof
