// Camera media are the fog and translucent layers that direct lighting draws in front of the opaque surfaces.
#pragma once

#include "device/tracer.h"
#include "shading/surface_at.h"

namespace lightproof::internal {

struct CameraMedia {
  // This is far more than any real stack of panes.
  static constexpr int kMostLayers = 64;

  Fog fog;
  Tracer layers;

  // Walks along a camera ray, and returns the transmittance to its end. For each stretch of fog it calls `in_air(start,
  // end, weight)`, where the weight is the transmittance of the layers in front. For each layer it calls
  // `at_layer(point, weight)`, where the weight is the fraction of that layer's light that reaches the camera.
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
