// In clustered deferred shading (Olsson et al. 2012), each pixel shades and shadows every light in its cell.
#pragma once

#include "realtime/stages/cell_cursor.h"
#include "realtime/stages/shadow_maps/look_up.h"
#include "realtime/stages/shadow_rays.h"

namespace lightproof::internal::clustered {

struct ClusteredView : DeferredView {
  LightGridView grid;
  IndexList directional;
  int tests_of_area_light = 1;

  LP_HD int test_count(const Light& light) const { return light.is_delta() ? 1 : tests_of_area_light; }

  LP_HD Float2 lattice_shift(int index) const {
    const Int2 pixel = gbuffer.tiling.pixel(index);
    return {noise(pixel, Noise::kSourceU), noise(pixel, Noise::kSourceV)};
  }

  // Calls `visit(light, numbers on its source, jitter, weight)` for each look-up that a pixel makes in a shadow map.
  template <class Visit>
  LP_HD void for_each_look_up(int index, const Surface<float>& surface, Visit visit) const {
    const Float2 shift = lattice_shift(index);
    const GridCell cell = grid.cells[grid.cell_at(gbuffer.tiling.pixel(index), gbuffer.depth[index])];
    for_each_listed(grid, cell, directional, [&](int which) {
      const Light& light = scene.lights[which];
      if (!uses_map(light) || !may_reach(light, surface, surface.transmits()) ||
          attenuation(light, LightOffset<float>(light, surface.position)) == 0)
        return;
      for (int k = 0, count = test_count(light); k < count; ++k) {
        const Float3 u = lattice_numbers(shift, seed_at(index), which, k, count);
        visit(which, u, fraction(u.z * 251), 1 / static_cast<float>(count));
      }
    });
  }

  LP_HD void add_lighting(int index, const Lobes<float>& lighting) const {
    lit[index].diffuse.xyz += lighting.diffuse;
    lit[index].specular.xyz += lighting.specular;
  }
};

// This kernel shades each pixel with the lights that have traced shadows, or no shadows.
struct ShadeWithRays : ClusteredView {
  static constexpr int kResidentBlocks = 4;

  template <class Real>
  struct Pixels {
    Bits<Real> indices = 0U, cells = 0U, seeds = 0U;
    Vec2<Real> shift;
  };

  template <class Real>
  LP_HD void run(int first) const {
    Pixels<Real> pixels;
    for (int i = 0; i < kLanes<Real>; ++i) {
      const int index = first + i;
      const int cell =
          gbuffer.has_surface(index) ? grid.cell_at(gbuffer.tiling.pixel(index), gbuffer.depth[index]) : kNone;
      set_lane(pixels, i,
               Pixels<float>{static_cast<uint32_t>(index), static_cast<uint32_t>(cell + 1), seed_at(index),
                             lattice_shift(index)});
    }
    const Surface<Real> surface = gbuffer.surfaces<Real>(pixels.indices, true);
    const Bsdf<Real> bsdf(surface);
    const LtcLobes<Real> lobes = make_ltc_lobes(ltc, surface);
    Lobes<Real> sums;
    RayCounts rays;
    int shaded_count = 0;
    CellCursor<Real> cursor(grid, pixels.cells);
    for (int distant = 0;;) {
      Mask<Real> lanes = false;
      auto index = static_cast<int>(cursor.next(lanes));
      if (index == kNone) {
        if (distant == directional.count) break;
        index = directional.items[distant++];
        lanes = pixels.cells != 0U;
      }
      lanes = lanes && may_reach(scene.lights[index], surface, surface.transmits());
      if (!any(lanes) || uses_map(scene.lights[index])) continue;
      shaded_count += count_set(lanes);
      const Lobes<Real> light = shade(first, index, pixels, bsdf, lobes, lanes, rays);
      sums += light;
      tally.add_light_and_noise(first, index, luminance(light.total()));
    }
    for (int i = 0; i < kLanes<Real>; ++i) {
      const auto sum = get_lane<Lobes<float>>(sums, i);
      const Int2 pixel = gbuffer.tiling.pixel(first + i);
      if (unsampled != nullptr && gbuffer.tiling.contains(pixel))
        unsampled[gbuffer.tiling.in_rows(pixel)] = luminance(sum.total());
      add_lighting(first + i, sum);
    }
    if (counters == nullptr) return;
    counters->unsampled_rays.add(first, max(rays.screen, rays.world));
    counters->lights_weighted.add(first, shaded_count);
  }

  template <class Real>
  LP_HD Lobes<Real> shade(int first, int index, const Pixels<Real>& pixels, const Bsdf<Real>& bsdf,
                          const LtcLobes<Real>& lobes, Mask<Real> reached, RayCounts& rays) const {
    const Light& light = scene.lights[index];
    const int count = test_count(light);
    Lobes<Real> unshadowed = shade_unshadowed<AllFeatures>(*this, light, bsdf, lobes, reached);
    if (shared.exact_light_model == 0 && !any(max_component(unshadowed.total()) > 0.0f)) return {};
    Lobes<Real> sum;
    for (int k = 0; k < count; ++k) {
      const Vec3<Real> u = lattice_numbers(pixels.shift, pixels.seeds, index, k, count);
      const LightSample<Real> target = sample_light_point(*this, light, bsdf.surface, u, reached, unshadowed);
      Mask<Real> is_lit = max_component(unshadowed.total()) > 0.0f;
      const Mask<Real> is_tested = is_lit;
      if (light.casts_shadows)
        is_lit = is_visible<true>(*this, bsdf.surface, target, Vec3<Real>(light.mounting), is_lit, rays);
      tally.add_rays<Real>(first, index, is_tested, is_lit);
      sum += select(is_lit, unshadowed, Lobes<Real>{});
    }
    return sum * Real(1 / static_cast<float>(count));
  }
};

// This kernel marks the pages that ShadeWithMaps will read for each pixel.
struct MarkPages : ClusteredView {
  LP_HD void operator()(int index) const {
    if (!gbuffer.has_surface(index)) return;
    const Surface<float> surface = gbuffer.surface(index, true);
    for_each_look_up(index, surface, [&](int light, const Float3& u, float jitter, float /*weight*/) {
      is_lit_by_map(*this, light, surface, sample_light_point_for(*this, index, scene.lights[light], u), jitter);
    });
  }
};

// This kernel shades each pixel with the lights that have shadow maps.
struct ShadeWithMaps : ClusteredView {
  LP_HD void operator()(int index) const {
    if (!gbuffer.has_surface(index)) return;
    const Surface<float> surface = gbuffer.surface(index, true);
    Lobes<float> sum;
    int look_ups = 0;
    float lights = 0;
    for_each_look_up(index, surface, [&](int light, const Float3& u, float jitter, float weight) {
      ++look_ups;
      lights += weight;
      const ExactSample sample = sample_light(*this, scene.lights[light], surface, u);
      const bool is_lit = is_lit_by_map(*this, light, surface, {sample.direction, sample.distance_m}, jitter);
      tally.add_rays<float>(index, light, true, is_lit);
      if (!is_lit) return;
      sum += sample.value * weight;
      tally.add_light_and_noise(index, light, luminance(sample.value.total()) * weight);
    });
    add_lighting(index, sum);
    if (counters == nullptr) return;
    counters->map_look_ups.add(index, look_ups);
    counters->lights_weighted.add(index, static_cast<int>(floor(lights + 0.5f)));
  }
};

}  // namespace lightproof::internal::clustered
