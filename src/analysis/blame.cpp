#include "analysis/blame.h"

#include "analysis/sunk_lights.h"

namespace lightproof::internal {
namespace {

std::string main_cause_of(const Ledger& ledger, size_t light) {
  const Estimate& lost = ledger.light_losses[light];
  if (lost.low <= 0 && lost.high >= 0) return {};
  std::string cause;
  double most = 0;
  for (const LedgerEntry& entry : ledger.entries) {
    const double part = entry.by_light.empty() || !entry.cause.is_on ? 0 : -entry.by_light[light] / lost.value;
    if (part > most) cause = entry.cause.name;
    most = max(most, part);
  }
  return cause;
}

std::optional<double> shorter_range_m(const Light& light, const LightUse& use) {
  // At half of its range, a light keeps 88% of its brightness.
  const double range_m = 2 * use.useful_reach_m;
  const bool is_needless = light.shape != LightShape::kDirectional && light.falloff_exponent == 0 && range_m > 0 &&
                           use.typical_distance_m > 0.75 * range_m;
  return is_needless ? std::optional(range_m) : std::nullopt;
}

}  // namespace

std::vector<LightBlame> blame_lights(const DeviceScene& scene, const Accelerator& opaque_pass, const Ledger& ledger,
                                     std::span<const double> true_shares, std::span<const LightUse> uses,
                                     double relative_variance) {
  constexpr double kNearlyAll = 0.99;
  const Buffer<Float3> on_device = scene.device().allocate<Float3>(uses.size());
  scene.device().launch(static_cast<int>(uses.size()), FindSunkLights{opaque_pass.tracer(), on_device.data()});
  const std::vector<Float3> lifts_m = on_device.read();
  double samples = kTiny;
  for (const LightUse& use : uses) samples += use.samples;

  std::vector<LightBlame> blames;
  blames.reserve(uses.size());
  for (const LightUse& use : uses) {
    const size_t i = blames.size();
    LightBlame blame{.true_share = true_shares[i],
                     .energy_lost = ledger.light_losses[i],
                     .main_cause = main_cause_of(ledger, i),
                     .noise_share = relative_variance > 0 ? use.noise / relative_variance : 0,
                     .sample_share = use.samples / samples,
                     .wasted_share = use.blocked_samples / samples};
    // Guiding starves a hidden light of samples, so its true share must be small even beside its share of samples.
    blame.is_hidden = use.blocked_samples > kNearlyAll * use.samples && blame.true_share < 0.01 * blame.sample_share;
    if (length_squared(lifts_m[i]) > 0 && use.blocked_samples > 0) blame.lift_m = lifts_m[i];
    if (!blame.is_hidden) blame.range_m = shorter_range_m(scene.pose().lights[i], use);
    if (const Light& light = scene.pose().lights[i]; light.shape != LightShape::kDirectional)
      blame.position_m = scene.pose().origin + Double3(light.position);
    blames.push_back(blame);
  }
  return blames;
}

}  // namespace lightproof::internal
