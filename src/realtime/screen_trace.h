// Shadow rays against the depth buffer.
#pragma once

#include "realtime/gbuffer_view.h"

namespace lightproof {

struct ScreenMarch {
  int max_steps = 0;
  float thickness = 0;  // of each pixel's surface, relative to its depth
};

struct ScreenTrace {
  bool blocked = false;
  float clear_m = 0;  // how far the ray is known to be free
};

// Steps evenly across the screen, at least a pixel at a time, and so can miss what is thinner than a step. It ends
// where the ray leaves the screen or passes behind something, since the depth buffer knows no more. Only pixels that
// `counts(index)` accepts take part.
template <class Counts>
LP_HD ScreenTrace trace_screen(const GBufferView& gbuffer, const Ray<float>& ray, const ScreenMarch& march,
                               Counts counts) {
  const Camera& camera = gbuffer.camera;
  const Float3 start = camera.to_view(ray.origin);
  const Float3 heading = camera.axes.to_local(ray.direction);
  // A ray towards the camera stops short of the camera's plane.
  const float length_m = heading.z < 0 ? min(ray.t_max, -0.99f * start.z / heading.z) : ray.t_max;
  if (length_m <= 0 || start.z <= 0) return {};
  const Float3 end = start + heading * length_m;
  const Float2 from = camera.to_raster(start);
  const Float2 span = camera.to_raster(end) - from;

  const auto share_on_screen = [](float first, float change, int size) {
    return abs(change) < 1e-6f ? 1 : ((change > 0 ? static_cast<float>(size) : 0) - first) / change;
  };
  const Int2 size = gbuffer.tiling.size;
  const float visible = saturate(min(share_on_screen(from.x, span.x, size.x), share_on_screen(from.y, span.y, size.y)));
  const int steps = static_cast<int>(min(max(abs(span.x), abs(span.y)) * visible, static_cast<float>(march.max_steps)));
  const float stride = visible / static_cast<float>(max(steps, 1));
  // Equal steps on the screen are unequal along the ray.
  const float foreshortening = camera.orthographic ? 1 : end.z / start.z;

  ScreenTrace result;
  for (int step = 1; step <= steps; ++step) {
    const float s = static_cast<float>(step) * stride;
    const float t = length_m * s / (s + (1 - s) * foreshortening);
    const Float2 raster = from + span * s;
    const int index = gbuffer.tiling.index(
        {clamp(static_cast<int>(raster.x), 0, size.x - 1), clamp(static_cast<int>(raster.y), 0, size.y - 1)});
    const float surface_m = gbuffer.depth[index];
    const float behind_m = start.z + heading.z * t - surface_m;
    if (surface_m > 0 && behind_m > 0 && counts(index)) {
      // A pixel's depth holds only at its centre, so its plane decides; else a slanted floor would shadow itself.
      const Float4 place = gbuffer.position[index];
      if (dot(ray.origin + ray.direction * t - place.xyz, gbuffer.face[index].normal) < -place.w) {
        result.blocked = behind_m < march.thickness * surface_m;
        return result;
      }
    }
    result.clear_m = t;
  }
  return result;
}

}  // namespace lightproof
