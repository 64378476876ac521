// What each light has to do with a method's error, and the faults of content that come of it.
#pragma once

#include "analysis/ledger.h"

namespace lightproof::internal {

struct LightBlame {
  // These two are shares of the reference's total reflected luminance.
  double true_share = 0;
  Estimate energy_lost;    // before the filters; negative for a light that comes out too bright
  std::string main_cause;  // of that; empty if the loss could be noise
  double noise_share = 0;  // of the image's relative variance
  // These two are shares of all samples.
  double sample_share = 0, wasted_share = 0;

  bool is_hidden = false;         // it takes samples, and nearly every ray to it is blocked
  std::optional<Float3> lift_m;   // the move that frees a source that is sunk in a surface
  std::optional<double> range_m;  // a shorter range, if most pixels that weigh it hardly see it
};

// `relative_variance` is the mean over the image of what `uses` share out.
std::vector<LightBlame> blame_lights(const DeviceScene& scene, const Accelerator& opaque_pass, const Ledger& ledger,
                                     std::span<const double> true_shares, std::span<const LightUse> uses,
                                     double relative_variance);

}  // namespace lightproof::internal
