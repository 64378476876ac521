// This file finds each light's part in a method's error, and the faults in the scene's content that this reveals.
#pragma once

#include "analysis/ledger.h"

namespace lightproof::internal {

struct LightBlame {
  // The next two fields are shares of the reference's total reflected luminance.
  double true_share = 0;
  // The loss is measured before the filters, and is negative for a light that comes out too bright.
  Estimate energy_lost;
  std::string main_cause;  // This names the main cause of the loss. It is empty if the loss could be noise.
  double noise_share = 0;  // This is a share of the image's relative variance.
  // Both of these are shares of all samples.
  double sample_share = 0, wasted_share = 0;

  bool is_hidden = false;         // A hidden light takes samples, but nearly every ray to it is blocked.
  std::optional<Float3> lift_m;   // This move frees a source that is sunk in a surface.
  std::optional<double> range_m;  // A shorter range is proposed if most pixels that weigh the light hardly see it.

  std::optional<Double3> position_m;  // This is in world space, in the last frame. A directional light has none.
};

// `relative_variance` is the image's mean of the variance that `uses` share out.
std::vector<LightBlame> blame_lights(const DeviceScene& scene, const Accelerator& opaque_pass, const Ledger& ledger,
                                     std::span<const double> true_shares, std::span<const LightUse> uses,
                                     double relative_variance);

}  // namespace lightproof::internal
