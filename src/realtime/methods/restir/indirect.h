// This is ReSTIR GI: Ouyang et al. 2021, "ReSTIR GI: Path Resampling for Real-Time Path Tracing".
// A sample is the point that a bounce ray met, with the light that it sent back. Densities are by area there, so
// reuse needs no Jacobian.
#pragma once

#include "realtime/methods/restir/reuse.h"
#include "transport/bounced_light.h"

namespace lightproof::internal::restir {

struct BouncePoint {
  Float3 position, normal;
  Rgb radiance;
  int age_frames = 0;  // This is the age of the reservoir, which is at least the sample's own.
};

struct IndirectDomain : ReservoirsView<BouncePoint> {
  using Sample = BouncePoint;

  World world;
  int max_bounces = 1;
  int max_age_frames = 0;
  int fresh_shift = 0;  // One pixel in 2^fresh_shift gets a fresh sample.

  // Returns the solid angle per unit area at the sample's point, in steradians per square metre.
  static LP_HD float foreshortening(const Surface<float>& surface, const Sample& sample) {
    const Float3 offset = sample.position - surface.position;
    return max(-dot(normalize(offset), sample.normal), 0.0f) / max(length_squared(offset), 1e-12f);
  }

  static LP_HD Lobes<float> unshadowed(const Surface<float>& surface, const Sample& sample) {
    return Bsdf<float>(surface).evaluate(normalize(sample.position - surface.position)).value *
           (sample.radiance * foreshortening(surface, sample));
  }
  static LP_HD float target(const Surface<float>& surface, const Sample& sample) {
    return luminance(unshadowed(surface, sample).total());
  }

  // An old sample still has the light that it was found with, so its target is the same.
  static LP_HD float old_target(const Surface<float>& /*surface*/, const Sample& /*sample*/, float target_now) {
    return target_now;
  }

  // Returns false if the reservoir has expired. Expiry waits for a fresh sample, or the pixel would be left black.
  LP_HD bool grow_older(Reservoir<Sample>& old, const Reservoir<Sample>& fresh) const {
    return ++old.sample.age_frames <= max_age_frames - (1 << fresh_shift) || fresh.count == 0;
  }
  // The age carries over no matter which sample wins.
  // Bright samples win for longest, so ending just those would lose light.
  static LP_HD void keep_age(Reservoir<Sample>& merged, const Reservoir<Sample>& old) {
    merged.sample.age_frames = old.sample.age_frames;
  }

  LP_HD bool sees(int index, const Surface<float>& surface, const Sample& sample) const {
    const Float3 offset = sample.position - surface.position;
    if (counters != nullptr) counters->rays.add(index, 1);
    return !world.solid.occluded(surface.shadow_ray(normalize(offset), length(offset)), true, RayGoal::kSurface);
  }

  static LP_HD bool history_could_hold(int /*index*/, const Surface<float>& /*surface*/, const Sample& /*sample*/) {
    return true;
  }
  LP_HD bool neighbour_could_hold(int index, const Surface<float>& surface, const Sample& sample) const {
    return reuse.is_unbiased == 0 || sees(index, surface, sample);
  }

  // What neighbours gave stays out of the history, or its bias would build up.
  LP_HD Lobes<float> shade(int index, const Surface<float>& surface, const Reservoir<Sample>& chosen,
                           int source) const {
    history[index] = current[index];
    // Reservoirs start at random ages, or all would expire in the same frame.
    if (!has_history) history[index].sample.age_frames = static_cast<int>(seed_at(index) % max_age_frames);
    const bool is_lit = chosen.weight > 0 && (source == index || sees(index, surface, chosen.sample));
    return is_lit ? unshadowed(surface, chosen.sample) * chosen.weight : Lobes<float>{};
  }
};

// This kernel traces a path for each pixel that gets a fresh sample.
struct TraceBounces : IndirectDomain {
  static constexpr int kResidentBlocks = 5;

  LP_HD void operator()(int item) const {
    const int block_size = 1 << fresh_shift;
    const int index = item * block_size +
                      static_cast<int>((hash(noise.seed, item) + static_cast<uint32_t>(noise.frame)) % block_size);
    for (int i = 0; i < block_size; ++i) current[item * block_size + i] = {};
    if (!gbuffer.has_surface(index)) return;
    const Surface<float> surface = gbuffer.surface(index, true);
    const uint32_t seed = hash(seed_at(index), Noise::kSourceU);
    const Float3 u = three_numbers(seed);
    const BounceDirection bounce = draw_bounce(surface, {u.x, u.y}, u.z);
    current[index].count = 1;
    if (bounce.pdf == 0) return;
    const BouncedLight light = bounced_light(world, surface.ray_along(bounce.direction), max_bounces, hash(seed, 1));
    if (counters != nullptr) counters->rays.add(item, light.rays);
    const Sample sample{light.position, light.normal, light.radiance};
    const float density = light.found ? bounce.pdf * foreshortening(surface, sample) : 0;
    if (density > 0) current[index] = {sample, 1 / density, 1};
  }
};

}  // namespace lightproof::internal::restir
