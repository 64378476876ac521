// These tests check the spot's blend, and the rect's spread and ellipse, against closed forms.
#include "support.h"

namespace lightproof::internal {
namespace {

LP_ON_EACH_DEVICE(BlenderLights);

TEST_P(BlenderLights, ABlendIsASmoothstepInTheCosine) {
  const FloorRig rig{
      .lights =
          R"({"type": "spot", "position": [0, 2, 0], "direction": [0, -1, 0], "intensity": 5, "outer_angle": 45, "blend": 0.6})"};
  expect_floor_lit(rig, direct(device(), rig.scene()).image, 1e-3, [](const Double3& point) {
    const double cosine = 2 / length(point - Double3(0, 2, 0));
    const double t = clamp((cosine - std::sqrt(0.5)) / (0.6 * (1 - std::sqrt(0.5))), 0.0, 1.0);
    return 5 * t * t * (3 - 2 * t) * std::pow(cosine, 3) / 4;
  });
}

// The whole beam of each point of a wide panel lands on the floor, so the floor gets the panel's flux per area.
TEST_P(BlenderLights, ASpreadKeepsTheLumens) {
  const FloorRig rig{.lights =
                         R"({"type": "rect", "position": [0, 2, 0], "direction": [0, -1, 0], "width": 10, "height": 10,
                                   "intensity": 300, "unit": "lm", "spread": 50})"};
  expect_floor_lit(rig, direct(device(), rig.scene(), {4096}).image, 1e-3, [](const Double3&) { return 3; });
}

// This is the form factor from a point to a parallel disc, of radius r at height h, a distance a off its axis.
TEST_P(BlenderLights, ADiscHasItsFormFactor) {
  const FloorRig rig{.lights =
                         R"({"type": "rect", "position": [0, 1, 0], "direction": [0, -1, 0], "width": 2, "height": 2,
                                   "intensity": 4, "unit": "nit", "ellipse": true})"};
  expect_floor_lit(rig, direct(device(), rig.scene(), {4096}).image, 1e-3, [](const Double3& point) {
    const double a_squared = square(point.x) + square(point.z);
    return 4 * kPiD * (1 - a_squared / std::sqrt(square(2 + a_squared) - 4 * a_squared)) / 2;
  });
}

}  // namespace
}  // namespace lightproof::internal
