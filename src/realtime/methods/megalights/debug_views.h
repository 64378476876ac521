// The debug views show what each stage did at each pixel, in the last frame.
#pragma once

#include "realtime/methods/megalights/classify.h"

namespace lightproof::internal::megalights {

enum DebugPlane : uint8_t {
  kTileClassPlane,
  kLightsPerCellPlane,
  kLightsWeightedPlane,
  kRaysPlane,
  kConfidencePlane,
  kFramesPlane,
  kMismatchPlane,
  kDebugPlaneCount,
};

// This kernel writes each pixel's value in every debug plane.
struct WriteDebugViews : FrameView {
  float* planes = nullptr;  // Each plane is in rows.

  LP_HD void operator()(int index) const {
    const Int2 p = gbuffer.tiling.pixel(index);
    if (!gbuffer.tiling.contains(p)) return;
    const auto out = [&](int plane) -> float& { return planes[gbuffer.tiling.in_rows(p, plane)]; };
    out(kTileClassPlane) = static_cast<float>((classify_tile(*this, index / kTilePixels) + 1) % kClassCount);
    out(kMismatchPlane) = caster_mismatch(index, p);
    if (!gbuffer.has_surface(index)) return;

    out(kLightsPerCellPlane) = static_cast<float>(grid.cells[grid.cell_at(p, gbuffer.depth[index])].count);
    out(kConfidencePlane) = shaded[index].specular.w;
    out(kFramesPlane) = state[index].diffuse_frames;

    const int block = block_of(index);
    if (!gbuffer.has_surface(sampled_pixel(block))) return;
    out(kLightsWeightedPlane) = lights_weighted[block];
    for (int slot = 0; slot < settings.samples_per_pixel; ++slot) {
      if (samples[sample_index(block, slot)].light != kNone)
        out(kRaysPlane) += 1 / static_cast<float>(1 << settings.downsample_mode);
    }
  }

  // Returns how far beyond the real surface a camera ray meets the shadow casters, relative to the farther of the two.
  // The result is 1 where a caster is missing, and below 0 where a proxy bulges out.
  LP_HD float caster_mismatch(int index, Int2 p) const {
    const Ray<float> ray = gbuffer.camera.ray(pixel_centre(p));
    const Hit hit = shadow_casters.intersect(ray);
    if (!hit.found() || !gbuffer.has_surface(index))
      return (hit.found() ? -1.0f : 0) + (gbuffer.has_surface(index) ? 1.0f : 0);
    const float real_m = length(gbuffer.position[index].xyz - ray.origin);
    return (hit.t - real_m) / max(hit.t, real_m);
  }
};

}  // namespace lightproof::internal::megalights
