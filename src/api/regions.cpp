#include "api/regions.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/error.h"
#include "io/images/read_image.h"

namespace lightproof::internal {
namespace {

Region rectangle_of(const ImageRegion& given, Int2 size) {
  const Int2 corner{given.corner.x, given.corner.y};
  const Int2 extent{given.size.width, given.size.height};
  if (min(extent.x, extent.y) < 1)
    throw InputError(fmt::format("the region \"{}\" has no area", given.name), "regions");
  if (min(corner.x, corner.y) < 0 || extent.x > size.x - corner.x || extent.y > size.y - corner.y)
    throw InputError(fmt::format("the region \"{}\" reaches outside the image of {}x{}", given.name, size.x, size.y),
                     "regions");
  Region region{given.name};
  for (int y = corner.y; y < corner.y + extent.y; ++y) {
    for (int x = corner.x; x < corner.x + extent.x; ++x) region.pixels.push_back(y * size.x + x);
  }
  return region;
}

Region read_mask(const ImageRegion& given, Int2 size) {
  const std::string path = given.mask.string();
  const Image mask = read_image(path);
  if (mask.size() != size) {
    throw InputError(fmt::format("{}: the mask's size is {}x{}, but the image's is {}x{}", path, mask.size().x,
                                 mask.size().y, size.x, size.y));
  }
  const Planes<const float> rgb = mask.beauty();
  const std::span<const float> alpha = mask.has_channel("A") ? mask.channel("A") : std::span<const float>();
  const float half = mask.header.contains(file_fact::kDisplayReferred) ? srgb_to_linear(0.5f) : 0.5f;
  Region region{given.name};
  for (uint32_t i = 0; i < mask.pixel_count(); ++i) {
    if (max_component(rgb[i]) >= half && (alpha.empty() || alpha[i] >= half)) region.pixels.push_back(i);
  }
  if (region.pixels.empty())
    throw InputError(path + ": the mask selects no pixel; it takes those that are at least half white");
  return region;
}

Region resized(const Region& region, Int2 from, Int2 to) {
  Region result{region.name};
  for (int i = 0; i < to.x * to.y; ++i) {
    const Int2 there = same_place({i % to.x, i / to.x}, to, from);
    if (std::ranges::binary_search(region.pixels, static_cast<uint32_t>(there.y * from.x + there.x)))
      result.pixels.push_back(i);
  }
  if (result.pixels.empty())
    throw InputError(fmt::format("the region \"{}\" holds no pixel at this r.ScreenPercentage", region.name));
  return result;
}

}  // namespace

std::vector<Region> resolve_regions(std::span<const ImageRegion> regions, Int2 shown, Int2 size) {
  std::vector<Region> resolved;
  for (const ImageRegion& given : regions) {
    if (std::ranges::count(regions, given.name, &ImageRegion::name) > 1)
      throw InputError(fmt::format("two regions are named \"{}\"", given.name));
    Region region = given.mask.empty() ? rectangle_of(given, shown) : read_mask(given, shown);
    resolved.push_back(shown == size ? std::move(region) : resized(region, shown, size));
  }
  return resolved;
}

std::vector<std::string> names_of_regions(std::span<const ImageRegion> regions) {
  std::vector<std::string> names(regions.size());
  std::ranges::transform(regions, names.begin(), &ImageRegion::name);
  return names;
}

void add_masks_to(std::set<Path>& inputs, std::span<const ImageRegion> regions) {
  for (const ImageRegion& region : regions) inputs.insert(region.mask);
}

}  // namespace lightproof::internal
