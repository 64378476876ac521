// This kernel looks at one sun from a lattice of the points that the camera sees.
#pragma once

#include "device/tracer.h"

namespace lightproof::internal {

struct FindSunExposure {
  enum Exposure : uint8_t { kFacesAway, kBlocked, kLit };
  static constexpr int kSide = 128;

  Tracer tracer;
  Float2 frame_size;
  Float3 to_sun;
  Exposure* exposures = nullptr;

  LP_HD void operator()(int index) const {
    const Float2 place = pixel_centre({index % kSide, index / kSide}) * (1.0f / kSide);
    const Ray<float> ray = tracer.scene.camera.ray(Float2{place.x * frame_size.x, place.y * frame_size.y});
    const Hit hit = tracer.intersect(ray);
    exposures[index] = kFacesAway;
    if (!hit.found()) return;
    const PlacedTriangle triangle = place_triangle(tracer.scene.instances[hit.instance], hit.triangle);
    Float3 normal = triangle.normal();
    if (dot(normal, ray.direction) > 0) normal = -normal;
    if (dot(normal, to_sun) <= 0) return;
    const Float3 start = triangle.point_on_ray(ray, hit.t, normal) + normal * triangle.safe_offset(normal);
    exposures[index] = tracer.occluded(Ray<float>{start, to_sun}) ? kBlocked : kLit;
  }
};

}  // namespace lightproof::internal
