// This is ReSTIR for direct lighting.
// A sample is a light and the random numbers for a point on it, so any pixel can replay it.
#pragma once

#include "realtime/methods/restir/reuse.h"
#include "realtime/stages/light_grid_view.h"
#include "realtime/stages/shadow_rays.h"

namespace lightproof::internal::restir {

struct LightChoice {
  int light = 0;
  uint32_t seed = 0;
};

struct DirectDomain : ReservoirsView<LightChoice> {
  using Sample = LightChoice;

  LightGridView grid;
  IndexList directional;
  int candidates = 0;
  bool tests_first_sample = false, forgets_blocked = false;
  // These are the lights of a frame ago. The pointer is null if they have not changed, or if the weights are even.
  const Light* old_lights = nullptr;

  // Returns a cheap guess at the unshadowed luminance. The whole source's size stands in for the point on it.
  static LP_HD float target_for(const Surface<float>& s, const Light& light) {
    if (!may_reach(light, s, s.transmits())) return 0;
    const LightOffset<float> offset(light, s.position);
    const bool is_distant = light.shape == LightShape::kDirectional;
    const float sine = is_distant ? light.radius : min(light.bounding_radius_m / offset.distance_m, 1.0f);
    const float facing = light.shape == LightShape::kRect ? sine / 4 - dot(offset.direction, light.direction) : 1;
    const float cosine = dot(s.normal, offset.direction);
    const float lobe_width = square(min(s.alpha + sine / 2, 1.0f));
    const float cos_half = dot(s.normal, normalize(offset.direction + s.view));
    const float highlight = lobe_width / (4 * square(max(square(cos_half) * (lobe_width - 1) + 1, lobe_width)));
    const float response = luminance(s.diffuse + s.layers.subsurface) + luminance(s.f0) * highlight + 0.01f;
    return luminance(light.intensity) * attenuation(light, offset) * facing * response *
           max((s.transmits() ? abs(cosine) : cosine) + sine / 2, sine / 8 + 1e-6f) /
           (offset.distance_squared + (is_distant ? 0 : square(light.bounding_radius_m) / 2));
  }

  LP_HD float target(const Surface<float>& s, const Sample& sample) const {
    return target_for(s, scene.lights[sample.light]);
  }
  LP_HD float old_target(const Surface<float>& s, const Sample& sample, float target_now) const {
    return old_lights != nullptr ? target_for(s, old_lights[sample.light]) : target_now;
  }

  // A sample is shaded afresh in every frame, so it never goes stale.
  static LP_HD bool grow_older(Reservoir<Sample>& /*old*/, const Reservoir<Sample>& /*fresh*/) { return true; }
  static LP_HD void keep_age(Reservoir<Sample>& /*merged*/, const Reservoir<Sample>& /*old*/) {}

  // Returns the sample's light, which is black if its ray is blocked.
  LP_HD Lobes<float> trace(int index, const Surface<float>& surface, const Sample& sample) const {
    const Light& light = scene.lights[sample.light];
    const ExactSample point = sample_exactly(scene, light, surface, three_numbers(sample.seed));
    if (!light.casts_shadows || max_component(point.value.total()) == 0) return point.value;
    RayCounts rays;
    const bool visible =
        is_visible<false>(*this, surface, {point.direction, point.distance_m}, light.mounting, true, rays);
    if (counters != nullptr) counters->add_shadow_ray(index, rays.screen, rays.distant, rays.world);
    return visible ? point.value : Lobes<float>{};
  }

  LP_HD bool sees(int index, const Surface<float>& surface, const Sample& sample) const {
    return max_component(trace(index, surface, sample).total()) > 0;
  }
  // A fresh sample that has passed its own test needs no second ray.
  LP_HD bool history_could_hold(int index, const Surface<float>& surface, const Sample& sample) const {
    return !forgets_blocked || tests_first_sample || sees(index, surface, sample);
  }
  LP_HD bool neighbour_could_hold(int index, const Surface<float>& surface, const Sample& sample) const {
    return reuse.is_unbiased == 0 || !tests_first_sample || sees(index, surface, sample);
  }

  LP_HD Lobes<float> shade(int index, const Surface<float>& surface, Reservoir<Sample> chosen, int /*source*/) const {
    const Lobes<float> light =
        chosen.weight > 0 ? trace(index, surface, chosen.sample) * chosen.weight : Lobes<float>{};
    if (chosen.weight > 0) {
      tally.add_light_and_noise(index, chosen.sample.light, luminance(light.total()));
      tally.add_rays<float>(index, chosen.sample.light, true, max_component(light.total()) > 0);
    }
    if (forgets_blocked && max_component(light.total()) == 0) chosen.weight = 0;
    history[index] = chosen;
    return light;
  }
};

// This kernel does resampled importance sampling at each pixel, from candidates spread evenly over its cell's lights.
struct ChooseLights : DirectDomain {
  LP_HD void operator()(int index) const {
    if (!gbuffer.has_surface(index)) return;
    const Int2 pixel = gbuffer.tiling.pixel(index);
    const Surface<float> surface = gbuffer.surface(index, true);
    const GridCell cell = grid.cells[grid.cell_at(pixel, gbuffer.depth[index])];
    const int listed = cell.count + directional.count;
    const int count = min(candidates, listed);
    const float stride = static_cast<float>(listed) / static_cast<float>(max(count, 1));
    // A tile shares its candidates, so that its threads read the same lights.
    const float start = to_unit(hash(seed_at(index / kTilePixels), Noise::kSelection));
    const uint32_t seed = hash(seed_at(index), Noise::kSourceU);
    Sample chosen{0, seed};
    float chosen_target = 0;
    float total = 0;
    for (int k = 0; k < count; ++k) {
      const int place = min(static_cast<int>((static_cast<float>(k) + start) * stride), listed - 1);
      const int light = place < cell.count ? grid.lights[cell.first + place] : directional.items[place - cell.count];
      const float weight = target(surface, {light});
      total += weight;
      if (weight == 0 || to_unit(mix_bits(seed + static_cast<uint32_t>(k + 1) * 0x9e3779b9U)) * total > weight)
        continue;
      chosen.light = light;
      chosen_target = weight;
    }
    current[index] = {chosen, total > 0 ? total * stride / chosen_target : 0, 1};
    if (counters != nullptr) counters->lights_weighted.add(index, count);
  }
};

// This kernel traces each pixel's fresh sample. A blocked sample loses its weight, but still counts as taken.
struct TestFirstSamples : DirectDomain {
  static constexpr int kResidentBlocks = 5;

  LP_HD void operator()(int index) const {
    if (!gbuffer.has_surface(index)) return;
    const Reservoir<Sample> fresh = current[index];
    if (fresh.weight > 0 && !sees(index, gbuffer.surface(index, true), fresh.sample)) current[index].weight = 0;
  }
};

}  // namespace lightproof::internal::restir
