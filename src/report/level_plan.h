// This file draws a level from above, cut away as in an architect's plan, so that ceilings do not hide the rooms.
#pragma once

#include "core/image.h"
#include "scene/pose.h"

namespace lightproof::internal {

// A plan's frame lies in render space.
struct PlanFrame {
  // Returns a frame that holds the box with a margin. It is turned only if the box is much longer in z than in x.
  static PlanFrame around(const Box<float>& box, float cut_height_m);

  // Returns the point's position in pixels as x and z, and its height above the cut in metres as y.
  Float3 place(const Float3& point) const {
    const Float3 offset = point - centre;
    return {dot(offset, right) / pixel_m + 0.5f * kSize.x, offset.y, dot(offset, down) / pixel_m + 0.5f * kSize.y};
  }

  static constexpr Int2 kSize{768, 432};
  Float3 centre;  // The centre is at the height of the cut.
  Float3 right{1, 0, 0}, down{0, 0, 1};
  float pixel_m = 1;
};

// Returns a display image. What the cut passes through is white, what lies below it is darker the lower it is, and
// each light is a dot.
Image draw_plan(const Scene& scene, const Pose& pose, const PlanFrame& frame);

}  // namespace lightproof::internal
