// A pinhole or orthographic camera.
#pragma once

#include "core/geometry.h"

namespace lightproof {

// Raster positions are in pixels from the top left corner; the first pixel's centre is (0.5, 0.5).
// View space has x to the right, y up, and z the depth in front of the camera.
struct Camera {
  Float3 position;
  Frame<float> axes{{1, 0, 0}, {0, 1, 0}, {0, 0, -1}};
  Float2 raster_centre;
  float pixel_pitch = 0;  // a pixel's width: at unit depth, or in metres if orthographic
  bool orthographic = false;

  LP_HD float pixel_width_at(float depth) const { return orthographic ? pixel_pitch : pixel_pitch * depth; }

  LP_HD Float3 view_point(Float2 raster, float depth) const {
    const Float2 offset = (raster - raster_centre) * pixel_width_at(depth);
    return {offset.x, -offset.y, depth};
  }

  LP_HD Float3 to_view(const Float3& point) const { return axes.to_local(point - position); }

  LP_HD Float2 to_raster(const Float3& view) const {
    return raster_centre + Float2{view.x, -view.y} * (1 / pixel_width_at(view.z));
  }

  LP_HD Ray<float> ray(Float2 raster) const {
    if (orthographic) return {position + axes.to_world(view_point(raster, 0)), axes.z};
    return {position, normalize(axes.to_world(view_point(raster, 1)))};
  }

  // The unit vector from a point back along its camera ray.
  LP_HD Float3 direction_from(const Float3& point) const {
    return orthographic ? -axes.z : normalize(position - point);
  }
};

LP_HD Float2 pixel_centre(Int2 pixel) {
  return {static_cast<float>(pixel.x) + 0.5f, static_cast<float>(pixel.y) + 0.5f};
}

}  // namespace lightproof
