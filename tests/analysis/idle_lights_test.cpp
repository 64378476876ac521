#include "analysis/idle_lights.h"

#include <gmock/gmock.h>

#include "support.h"

namespace lightproof::internal {
namespace {

LP_ON_EACH_DEVICE(IdleLights);

TEST_P(IdleLights, AreNamedAndOthersAreNot) {
  const auto warnings = [](const std::string& dome_keys) {
    const Scene scene =
        FloorRig{.lights = R"({"name": "sun", "type": "directional", "direction": [1, -2, 0], "intensity": 1},
        {"name": "near", "type": "point", "position": [0, 1, 0], "range": 2, "intensity": 1},
        {"name": "high", "type": "point", "position": [0, 900, 0], "range": 2, "intensity": 1},
        {"name": "other", "type": "point", "position": [0, 1, 0], "channels": [2], "intensity": 1})",
                 .objects = R"({"shape": "sphere", "scale": 100)" + dome_keys + "}"}
            .scene();
    const DeviceScene on_device(device(), scene);
    return explain_idle_lights(on_device, opaque_pass_accelerator(on_device));
  };
  const auto far_ones = testing::EndsWith(R"(of "high", "other")");
  EXPECT_THAT(warnings(""), testing::ElementsAre(far_ones, testing::HasSubstr("\"sun\" reaches nothing")));
  EXPECT_THAT(warnings(R"(, "cast_shadows": false)"), testing::ElementsAre(far_ones));
}

}  // namespace
}  // namespace lightproof::internal
