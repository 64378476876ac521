// This file defines the camera, which is either a pinhole or orthographic.
#pragma once

#include "core/geometry.h"

namespace lightproof::internal {

// Raster positions are in pixels from the top left corner; the first pixel's centre is (0.5, 0.5).
// View space has x to the right, y up, and z the depth in front of the camera.
struct Camera {
  Float3 position;
  Frame<float> axes{{1, 0, 0}, {0, 1, 0}, {0, 0, -1}};
  Float2 raster_centre;
  float pixel_pitch = 0;  // This is a pixel's width at unit depth, or in metres if the camera is orthographic.
  bool orthographic = false;

  template <class Real>
  LP_HD Real pixel_width_at(Real depth) const {
    return orthographic ? Real(pixel_pitch) : pixel_pitch * depth;
  }

  // Returns the reversed Z of a depth. It falls with depth, and is linear in screen space.
  template <class Real>
  LP_HD Real reversed_z(Real depth) const {
    return orthographic ? -depth : 1.0f / depth;
  }

  template <class Real = float>
  LP_HD Vec3<Real> view_point(Vec2<Real> raster, std::type_identity_t<Real> depth) const {
    const Real width = pixel_width_at(depth);
    return {(raster.x - raster_centre.x) * width, (raster_centre.y - raster.y) * width, depth};
  }

  template <class Real>
  LP_HD Frame<Real> frame() const {
    return {axes.x, axes.y, axes.z};
  }

  template <class Real>
  LP_HD Vec3<Real> to_view(const Vec3<Real>& point) const {
    return frame<Real>().to_local(point - position);
  }

  template <class Real>
  LP_HD Vec2<Real> to_raster(const Vec3<Real>& view) const {
    const Real per_metre = 1.0f / pixel_width_at(view.z);
    return {raster_centre.x + view.x * per_metre, raster_centre.y - view.y * per_metre};
  }

  template <class Real = float>
  LP_HD Ray<Real> ray(Vec2<Real> raster) const {
    if (orthographic) return {frame<Real>().to_world(view_point(raster, 0.0f)) + position, axes.z};
    return {position, normalize(frame<Real>().to_world(view_point(raster, 1.0f)))};
  }

  // Returns the unit vector from a point back along its camera ray.
  template <class Real>
  LP_HD Vec3<Real> direction_from(const Vec3<Real>& point) const {
    return orthographic ? Vec3<Real>(-axes.z) : normalize(Vec3<Real>(position) - point);
  }
};

LP_HD Float2 pixel_centre(Int2 pixel) {
  return {static_cast<float>(pixel.x) + 0.5f, static_cast<float>(pixel.y) + 0.5f};
}

}  // namespace lightproof::internal
