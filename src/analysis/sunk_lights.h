// This file finds the area lights whose source a surface cuts through, and the way out for each.
#pragma once

#include "device/tracer.h"

namespace lightproof::internal {

// This kernel finds the move that lifts each light clear of the surfaces.
struct FindSunkLights {
  Tracer tracer;
  Float3* lifts_m = nullptr;  // The lift is zero for a light that is clear, or that no short move frees.

  LP_HD void operator()(int index) const {
    constexpr float kClearanceM = 0.01f;
    constexpr int kMostMoves = 3;  // Three moves get a light out of a corner.
    const Light& light = tracer.scene.lights[index];
    if (light.is_delta() || light.shape == LightShape::kDirectional || !light.casts_shadows) return;
    Float3 lift;
    for (int move = 0; move <= kMostMoves; ++move) {
      const Float3 centre = light.position + lift;
      const Hit hit = find_crossing(light, centre);
      if (!hit.found()) {
        lifts_m[index] = lift;
        return;
      }
      // Surfaces have two sides, and the one that matters is the one that the camera sees.
      const PlacedTriangle triangle = place_triangle(tracer.scene.instances[hit.instance], hit.triangle);
      Float3 normal = triangle.normal();
      if (dot(tracer.scene.camera.position - triangle.corners[0], normal) < 0) normal = -normal;
      const float extent_m = light.radius + light.half_width_m * abs(dot(normal, light.right)) +
                             light.half_height_m * abs(dot(normal, light.up));
      lift += normal * (extent_m + kClearanceM - dot(centre - triangle.corners[0], normal));
    }
  }

  // Looks for a surface along chords between opposite points, a little inside the source.
  LP_HD Hit find_crossing(const Light& light, const Float3& centre) const {
    const Frame<float> axes{light.right, light.up, light.direction};
    const bool is_rect = light.shape == LightShape::kRect;
    // A rect may lie flush on a wall, so its chords run just in front of it.
    const Float3 middle = centre + light.direction * (is_rect ? 0.01f * light.bounding_radius_m : 0);
    for (int chord = 0; chord < 13; ++chord) {
      const int layer = chord / 9;
      const Float3 corner(Vec3<int>(chord % 3 - 1, chord / 3 % 3 - 1, layer - 1));
      const Float3 end = axes.to_world(corner * Float3(light.half_width_m, light.half_height_m, 0) +
                                       normalize(corner) * (is_rect ? 0 : light.radius)) *
                         0.95f;
      if (length_squared(end) == 0) continue;
      const Hit hit = tracer.intersect({middle - end, end, 2});
      if (hit.found() && tracer.scene.instances[hit.instance].casts_shadows) return hit;
    }
    return {};
  }
};

}  // namespace lightproof::internal
