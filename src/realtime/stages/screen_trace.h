// This file traces shadow rays against the depth buffer.
#pragma once

#include "realtime/gbuffer_view.h"

namespace lightproof::internal {

struct ScreenMarch {
  const float* reversed_z = nullptr;  // Reversed Z is in rows, and is minus infinity at the pixels that take no part.
  int max_steps = 0;
  float thickness = 0;  // Each pixel's surface is this thick, relative to its depth.
};

template <class Real>
struct ScreenTrace {
  Mask<Real> blocked = false;
  Real clear_m = 0;  // The ray is known to be free this far.
};

// This is one coordinate of a march across the screen.
// It is in fixed point, since a GPU is slow to turn floats into whole numbers.
template <class Real>
class MarchAxis {
 public:
  // The march is held a little within the image, for the sake of rounding.
  LP_HD MarchAxis(Real from, Real to, float side, Real per_step) {
    const auto within = [&](Real place) { return clamp(place, 0.01f, side - 0.01f) * kOne; };
    const Real stride = (within(to) - within(from)) * per_step;
    start_ = to_whole(within(from));
    stride_ = to_whole(abs(stride)) * select(stride < 0.0f, Bits<Real>(~0U), Bits<Real>(1U));
  }

  LP_HD Bits<Real> pixel_at(uint32_t step) const { return (start_ + stride_ * step) >> kFractionBits; }

 private:
  static constexpr uint32_t kFractionBits = 16;
  static constexpr float kOne = 1U << kFractionBits;

  Bits<Real> start_ = 0U, stride_ = 0U;
};

// Steps evenly across the screen, at least a pixel at a time, and so can miss what is thinner than a step. It ends
// where the ray leaves the screen or passes behind something, since the depth buffer knows no more.
template <class Real>
LP_HD ScreenTrace<Real> trace_screen(const GBufferView& gbuffer, const Ray<Real>& ray, const ScreenMarch& march,
                                     Mask<Real> active) {
  const Camera& camera = gbuffer.camera;
  const Vec3<Real> start = camera.to_view(ray.origin);
  const Vec3<Real> heading = camera.frame<Real>().to_local(ray.direction);
  // A ray towards the camera stops short of the camera's plane.
  const Real length_m = select(heading.z < 0.0f, min(ray.t_max, -0.99f * start.z / heading.z), ray.t_max);
  active = active && length_m > 0.0f && start.z > 0.0f;
  const Vec3<Real> end = start + heading * length_m;
  const Vec2<Real> from = camera.to_raster(start);
  const Vec2<Real> span = camera.to_raster(end) - from;

  const Float2 size{static_cast<float>(gbuffer.tiling.size.x), static_cast<float>(gbuffer.tiling.size.y)};
  const auto share_on_screen = [](Real first, Real change, float side) {
    return select(abs(change) < 1e-6f, Real(1), (select(change > 0.0f, Real(side), Real(0)) - first) / change);
  };
  const Real visible = saturate(min(share_on_screen(from.x, span.x, size.x), share_on_screen(from.y, span.y, size.y)));
  Real steps =
      select(active, floor(min(max(abs(span.x), abs(span.y)) * visible, static_cast<float>(march.max_steps))), Real(0));
  const Real stride = visible / max(steps, 1.0f);
  // Equal steps on the screen are unequal along the ray: a share s of the way across is s / (f + (1 - f) s) along it.
  const Real f = camera.orthographic ? Real(1) : end.z / start.z;
  const auto distance_at = [&](Real s) { return length_m * s / (f + (1.0f - f) * s); };
  const MarchAxis<Real> x(from.x, from.x + span.x * visible, size.x, 1.0f / max(steps, 1.0f));
  const MarchAxis<Real> y(from.y, from.y + span.y * visible, size.y, 1.0f / max(steps, 1.0f));
  const Real first_z = camera.reversed_z(start.z);
  const Real z_per_step = (camera.reversed_z(end.z) - first_z) * stride;

  ScreenTrace<Real> result;
  // A pixel's depth holds only at its centre, so its plane decides; else a slanted floor would shadow itself.
  const auto look_closer = [&](uint32_t step, Mask<Real> lanes) {
    const Vec2<Bits<Real>> pixel{x.pixel_at(step), y.pixel_at(step)};
    Vec4<Real> place;
    Vec3<Real> normal;
    Real thickness = 0.0f;
    for_each_lane<Real>(lanes, [&](int i) {
      const int index = gbuffer.tiling.index(get_lane<Int2>(pixel, i));
      set_lane(place, i, Float4(gbuffer.position[index]));
      const FaceTexel face = gbuffer.face[index];
      set_lane(normal, i, face.normal);
      set_lane(thickness, i, face.casts_shadows ? march.thickness : -kInfinity);
    });
    const Real t = distance_at(static_cast<float>(step) * stride);
    const Real surface_m = camera.to_view(place.xyz).z;
    const Mask<Real> stopped = lanes && dot(ray.origin + ray.direction * t - place.xyz, normal) < -place.w;
    result.blocked = result.blocked || (stopped && start.z + heading.z * t - surface_m < thickness * surface_m);
    steps = select(stopped, Real(static_cast<float>(step - 1)), steps);
  };
  // Reading several depths at once hides the wait for them.
  constexpr uint32_t kStepsAtOnce = 10;
  const auto width = static_cast<uint32_t>(gbuffer.tiling.size.x);
  for (uint32_t first = 1; any(static_cast<float>(first) <= steps); first += kStepsAtOnce) {
    const Real steps_left = steps - static_cast<float>(first);
    const Real reversed_z = first_z + z_per_step * static_cast<float>(first);
    Bits<Real> behind = 0U;  // Each step has a bit.
    LP_UNROLL
    for (uint32_t k = 0; k < kStepsAtOnce; ++k) {
      const Mask<Real> is_taken = static_cast<float>(k) <= steps_left;
      const Bits<Real> place = select(is_taken, y.pixel_at(first + k) * width + x.pixel_at(first + k), Bits<Real>(0U));
      const Mask<Real> is_behind = reversed_z + z_per_step * static_cast<float>(k) < gather(march.reversed_z, place);
      behind = select(is_behind, behind | (1U << k), behind);
    }
    for (uint32_t bits = lane_union(behind); bits != 0; bits &= bits - 1) {
      const auto k = static_cast<uint32_t>(lowest_set_bit(bits));
      const Mask<Real> goes_on = static_cast<float>(first + k) <= steps;
      if (!any(goes_on)) break;
      look_closer(first + k, goes_on && (behind & (1U << k)) != 0U);
    }
  }
  result.clear_m = select(steps > 0.0f, distance_at(steps * stride), Real(0));
  return result;
}

}  // namespace lightproof::internal
