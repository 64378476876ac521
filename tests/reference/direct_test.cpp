// These tests compare `--direct` with closed forms, all worked in doubles with no code of the renderer's.
#include <tbb/task_arena.h>

#include "support.h"

namespace lightproof::internal {
namespace {

LP_ON_EACH_DEVICE(Direct);

constexpr double kExact = 2e-5;
const Budget kManySamples{.samples_per_pixel = 2048};
const Double3 kLamp(0.3, 2, -0.2);
// This plate covers x < 0.1, at half the lamp's height.
constexpr const char* kPlate = R"({"shape": "plane", "material": "black", "position": [-9.9, 1, 0], "scale": 20})";

double from_point(const Double3& light, double candela, const Double3& p) {
  return candela * light.y / std::pow(length(light - p), 3);
}
double past_plate(const Double3& p) { return (p.x + kLamp.x) / 2 > 0.1 ? 1 : 0; }

// Evaluates Lambert's formula for a polygon of unit radiance, clipped to above the floor.
double from_polygon(const std::vector<Double3>& corners, const Double3& p) {
  std::vector<Double3> seen;
  for (size_t i = 0; i < corners.size(); ++i) {
    const Double3& a = corners[i];
    const Double3& b = corners[(i + 1) % corners.size()];
    if (a.y >= 0) seen.push_back(normalize(a - p));
    if (a.y * b.y < 0) seen.push_back(normalize(mix(a, b, a.y / (a.y - b.y)) - p));
  }
  double sum = 0;
  for (size_t i = 0; i < seen.size(); ++i) {
    const Double3 normal = cross(seen[i], seen[(i + 1) % seen.size()]);
    sum += std::atan2(length(normal), dot(seen[i], seen[(i + 1) % seen.size()])) * normalize(normal).y;
  }
  return abs(sum) / 2;
}

double from_ceiling_rect(double x0, double x1, double z0, double z1, double height, const Double3& p) {
  return x1 <= x0 || z1 <= z0
             ? 0
             : from_polygon({{x0, height, z0}, {x1, height, z0}, {x1, height, z1}, {x0, height, z1}}, p);
}

TEST_P(Direct, ShadowedPointLightIsExact) {
  const FloorRig rig{
      R"({"type": "point", "position": [0.3, 2, -0.2], "intensity": 1000, "unit": "lm", "color": [1, 0.5, 1], "range": 3.2})",
      kPlate};
  const Render render = direct(device(), rig.scene());
  EXPECT_EQ(render.batch_count, 0);
  EXPECT_EQ(std::ranges::max(render.image.channel("variance.G")), 0);
  expect_floor_lit(rig, render.image, 1e-4, [](const Double3& p) {
    const double window = square(max(1 - std::pow(length(kLamp - p) / 3.2, 4), 0.0));
    return from_point(kLamp, 0.5 * 1000 / (4 * kPiD), p) * window * past_plate(p);
  });
}

TEST_P(Direct, ShadowedSpotLightIsExact) {
  const FloorRig rig{
      R"({"type": "spot", "position": [0.3, 2, -0.2], "direction": [0.2, -1, 0.1], "intensity": 800, "unit": "lm",
                         "inner_angle": 20, "outer_angle": 40})",
      kPlate};
  expect_floor_lit(rig, direct(device(), rig.scene()).image, 2e-4, [](const Double3& p) {
    const double cos_outer = std::cos(radians(40));
    const double cosine = dot(normalize(p - kLamp), normalize(Double3(0.2, -1, 0.1)));
    const double cone = square(clamp((cosine - cos_outer) / (std::cos(radians(20)) - cos_outer), 0.0, 1.0));
    return from_point(kLamp, 800 / (2 * kPiD * (1 - cos_outer)), p) * cone * past_plate(p);
  });
}

TEST_P(Direct, AThousandPointLightsAddUp) {
  const FloorRig rig{
      R"({"type": "point", "position": [-2, 0.5, -2], "intensity": 1, "array": {"count": [10, 10, 10], "step": [0.4, 0.3, 0.5]}})"};
  expect_floor_lit(rig, direct(device(), rig.scene()).image, kExact, [](const Double3& p) {
    double sum = 0;
    for (int i = 0; i < 1000; ++i)
      sum += from_point(
          Double3(-2, 0.5, -2) + Double3(Vec3<int>(i % 10, i / 10 % 10, i / 100)) * Double3(0.4, 0.3, 0.5), 1, p);
    return sum;
  });
}

