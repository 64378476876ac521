#include "io/clip.h"

#include <algorithm>
#include <ranges>
#include <set>

namespace lightproof::internal {

std::vector<const Clip*> default_clips(std::span<const Clip> clips) {
  std::vector<const Clip*> playing;
  std::set<std::pair<Clip::Property, int>> driven;
  for (const Clip& clip : clips) {
    const auto targets = std::views::keys(clip.tracks);
    if (std::ranges::any_of(targets, [&](const auto& target) { return driven.contains(target); })) continue;
    driven.insert(targets.begin(), targets.end());
    playing.push_back(&clip);
  }
  return playing;
}

}  // namespace lightproof::internal
