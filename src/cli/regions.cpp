#include "cli/regions.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "core/error.h"
#include "io/read_image.h"

namespace lightproof {
namespace {

struct Named {
  std::string name, value;
};

Named split_name(const std::string& text, const std::string& unnamed) {
  const size_t equals = text.find('=');
  if (equals == std::string::npos || std::filesystem::exists(text)) return {unnamed, text};
  return {text.substr(0, equals), text.substr(equals + 1)};
}

Region read_rectangle(const std::string& text, Int2 size) {
  auto [name, value] = split_name(text, text);
  std::ranges::replace_if(value, [](char c) { return c == ',' || c == 'x'; }, ' ');
  Int2 corner;
  Int2 extent;
  std::istringstream numbers(value);
  if (!(numbers >> corner.x >> corner.y >> extent.x >> extent.y) || !(numbers >> std::ws).eof() ||
      min(extent.x, extent.y) < 1)
    throw InputError(fmt::format("--region must be NAME=X,Y,W,H in pixels, not \"{}\"", text));
  if (min(corner.x, corner.y) < 0 || extent.x > size.x - corner.x || extent.y > size.y - corner.y)
    throw InputError(fmt::format("--region {} reaches outside the image of {}x{}", text, size.x, size.y));
  Region region{name};
  for (int y = corner.y; y < corner.y + extent.y; ++y) {
    for (int x = corner.x; x < corner.x + extent.x; ++x) region.pixels.push_back(y * size.x + x);
  }
  return region;
}

Region read_mask(const std::string& text, Int2 size) {
  const auto [name, path] = split_name(text, Path(text).stem());
  const Image mask = read_image(path);
  if (mask.size() != size) {
    throw InputError(fmt::format("{}: the mask's size is {}x{}, but the image's is {}x{}", path, mask.size().x,
                                 mask.size().y, size.x, size.y));
  }
  const Planes<const float> rgb = mask.beauty();
  const std::span<const float> alpha = mask.has_channel("A") ? mask.channel("A") : std::span<const float>();
  const float half = mask.header.contains(file_fact::kDisplayReferred) ? srgb_to_linear(0.5f) : 0.5f;
  Region region{name};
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

void RegionOptions::define(const Command& command) {
  command.repeated("--region", rectangles_, "NAME=X,Y,W,H", "Also give the figures for this rectangle of pixels");
  command.repeated("--mask", masks_, "NAME=PATH", "Also give the figures for where this image is white");
}

std::vector<Region> RegionOptions::resolve(Int2 shown, Int2 size) const {
  std::vector<Region> regions;
  const auto add = [&](Region region) {
    if (std::ranges::count(regions, region.name, &Region::name) > 0)
      throw InputError(fmt::format("two regions are named \"{}\"", region.name));
    regions.push_back(shown == size ? std::move(region) : resized(region, shown, size));
  };
  for (const std::string& text : rectangles_) add(read_rectangle(text, shown));
  for (const std::string& text : masks_) add(read_mask(text, shown));
  return regions;
}

std::vector<std::string> RegionOptions::names() const {
  std::vector<std::string> names(rectangles_.size() + masks_.size());
  const auto rest = std::ranges::transform(rectangles_, names.begin(), [](const std::string& text) {
                      return split_name(text, text).name;
                    }).out;
  std::ranges::transform(masks_, rest,
                         [](const std::string& text) { return split_name(text, Path(text).stem()).name; });
  return names;
}

std::set<Path> RegionOptions::files() const {
  std::set<Path> files;
  for (const std::string& text : masks_) files.insert(split_name(text, "").value);
  return files;
}

}  // namespace lightproof