TEST_P(Direct, HighlightIsLambertPlusGgx) {
  const FloorRig rig{
      .lights =
          R"({"type": "point", "position": [0.3, 2, -0.2], "intensity": 10, "diffuse_scale": 0.5, "specular_scale": 2})",
      .floor = R"({"base_color": [0.5, 0.5, 0.5], "roughness": 0.4})"};
  expect_floor_lit(rig, direct(device(), rig.scene()).image, kExact, [](const Double3& p) {
    const Double3 light = normalize(kLamp - p);
    const double cos_half = normalize(light + Double3(0, 1, 0)).y;
    const double alpha2 = std::pow(0.4, 4);
    const double d = alpha2 / (kPiD * square(square(cos_half) * (alpha2 - 1) + 1));
    const double lambda = (sqrt(1 + alpha2 * (1 / square(light.y) - 1)) - 1) / 2;
    const double specular = d * (0.04 + 0.96 * std::pow(1 - cos_half, 5)) / (1 + lambda) / (4 * light.y);
    return from_point(kLamp, 10, p) * (0.5 + 2 * specular * kPiD / FloorRig::kAlbedo);
  });
}

TEST_P(Direct, DirectionalLightGivesItsLuxWhateverItsDisc) {
  for (const std::string angle : {"0", "0.53", "30"}) {
    const FloorRig rig{R"({"type": "directional", "direction": [3, -4, 0], "intensity": 10, "angle": )" + angle + "}"};
    expect_floor_lit(rig, direct(device(), rig.scene(), {.samples_per_pixel = 256}).image, kExact,
                     [](const Double3&) { return 8; });
  }
}

TEST_P(Direct, SphereAboveTheHorizonActsAsAPoint) {
  const FloorRig rig{R"({"type": "sphere", "position": [0.3, 2, -0.2], "radius": 1.5, "intensity": 3, "unit": "nit"})"};
  expect_floor_lit(rig, direct(device(), rig.scene(), kManySamples).image, kExact,
                   [](const Double3& p) { return from_point(kLamp, 3 * kPiD * square(1.5), p); });
}

TEST_P(Direct, HalfSunkSphere) {
  // Half a cap on the horizon gives L (a - sin a cos a); from inside, the whole sky glows.
  const FloorRig rig{R"({"type": "sphere", "position": [0, 0, 0], "radius": 0.8, "intensity": 3, "unit": "nit"})"};
  expect_floor_lit(rig, direct(device(), rig.scene(), kManySamples).image, kExact, [](const Double3& p) {
    const double angle = std::asin(min(0.8 / length(p), 1.0));
    return 3 * (length(p) < 0.8 ? kPiD : angle - std::sin(angle) * std::cos(angle));
  });
}

TEST_P(Direct, RectsNearAndFarMatchLambertsFormula) {
  for (const double height : {0.05, 1.0, 200.0}) {
    const FloorRig rig{
        R"({"type": "rect", "direction": [0, -1, 0], "up": [0, 0, 1], "width": 1.5, "height": 0.6, "intensity": 200,
                           "unit": "nit", "position": )" +
        text({0, height, 0}) + "}"};
    expect_floor_lit(rig, direct(device(), rig.scene(), kManySamples).image, kExact,
                     [&](const Double3& p) { return 200 * from_ceiling_rect(-0.75, 0.75, -0.3, 0.3, height, p); });
  }
}

TEST_P(Direct, UprightRectIsOneSidedAndClippedByTheFloor) {
  const FloorRig rig{
      R"({"type": "rect", "position": [0, 0.3, 0], "direction": [1, 0, 0], "width": 2, "height": 1, "intensity": 100, "unit": "lm"})"};
  expect_floor_lit(rig, direct(device(), rig.scene(), kManySamples).image, kExact, [](const Double3& p) {
    return p.x < 0 ? 0 : 100 / (2 * kPiD) * from_polygon({{0, -0.2, -1}, {0, 0.8, -1}, {0, 0.8, 1}, {0, -0.2, 1}}, p);
  });
}

