#include "api/regions.h"

#include <fmt/format.h>

#include <algorithm>

#include "api/limits.h"
#include "core/error.h"
#include "io/images/read_image.h"

namespace lightproof::internal {
namespace {

Region rectangle_of(const ImageRegion& given, Int2 size) {
  const Int2 corner{given.corner.x, given.corner.y};
  const Int2 extent{given.size.width, given.size.height};
  check_rectangle("regions", fmt::format("the region \"{}\"", given.name), {given.corner, given.size}, size);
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

Region in_image(const Region& region, Int2 shown, const Viewport& viewport) {
  Region result{region.name};
  const Int2 size = viewport.image_size();
  for (int i = 0; i < size.x * size.y; ++i) {
    const Int2 there = same_place(viewport.frame_pixel({i % size.x, i / size.x}), viewport.size, shown);
    if (std::ranges::binary_search(region.pixels, static_cast<uint32_t>(there.y * shown.x + there.x)))
      result.pixels.push_back(i);
  }
  if (result.pixels.empty()) {
    throw InputError(fmt::format("the region \"{}\" holds no pixel {}", region.name,
                                 viewport.is_crop() ? "of the crop" : "at this r.ScreenPercentage"),
                     "regions");
  }
  return result;
}

}  // namespace

std::vector<Region> resolve_regions(std::span<const ImageRegion> regions, Int2 shown, const Viewport& viewport) {
  std::vector<Region> resolved;
  for (const ImageRegion& given : regions) {
    if (std::ranges::count(regions, given.name, &ImageRegion::name) > 1)
      throw InputError(fmt::format("two regions are named \"{}\"", given.name));
    Region region = given.mask.empty() ? rectangle_of(given, shown) : read_mask(given, shown);
    resolved.push_back(shown == viewport.size && viewport.is_whole() ? std::move(region)
                                                                     : in_image(region, shown, viewport));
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
