// This file shortens a list of names for a message.
#pragma once

#include <fmt/ranges.h>

#include <algorithm>
#include <span>
#include <string>

namespace lightproof::internal {

// Returns the first five names, each between two `quote`s, and then says how many more there are.
inline std::string first_names(std::span<const std::string> names, const std::string& quote = "") {
  constexpr size_t kNamed = 5;
  return fmt::format("{0}{1}{0}{2}", quote,
                     fmt::join(names.first(std::min(names.size(), kNamed)), quote + ", " + quote),
                     names.size() > kNamed ? fmt::format(" and {} more", names.size() - kNamed) : "");
}

}  // namespace lightproof::internal