TEST_P(Direct, PenumbraOfAStraightEdge) {
  const FloorRig rig{
      R"({"type": "rect", "position": [0, 2, 0], "direction": [0, -1, 0], "width": 2, "height": 1, "intensity": 5, "unit": "nit"})",
      kPlate};
  expect_floor_lit(rig, direct(device(), rig.scene(), {.samples_per_pixel = 16384}).image, kExact,
                   [](const Double3& p) { return 5 * from_ceiling_rect(max(0.2 - p.x, -1.0), 1, -0.5, 0.5, 2, p); });
}

TEST_P(Direct, BarnDoorsShadowAsRealFlapsWould) {
  const std::string rect =
      R"({"type": "rect", "position": [0, 1, 0], "direction": [0, -1, 0], "width": 1, "height": 1, "intensity": 5)";
  const double depth = 0.4 * std::cos(radians(20));
  const double rim = 0.5 + 0.4 * std::sin(radians(20));
  const TemporaryFolder folder;
  std::string flaps;
  for (const auto& [x, z] : {std::pair{-1, -1}, {1, -1}, {1, 1}, {-1, 1}}) {
    flaps += "v " + text(0.5 * x) + " 1 " + text(0.5 * z) + "\nv " + text(rim * x) + " " + text(1 - depth) + " " +
             text(rim * z) + "\n";
  }
  const Path model = folder.write("flaps.obj", flaps + "f 1 2 4 3\nf 3 4 6 5\nf 5 6 8 7\nf 7 8 2 1\n");
  const Image doors =
      direct(device(), FloorRig{rect + R"(, "barn_door_angle": 20, "barn_door_length": 0.4})"}.scene(), kManySamples)
          .image;
  const Image built =
      direct(device(), FloorRig{rect + "}", R"({"file": ")" + model.string() + "\"}"}.scene(), kManySamples, 1).image;
  EXPECT_LT(largest_z_score(doors, built), 4.5);
  EXPECT_GT(largest_z_score(doors, direct(device(), FloorRig{rect + "}"}.scene(), kManySamples).image), 100);
}

TEST_P(Direct, TubeIsALineOfLight) {
  for (const std::string radius : {"0", "0.2"}) {
    const FloorRig rig{
        R"({"type": "tube", "position": [0, 0.5, 0], "axis": [1, 0, 0], "length": 3, "intensity": 6, "radius": )" +
        radius + "}"};
    expect_floor_lit(rig, direct(device(), rig.scene(), kManySamples).image, kExact, [](const Double3& p) {
      const double h2 = 0.25 + square(p.z);
      const auto integral = [&](double x) { return x / (h2 * sqrt(h2 + x * x)); };
      return 6.0 / 3 * 0.5 * (integral(1.5 - p.x) - integral(-1.5 - p.x));
    });
  }
}

TEST_P(Direct, TexturedRectEmitsItsTextureTheRightWayRound) {
  // Seen from below with -z up, the image's left is at +x. Only its top left quarter shines.
  const TemporaryFolder folder;
  std::vector<Rgb> texels(size_t{512} * 512);
  for (size_t i = 0; i < texels.size(); ++i) texels[i] = Rgb(i % 512 < 256 && i / 512 < 256 ? 1 : 0);
  const FloorRig rig{
      R"({"type": "rect", "position": [0, 1, 0], "direction": [0, -1, 0], "width": 2, "height": 1, "intensity": 5, "unit": "nit",
                         "texture": ")" +
      folder.write_texture("t.exr", {512, 512}, texels).string() + "\"}"};
  expect_floor_lit(rig, direct(device(), rig.scene(), {.samples_per_pixel = 8192}).image, kExact,
                   [](const Double3& p) { return 5 * from_ceiling_rect(0, 1, -0.5, 0, 1, p); });
}

TEST_P(Direct, MirrorShowsASourceAtItsRadiance) {
  const FloorRig rig{
      .lights =
          R"({"type": "rect", "position": [0, 0.1, 0], "direction": [0, -1, 0], "width": 9, "height": 9, "intensity": 7, "unit": "nit"})",
      .floor = R"({"base_color": [0.5, 0.5, 0.5], "metallic": 1, "roughness": 0})"};
  expect_floor_lit(rig, direct(device(), rig.scene(), {.samples_per_pixel = 64}).image, 1e-4,
                   [](const Double3&) { return 7 * kPiD; });
}

