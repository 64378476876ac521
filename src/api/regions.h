// These functions find the pixels of the regions that get statistics of their own.
#pragma once

#include <set>

#include "analysis/comparison.h"
#include "lightproof/study.h"
#include "scene/viewport.h"

namespace lightproof::internal {

// Returns the pixel of an image of size `to` that holds the centre of this one.
inline Int2 same_place(Int2 pixel, Int2 from, Int2 to) {
  return {(2 * pixel.x + 1) * to.x / (2 * from.x), (2 * pixel.y + 1) * to.y / (2 * from.y)};
}

// Finds the regions, which are given in an image of `shown` pixels, in the viewport's image. Throws InputError at a bad
// one.
std::vector<Region> resolve_regions(std::span<const ImageRegion> regions, Int2 shown, const Viewport& viewport);

std::vector<std::string> names_of_regions(std::span<const ImageRegion> regions);
void add_masks_to(std::set<Path>& inputs, std::span<const ImageRegion> regions);

}  // namespace lightproof::internal
