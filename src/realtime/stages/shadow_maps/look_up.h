// This file tests a point on a light against that light's shadow map.
#pragma once

#include "realtime/stages/one_light.h"

namespace lightproof::internal {

// This is a point in the coordinates of a light's shadow maps.
struct MapPoint {
  int face = PageAddress::kParallelFace;
  Float2 place;
  float depth_m = 0;

  LP_HD MapPoint(const Light& light, const Float3& point) {
    const bool is_distant = light.shape == LightShape::kDirectional;
    const Float3 local =
        Frame<float>{light.right, light.up, light.direction}.to_local(is_distant ? point : point - light.position);
    place = {local.x, local.y};
    depth_m = local.z;
    if (is_distant) return;
    const int axis = largest_axis(abs(local));
    const float per_major = 1 / max(abs(local[axis]), kTiny);
    face = 2 * axis + (local[axis] < 0 ? 1 : 0);
    place = {min(local[(axis + 1) % 3] * per_major, 0.999999f) + 1,
             min(local[(axis + 2) % 3] * per_major, 0.999999f) + 1};
    depth_m = length(local);
  }
};

// This class reads one light's maps at one level. A walk mostly stays on one page, so the reader remembers the last.
class MapReader {
 public:
  LP_HD MapReader(const ShadowMapsView& maps, int light, int level)
      : maps_(&maps), address_{.light = light, .level = level}, per_texel_(1 / address_.texel_width()) {}

  LP_HD float texel_width() const { return 1 / per_texel_; }

  // Returns infinity where there is no page.
  LP_HD float depth_at(const MapPoint& point) {
    constexpr float kEdge = (PageAddress::kFarthestPage - 1) * kPageSide;
    const auto whole = [&](float x) { return static_cast<int>(floor(clamp(x * per_texel_, -kEdge, kEdge))); };
    const Int2 texel{whole(point.place.x), whole(point.place.y)};
    const Int2 within{texel.x & (kPageSide - 1), texel.y & (kPageSide - 1)};
    address_.face = point.face;
    address_.page = {(texel.x - within.x) / kPageSide, (texel.y - within.y) / kPageSide};
    if (const unsigned long long key = address_.key(); key != key_) {
      key_ = key;
      if (maps_->is_marking) {
        maps_->mark(key);
      } else {
        const uint32_t slot = maps_->slot_of(key);
        place_ = maps_->keys[slot] == key ? maps_->places[slot] : kNone;
      }
    }
    if (place_ == kNone) return kInfinity;
    return maps_->depths[static_cast<size_t>(place_) * kPageTexels + (within.y * kPageSide + within.x)];
  }

 private:
  const ShadowMapsView* maps_;
  PageAddress address_;
  float per_texel_;
  unsigned long long key_ = 0;
  int place_ = kNone;
};

// Returns the level whose texels best match a pixel at the point. A cube's face has from 64 to 16,384 texels a side.
LP_HD int map_level(const DeferredView& frame, const Light& light, const Float3& point, float distance_m) {
  const Camera& camera = frame.gbuffer.camera;
  const float pixel_m = camera.pixel_width_at(max(camera.to_view(point).z, 1e-6f));
  const auto level =
      static_cast<int>(floor(log2f(max(pixel_m / distance_m, 1e-9f)) + frame.shared.map_lod_bias + 16.5f));
  return light.shape == LightShape::kDirectional ? clamp(level, 0, 31) : clamp(level, 3, 11);
}

// For an area light this walks the ray to `target`, from the light's end, and takes it as blocked where it passes
// through the depths in the map. Where it only goes behind them, the map cannot tell, and the ray is taken as clear.
LP_OUTLINE_ON_CPU bool is_lit_by_map(const DeferredView& frame, int index, const Surface<float>& surface,
                                     const LightSample<float>& target, float jitter) {
  if (!leaves_surface(surface, target)) return false;
  const Light& light = frame.scene.lights[index];
  const bool is_distant = light.shape == LightShape::kDirectional;
  const float reach = is_distant ? 1 : max(length(surface.position - light.position), 1e-6f);
  MapReader map(frame.maps, index, map_level(frame, light, surface.position, reach));
  // A texel holds the depth at its middle, so a surface would shadow itself without this offset.
  const Float3 origin = surface.ray_along(target.direction, 1.5f * map.texel_width() * reach).origin;
  const float length_m = is_distant ? 1.5f * length(surface.position - frame.gbuffer.camera.position)
                                    : 0.75f * min(target.distance_m, reach);
  const int steps = light.is_delta() ? 1 : frame.shared.map_steps;

  const Float3 lift = origin - surface.position;
  float start_depth_m = -kInfinity;
  float last_caster_m = kInfinity;
  for (int step = steps - 1; step >= 0; --step) {
    // Steps are finer near the receiver. Each looks up one point of its stretch of the ray. The lift fades along it,
    // or it would narrow the penumbra.
    const auto point_at = [&](float within) {
      const float share = (static_cast<float>(step) + within) / static_cast<float>(steps);
      return origin - lift * share + target.direction * (length_m * square(share));
    };
    const Float3 tap = point_at(step == 0 ? 0 : jitter);
    const MapPoint point(light, tap);
    const float end_depth_m = is_distant ? dot(point_at(0), light.direction) : length(point_at(0) - light.position);
    const float caster_m = map.depth_at(point);
    // A sloping caster may lie beyond one stretch at its look-up, and in front of the next stretch at the next one.
    const bool was_stepped_over =
        last_caster_m > start_depth_m && last_caster_m - caster_m < end_depth_m - start_depth_m;
    if (caster_m < end_depth_m - 1e-5f * abs(end_depth_m) &&
        (caster_m > start_depth_m - 1e-5f * abs(start_depth_m) || was_stepped_over)) {
      // The receiver's own plane is no caster, however it slopes.
      const Float3 caster =
          tap + (is_distant ? light.direction : normalize(tap - light.position)) * (caster_m - point.depth_m);
      if (dot(caster - origin, lift) > 0) return false;
    }
    start_depth_m = end_depth_m;
    last_caster_m = caster_m;
  }
  return true;
}

}  // namespace lightproof::internal
