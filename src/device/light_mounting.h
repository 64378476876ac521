// This file finds the lights that lie flush on a surface.
//
// A shadow ray that grazes a wall on its way to a light on that wall would hit it or not by rounding. Such rays are
// therefore aimed just in front of the wall, on the side that they come from.
#pragma once

#include "device/tracer.h"

namespace lightproof::internal {

// This kernel traces three short rays through each light's centre, and sets its `mounting` if it lies on a surface.
struct FindMountings {
  Tracer tracer;
  Light* lights = nullptr;

  LP_HD void operator()(int index) const {
    Light& light = lights[index];
    light.mounting = {};
    if (light.shape == LightShape::kDirectional) return;
    const float reach_m = 0x1p-9f * max_component(abs(light.position));
    for (const Float3& axis : {Float3(1, 0, 0), Float3(0, 1, 0), Float3(0, 0, 1)}) {
      const Hit hit = tracer.intersect({light.position - axis * reach_m, axis, 2 * reach_m});
      if (!hit.found()) continue;
      const PlacedTriangle triangle = place_triangle(tracer.scene.instances[hit.instance], hit.triangle);
      const Float3 normal = triangle.normal();
      const float offset_m = triangle.safe_offset(normal);
      if (abs(dot(light.position - triangle.corners[0], normal)) < offset_m) light.mounting = normal * (2 * offset_m);
    }
  }
};

}  // namespace lightproof::internal