TEST_P(Direct, FalloffExponentReplacesTheInverseSquare) {
  const FloorRig rig{
      R"({"type": "point", "position": [0.3, 2, -0.2], "intensity": 4, "range": 5, "falloff_exponent": 8})"};
  expect_floor_lit(rig, direct(device(), rig.scene()).image, kExact, [](const Double3& p) {
    return 4 * std::pow(1 - length_squared(kLamp - p) / 25, 8) * normalize(kLamp - p).y;
  });
}

TEST_P(Direct, ChannelsSwitchesAndShadowFlags) {
  const FloorRig rig{
      R"({"type": "point", "position": [0.3, 2, -0.2], "intensity": 3, "cast_shadows": false, "channels": [0, 2]},
                        {"type": "point", "position": [1, 2, 0], "intensity": 50, "channels": [1]},
                        {"type": "point", "position": [1, 2, 0], "intensity": 50, "on": false})",
      kPlate};
  expect_floor_lit(rig, direct(device(), rig.scene()).image, kExact,
                   [](const Double3& p) { return from_point(kLamp, 3, p); });
}

TEST_P(Direct, LightFunctionIsProjectedAndScrolls) {
  const TemporaryFolder folder;
  const FloorRig rig{
      R"({"type": "spot", "position": [0, 2, 0], "direction": [0, -1, 0], "intensity": 1, "inner_angle": 80, "outer_angle": 80,
      "function": {"angle": 45, "scroll": [0.25, 0], "texture": ")" +
      folder.write_texture("t.exr", {2, 1}, {Rgb(0), Rgb(1)}).string() + "\"}}"};
  const Scene scene = rig.scene();
  for (const double time_s : {0.0, 1.0}) {
    const DeviceScene on_device(device(), scene, time_s);
    expect_floor_lit(rig, render_direct(on_device, opaque_pass_accelerator(on_device), {}).image, kExact,
                     [&](const Double3& p) {
                       // Two texels, repeated and interpolated, are a triangle wave.
                       const double u = 0.5 + p.x / 4 + 0.25 * time_s;
                       return from_point({0, 2, 0}, 1, p) * 2 * abs(u - 0.25 - std::round(u - 0.25));
                     });
  }
}

TEST_P(Direct, OnlyWhatIsHalfOpaqueIsSeenOrCastsShadows) {
  for (const auto& [material, blocks] :
       {std::pair{R"({"opacity": 0.4})", false}, {R"({"opacity": 0.6})", true}, {R"({"transmission": 1})", false}}) {
    const FloorRig rig{.lights = R"({"type": "point", "position": [0.3, 2, -0.2], "intensity": 3})",
                       .objects = R"({"shape": "plane", "material": "sheet", "position": [-9.9, 1, 0], "scale": 20})",
                       .materials = std::string("\"sheet\": ") + material};
    expect_floor_lit(rig, direct(device(), rig.scene()).image, kExact,
                     [&](const Double3& p) { return from_point(kLamp, 3, p) * (blocks ? past_plate(p) : 1); });
  }
}

TEST_P(Direct, SubsurfaceSendsItsShareThrough) {
  const FloorRig rig{
      .lights =
          R"({"type": "point", "position": [0.3, 2, -0.2], "intensity": 3}, {"type": "point", "position": [0, -1, 0], "intensity": 5})",
      .floor = R"({"base_color": [0.5, 0.5, 0.5], "specular": 0, "subsurface": 0.25})"};
  expect_floor_lit(rig, direct(device(), rig.scene()).image, kExact, [](const Double3& p) {
    return 0.75 * from_point(kLamp, 3, p) + 0.25 * from_point({0, 1, 0}, 5, p);
  });
}

TEST_P(Direct, NoAcneOrLeaksAtAnyScaleOrDistance) {
  // A tilted floor lies under a closed box. One lamp shines on both, and a far brighter one is shut inside the box.
  const auto render = [](double scale, const Double3& origin) {
    const auto at = [&](const Double3& p) { return text(origin + p * scale); };
    const std::string tilt = R"(, "rotation": [7, 20, 3], "position": )";
    return direct(device(),
                  parse_scene("test.json",
                              R"({"size": [48, 48], "camera": {"position": )" + at({0, 3, 4}) + R"(, "look_at": )" +
                                  at({}) + R"(}, "objects": [{"shape": "plane", "scale": )" + text(40 * scale) + tilt +
                                  at({}) + R"(}, {"shape": "box", "scale": )" + text(scale) + tilt + at({}) +
                                  R"(}], "lights": [{"type": "point", "position": )" + at({2, 3, 1}) +
                                  R"(, "intensity": )" + text(square(scale)) + R"(}, {"type": "point", "position": )" +
                                  at({0, 0.2, 0}) + R"(, "intensity": )" + text(1000 * square(scale)) + "}]}"))
        .image;
  };
  const Image expected = render(1, {});
  for (const auto& [scale, origin] :
       {std::pair{1e-5, Double3()}, {1e5, Double3()}, {1.0, Double3(6e6, -2e5, 3e6)}, {1e-3, Double3(1e4, 1e4, 0)}}) {
    const Image image = render(scale, origin);
    for (size_t i = 0; i < image.pixel_count(); ++i) {
      ASSERT_NEAR(image.channel("G")[i], expected.channel("G")[i], 1e-4 * expected.channel("G")[i])
          << "scale " << scale;
    }
  }
  EXPECT_LT(std::ranges::max(expected.channel("G")), 0.05);
  EXPECT_LT(std::ranges::count(expected.channel("G"), 0.0f), 48 * 48 / 10);
}

TEST_P(Direct, LightFlushOnASlantedWallIsNotShadowedByIt) {
  for (int yaw = 5; yaw < 180; yaw += 15) {
    const Double3 out(std::sin(radians(yaw)), 0, std::cos(radians(yaw)));
    const auto brightness = [&](const std::string& wall) {
      return mean_luminance(
          direct(device(),
                 parse_scene("test.json",
                             R"({"size": [16, 16], "camera": {"fov_y": 0.05, "position": )" +
                                 text(out * 150 + Double3(0, 130, 0)) + R"(, "look_at": )" + text(out * 0.3) +
                                 R"(}, "objects": [{"shape": "plane", "scale": 9})" + wall +
                                 R"(], "lights": [{"type": "point", "position": [0, 2.5, 0], "intensity": 1}]})"))
              .image);
    };
    EXPECT_NEAR(brightness(R"(, {"shape": "plane", "scale": 40, "rotation": )" + text(Double3(90, yaw, 0)) + "}") /
                    brightness(""),
                1, 1e-6)
        << yaw;
  }
}

TEST_P(Direct, VeryNarrowSpotKeepsItsShape) {
  const FloorRig rig{
      R"({"type": "spot", "position": [0, 1000, 0], "direction": [0, -1, 0], "intensity": 1e6, "outer_angle": 0.2})"};
  expect_floor_lit(rig, direct(device(), rig.scene()).image, 2e-4, [](const Double3& p) {
    const double cos_outer = std::cos(radians(0.2));
    return from_point({0, 1000, 0}, 1e6, p) *
           square((normalize(Double3(0, 1000, 0) - p).y - cos_outer) / (1 - cos_outer));
  });
}

TEST_P(Direct, WidestSunStillCastsShadows) {
  const FloorRig rig{R"({"type": "directional", "direction": [0, -1, 0], "intensity": 10, "angle": 180})",
                     R"({"shape": "box", "scale": 20})"};
  EXPECT_EQ(mean_luminance(direct(device(), rig.scene(), {16}).image), 0);
}

TEST(Reference, GivesTheSameBitsOnOneThread) {
  const Scene scene = load_scene("scenes/light-zoo.json", Int2{60, 25});
  const auto render = [&] { return paths(cpu(), scene, {.budget = {.target_error = 0.02}, .max_bounces = 0}).image; };
  EXPECT_TRUE(tbb::task_arena(1).execute(render).channels() == render().channels());
}

}  // namespace
}  // namespace lightproof::internal
