#include "core/error.h"

#include <OpenImageIO/strutil.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace lightproof {

std::string suggest(std::string_view given, const std::vector<std::string>& known) {
  if (known.empty()) return "There are none to choose from.";
  const std::string lower = OIIO::Strutil::lower(given);
  const auto distance = [&](const std::string& name) {
    return OIIO::Strutil::edit_distance(lower, OIIO::Strutil::lower(name));
  };
  const std::string& nearest = *std::ranges::min_element(known, {}, distance);
  if (distance(nearest) <= std::clamp<size_t>(given.size() / 2, 1, 4)) {
    return fmt::format("Did you mean \"{}\"?", nearest);
  }
  return fmt::format("Expected one of: {}.", fmt::join(known, ", "));
}

}  // namespace lightproof
