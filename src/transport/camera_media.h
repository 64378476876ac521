// What lies between the camera and the opaque surfaces, for direct lighting: fog, and translucent layers.
#pragma once

#include "device/tracer.h"
#include "shading/surface_at.h"

namespace lightproof::internal {

struct CameraMedia {
  // Far more than any real stack of panes.
  static constexpr int kMostLayers = 64;

  Fog fog;
  Tracer layers;

  // Goes along a camera ray. It calls `in_air(start, end, weight)` for each stretch of fog, where the weight is the
  // share that the layers before it let through; and `at_layer(point, weight)`, where it is the share of that layer's
  // light that reaches the camera. It gives the same for the ray's end.
  template <class InAir, class AtLayer>
  LP_HD float walk(const Ray<float>& ray, InAir in_air, AtLayer at_layer) const {
    const float fog_end_m = fog.distance_m / dot(ray.direction, layers.scene.camera.axes.z);
    Ray<float> rest = ray;
    float clear = 1;
    float start_m = 0;
    for (int crossed = 0;; ++crossed) {
      const Hit hit = layers.empty || rest.t_max <= 0 || crossed == kMostLayers ? Hit{} : layers.intersect(rest);
      const float end_m =
          min(hit.found() ? dot(rest.origin - ray.origin, ray.direction) + hit.t : ray.t_max, fog_end_m);
      if (fog.extinction_per_m > 0 && end_m > start_m) in_air(start_m, end_m, clear);
      if (!hit.found()) return clear * fog.transmittance(end_m);
      const Crossing crossing = cross_transparent(layers.scene, hit, rest);
      if (crossing.coverage > 0)
        at_layer(surface_at(layers.scene, std::bit_cast<Hits<float>>(hit), rest, true),
                 clear * crossing.coverage * fog.transmittance(end_m));
      clear *= 1 - crossing.coverage;
      if (clear == 0) return 0;
      rest = crossing.onward;
      start_m = end_m;
    }
  }
};

}  // namespace lightproof::internal
