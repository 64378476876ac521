// This file names MegaLights' approximations for the ledger, and says what to try against each.
#pragma once

#include "realtime/method.h"
#include "realtime/methods/megalights/settings.h"

namespace lightproof::internal::megalights {

// These indices hold in a scene with no shadow maps, fog or translucency.
enum CauseIndex : uint8_t {
  kLightModel,
  kGridOverflow,
  kEarlyCull,
  kMinSampleWeight,
  kHistoryGuiding,
  kLightSelection,
  kWeightCap,
  kDownsample,
  kShadowMethod,
  kTemporalFilter,
  kSpatialFilter,
};

// `wanted_capacity_per_cell` is what the light grid needs to drop no light.
std::vector<Cause> list_causes(const Configuration& settings, const Scene& scene, double wanted_capacity_per_cell);

BroadRemedies list_broad_remedies(const Configuration& configuration, const Scene& scene,
                                  double wanted_capacity_per_cell);

}  // namespace lightproof::internal::megalights
