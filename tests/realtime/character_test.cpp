// These tests check deforming meshes against rigid ones in the same place, and objects that cast no shadows.
#include "io/gltf_builder.h"
#include "realtime/gbuffer.h"
#include "rigs.h"

namespace lightproof::internal {
namespace {

LP_ON_EACH_DEVICE(Characters);

// A rippled sheet, with tilted normals, swings and slides over a floor. Either its node moves it, or a joint does.
Scene swinging_sheet(bool is_skinned, const std::string& material = "{}") {
  constexpr uint32_t kSide = 12;
  std::vector<float> positions;
  std::vector<float> normals;
  std::vector<float> weights;
  std::vector<uint32_t> order;
  for (uint32_t i = 0; i < kSide * kSide; ++i) {
    const uint32_t row = i / kSide;
    const Float2 place{static_cast<float>(i % kSide) / kSide - 0.5f, static_cast<float>(row) / kSide - 0.5f};
    positions.insert(positions.end(), {place.x, place.y, 0.1f * std::sin(9 * place.x)});
    normals.insert(normals.end(), {0.6f, 0, 0.8f});
    weights.insert(weights.end(), {1, 0, 0, 0});
    if (i % kSide < kSide - 1 && row < kSide - 1)
      order.insert(order.end(), {i, i + 1, i + kSide, i + 1, i + kSide + 1, i + kSide});
  }
  GltfBuilder model;
  const GltfBuilder::Json attributes{{"POSITION", model.accessor(3, positions)},
                                     {"NORMAL", model.accessor(3, normals)},
                                     {"JOINTS_0", model.accessor(4, std::vector<uint8_t>(weights.size()))},
                                     {"WEIGHTS_0", model.accessor(4, weights)}};
  const int indices = model.accessor(1, order);
  model.primitive() = {{"attributes", attributes}, {"indices", indices}, {"material", 0}};
  model.json["materials"] = {GltfBuilder::Json::parse(material)};
  model.json["nodes"][0]["scale"] = {1.5, 0.8, 1};
  model.animate(0, {{"node", 0}, {"path", "translation"}}, 3, {-1.5, 0, 0.5, 0.9f, 0.3f, 0.7f});
  model.animate(0, {{"node", 0}, {"path", "rotation"}}, 4, {0, 0, 0, 1, 0, 0.28f, 0, 0.96f});
  if (is_skinned) {
    model.json["nodes"][0]["skin"] = 0;
    model.json["skins"] = GltfBuilder::Json::parse(R"([{"joints": [0]}])");
  }
  Scene scene = model.load(R"(}, {"shape": "plane", "rotation": [90, 0, 0], "scale": 9)",
                           R"(, "ev100": 0, "lights": [{"type": "point", "position": [1, 1, 3], "intensity": 20}])");
  scene.size = {64, 64};
  return scene;
}

double total_difference(const Image& a, const Image& b) {
  double difference = 0;
  double total = 0;
  for (size_t i = 0; i < a.pixel_count(); ++i) {
    difference += abs(luminance(a.beauty()[i]) - luminance(b.beauty()[i]));
    total += luminance(b.beauty()[i]);
  }
  return difference / total;
}

TEST_P(Characters, ASkinOfOneJointIsLitAsARigidMeshIs) {
  const auto image = [](bool is_skinned, Lighting lighting) {
    const Scene scene = swinging_sheet(is_skinned, R"({"emissiveFactor": [1, 1, 1], "doubleSided": true})");
    return lightproof::render(to_public(scene), {.lighting = lighting, .at_s = 0.7, .samples_per_pixel = 16},
                              context_for(device()))
        .image;
  };
  EXPECT_LT(total_difference(image(true, Lighting::kDirect).data(), image(false, Lighting::kDirect).data()), 1e-3);
  EXPECT_LT(largest_z_score(image(true, Lighting::kAll).data(), image(false, Lighting::kAll).data()), 5);
}

TEST_P(Characters, RefittedHierarchiesAndMotionVectorsFollowThePose) {
  const auto last_frame = [](bool is_skinned) {
    const Scene scene = swinging_sheet(is_skinned);
    DeviceScene on_device(device(), scene, 0);
    Accelerator opaque_pass = opaque_pass_accelerator(on_device);
    GBuffer gbuffer(on_device);
    for (const double time_s : {0.6, 0.7}) {
      on_device.set_time(time_s);
      opaque_pass.follow_pose();
      gbuffer.fill(opaque_pass.tracer(), true);
    }
    return device().download(gbuffer.view().motion, gbuffer.view().tiling.padded_count());
  };
  const std::vector<MotionTexel> skinned = last_frame(true);
  const std::vector<MotionTexel> rigid = last_frame(false);
  int moving = 0;
  for (size_t i = 0; i < rigid.size(); ++i) {
    moving += abs(rigid[i].offset_pixels.x) > 1 ? 1 : 0;
    ASSERT_NEAR(skinned[i].offset_pixels.x, rigid[i].offset_pixels.x, 0.01) << i;
    ASSERT_NEAR(skinned[i].offset_pixels.y, rigid[i].offset_pixels.y, 0.01) << i;
  }
  EXPECT_GT(moving, 500);
}

TEST_P(Characters, EveryMethodSeesASkinAsItSeesARigidMesh) {
  for (const std::string method : {"megalights", "clustered:DefaultShadowMethod=1", "restir", "probes", "restir-gi"}) {
    const auto image = [&](bool is_skinned) {
      return lightproof::simulate(to_public(swinging_sheet(is_skinned)), {{.method = method, .frames = 6, .at_s = 0.7}},
                                  context_for(device()))
          .image;
    };
    EXPECT_LT(total_difference(image(true).data(), image(false).data()), 0.02) << method;
  }
}

TEST_P(Characters, AnObjectThatCastsNoShadowLetsEveryLightThrough) {
  for (const std::string material :
       {R"({"base_color": [0, 0, 0], "specular": 0})", R"({"base_color": [0, 0, 0], "specular": 0, "opacity": 0.7})"}) {
    const FloorRig rig{
        .lights = R"({"type": "sphere", "radius": 0.2, "position": [0, 3, 0], "intensity": 9})",
        .objects =
            R"({"shape": "box", "material": "shade", "position": [0, 1, 0], "scale": [2, 0.1, 2], "cast_shadows": false})",
        .materials = R"("shade": )" + material};
    const auto unshadowed = [](const Double3& point) { return 27 / std::pow(length(point - Double3(0, 3, 0)), 3); };
    expect_floor_lit(rig, direct(device(), rig.scene(), {256}).image, 1e-3, unshadowed);
    const Image traced = paths(device(), rig.scene(), {.budget = {256}}).image;
    const size_t middle = traced.pixel_count() / 2 + 8;
    const double expected = unshadowed(rig.point(middle)) * FloorRig::kAlbedo / kPiD;
    EXPECT_NEAR(traced.beauty()[middle].y, expected, 0.01 * expected);
    for (const std::string method : {"megalights", "clustered:DefaultShadowMethod=1"}) {
      const auto result =
          lightproof::simulate(to_public(rig.scene()), {{.method = method, .frames = 4}}, context_for(device()));
      EXPECT_NEAR(result.image.data().beauty()[middle].y, expected, 0.03 * expected) << method;
    }
  }
}

}  // namespace
}  // namespace lightproof::internal
