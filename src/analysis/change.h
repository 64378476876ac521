// A change is what a piece of advice or a point of a sweep would do to a method's settings and to the scene's lights.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scene/light.h"

namespace lightproof::internal {

struct LightEdit {
  void apply_to(Light& posed) const {
    posed.channels = channels.value_or(posed.channels);
    posed.position += move_m.value_or(Float3());
    if (range_m) posed.inverse_range_squared = static_cast<float>(1 / square(*range_m));
  }

  int light = 0;
  std::optional<uint8_t> channels;
  std::optional<Float3> move_m;
  std::optional<double> range_m;
};

struct Change {
  std::vector<std::string> assignments;  // Each has the form NAME=VALUE.
  std::vector<LightEdit> edits;
};

}  // namespace lightproof::internal
