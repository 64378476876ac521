// These functions check a caller's numbers against their limits.
#pragma once

#include <optional>

#include "lightproof/render.h"
#include "reference/render.h"

namespace lightproof::internal {

// Each check throws an InputError that names the option. An absent value passes.
void check_range(const char* option, std::optional<double> value, double low, double high);
void check_target_error(std::optional<double> target_error);
void check_clock(std::optional<int> frames, double frames_per_second, std::optional<double> at_s);
// `what` names the rectangle in the error.
void check_rectangle(const char* option, const std::string& what, const Rectangle& rectangle, Int2 image_size);
// `kind` says what the names are names of.
void check_choice(const char* option, const std::string& kind, const std::string& name,
                  const std::vector<std::string>& names);
Shard checked_shard(Share share);

}  // namespace lightproof::internal
