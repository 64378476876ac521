// This file names the reason, other than shadow, why a light adds nothing to a surface.
#pragma once

#include "shading/light_emission.h"

namespace lightproof::internal {

enum class Reach : uint8_t { kOff, kOtherChannel, kOutOfRange, kFacesAway, kBelowHorizon, kReaches };

// may_reach() and attenuation() make the decision. This function only names the reason.
LP_HD Reach reach_of(const Light& light, const Surface<float>& surface) {
  const LightOffset<float> offset(light, surface.position);
  if (max_component(light.intensity) == 0) return Reach::kOff;
  if ((light.channels & surface.channels) == 0) return Reach::kOtherChannel;
  if (offset.distance_squared * light.inverse_range_squared >= 1) return Reach::kOutOfRange;
  if (attenuation(light, offset) == 0 || !may_reach(light, surface, true)) return Reach::kFacesAway;
  return may_reach(light, surface, surface.transmits()) ? Reach::kReaches : Reach::kBelowHorizon;
}

}  // namespace lightproof::internal
