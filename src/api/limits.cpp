#include "api/limits.h"

#include <fmt/format.h>

#include <algorithm>

namespace lightproof::internal {

void check_range(const char* option, std::optional<double> value, double low, double high) {
  if (!value || (*value >= low && *value <= high)) return;
  std::string words = option;
  if (words.ends_with("_s")) words.resize(words.size() - 2);
  std::ranges::replace(words, '_', ' ');
  throw InputError(fmt::format("\"{}\" must be from {} to {}, not {}", words, low, high, *value), option);
}

void check_target_error(std::optional<double> target_error) { check_range("target_error", target_error, 1e-6, 1); }

void check_clock(std::optional<int> frames, double frames_per_second, std::optional<double> at_s) {
  check_range("frames", frames, 1, 1e6);
  check_range("frames_per_second", frames_per_second, 1e-3, 1e6);
  check_range("at_s", at_s, -1e9, 1e9);
}

void check_rectangle(const char* option, const std::string& what, const Rectangle& rectangle, Int2 image_size) {
  const auto& [corner, size] = rectangle;
  if (min(size.width, size.height) < 1) throw InputError(what + " has no area", option);
  if (min(corner.x, corner.y) < 0 || size.width > image_size.x - corner.x || size.height > image_size.y - corner.y)
    throw InputError(fmt::format("{} reaches outside the image of {}x{}", what, image_size.x, image_size.y), option);
}

void check_choice(const char* option, const std::string& kind, const std::string& name,
                  const std::vector<std::string>& names) {
  if (std::ranges::count(names, name) == 0)
    throw InputError(fmt::format("there is no {} \"{}\". {}", kind, name, suggest(name, names)), option);
}

Shard checked_shard(Share share) {
  if (share.index < 0 || share.index >= share.count || share.count > kMaxShards) {
    throw InputError(fmt::format("a shard must be I/N, with I from 0 to N - 1 and N at most {}, not {}/{}", kMaxShards,
                                 share.index, share.count),
                     "shard");
  }
  return {share.index, share.count};
}

}  // namespace lightproof::internal
