// --region and --mask: parts of the image that get statistics of their own.
#pragma once

#include <set>

#include "analysis/comparison.h"
#include "cli/command.h"
#include "io/files.h"

namespace lightproof {

// The pixel of an image of size `to` that holds the centre of this one.
inline Int2 same_place(Int2 pixel, Int2 from, Int2 to) {
  return {(2 * pixel.x + 1) * to.x / (2 * from.x), (2 * pixel.y + 1) * to.y / (2 * from.y)};
}

class RegionOptions {
 public:
  void define(const Command& command);

  // The regions are given in an image of `shown` pixels, and found in one of `size`. Throws InputError.
  std::vector<Region> resolve(Int2 shown, Int2 size) const;
  std::set<Path> files() const;
  std::vector<std::string> names() const;

 private:
  std::vector<std::string> rectangles_, masks_;
};

}  // namespace lightproof
