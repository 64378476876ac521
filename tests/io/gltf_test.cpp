// These tests check the glTF reader against values that follow from the specifications.
#include <draco/compression/encode.h>
#include <draco/mesh/triangle_soup_mesh_builder.h>
#include <gmock/gmock.h>
#include <meshoptimizer.h>

#include "io/gltf_builder.h"
#include "io/scene_hash.h"
#include "scene/pose.h"

namespace lightproof::internal {
namespace {

class GltfFile : public testing::Test, public GltfBuilder {  // NOLINT(misc-multiple-inheritance)
 protected:
  static double gap(const Float3& a, const Float3& b) { return max_component(abs(a - b)); }

  static void expect_square(const Scene& scene) {
    EXPECT_EQ(scene.triangle_count(), 2);
    EXPECT_LT(gap(Float3(world_bounds(scene).low), {-1, -1, 0}), 1e-6);
    EXPECT_LT(gap(Float3(world_bounds(scene).high), {1, 1, 0}), 1e-6);
  }

  void set_material(const std::string& source) {
    json["materials"] = {Json::parse(source)};
    primitive()["material"] = 0;
  }

  // Returns a pixel of the square under pi lux, head-on.
  Rgb lit_pixel() const {
    const std::string sun =
        R"(, "lights": [{"type": "directional", "direction": [0, 0, -1], "intensity": 3.14159265}])";
    return direct(cpu(), load("", sun)).image.beauty()[0];
  }

  void add_light(const std::string& source) {
    json["extensions"]["KHR_lights_punctual"]["lights"] = {Json::parse(source)};
    json["scenes"][0]["nodes"].push_back(json["nodes"].size());
    json["nodes"].push_back(
        Json::parse(R"({"translation": [-0.5, 0.5, 1], "extensions": {"KHR_lights_punctual": {"light": 0}}})"));
  }

  std::string error() const {
    return input_error([&] { load(); });
  }
};

TEST_F(GltfFile, WholeNumbersAreScaledOnlyIfTheyAreNormalized) {
  add_square();
  const int positions =
      accessor<int16_t>(3, {-32768, -32767, 0, 32767, -32767, 0, 32767, 32767, 0, -32767, 32767, 0}, true);
  const int first_uvs = accessor<uint8_t>(2, {0, 255, 51, 255, 255, 0, 0, 0}, true);
  const int second_uvs = accessor<uint16_t>(2, {0, 0, 700, 0, 0, 0, 0, 0});
  primitive()["attributes"] = {{"POSITION", positions}, {"TEXCOORD_0", first_uvs}, {"TEXCOORD_1", second_uvs}};
  const Scene scene = load();
  expect_square(scene);
  EXPECT_FLOAT_EQ(scene.meshes[0].uv_sets[0][1].x, 0.2f);
  EXPECT_FLOAT_EQ(scene.meshes[0].uv_sets[1][1].x, 700);
}

TEST_F(GltfFile, ASparseAccessorReplacesZerosOrItsView) {
  add_square();
  const int indices = view<uint16_t>({2});
  const int values = view<float>({5, 6, 7});
  json["accessors"][0]["sparse"] = {{"count", 1},
                                    {"indices", {{"bufferView", indices}, {"componentType", 5123}}},
                                    {"values", {{"bufferView", values}}}};
  EXPECT_EQ(gap(load().meshes[0].positions[1], {1, -1, 0}), 0);
  EXPECT_EQ(gap(load().meshes[0].positions[2], {5, 6, 7}), 0);
  json["accessors"][0].erase("bufferView");
  EXPECT_EQ(gap(load().meshes[0].positions[1], {}), 0);
  EXPECT_EQ(gap(load().meshes[0].positions[2], {5, 6, 7}), 0);
}

TEST_F(GltfFile, StripsAndFansAllFaceOneWay) {
  add_square();
  set_material(R"({"emissiveFactor": [1, 1, 1]})");
  for (const auto& [mode, order] : {std::pair{5, std::vector<uint32_t>{0, 1, 3, 2}}, {6, {0, 1, 2, 3}}}) {
    const int indices = accessor(1, order);
    primitive().update({{"mode", mode}, {"indices", indices}});
    const Image image = direct(cpu(), load()).image;
    for (size_t i = 0; i < 4; ++i) EXPECT_EQ(image.beauty()[i].x, 1) << mode;
  }
}

TEST_F(GltfFile, MeshoptViewsAreDecoded) {
  add_square();
  const auto pack = [&](int number, std::vector<uint8_t> packed, size_t size, Json details) {
    packed.resize(size);
    const int place = view(packed);
    details.update(json["bufferViews"][place]);
    json["bufferViews"][number].update({{"buffer", 1}, {"extensions", {{"EXT_meshopt_compression", details}}}});
  };
  std::vector<float> corners{-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0};
  meshopt_encodeFilterExp(corners.data(), 4, 12, 15, corners.data(), meshopt_EncodeExpSeparate);
  std::vector<uint8_t> packed(1000);
  size_t size = meshopt_encodeVertexBuffer(packed.data(), packed.size(), corners.data(), 4, 12);
  pack(0, packed, size, {{"mode", "ATTRIBUTES"}, {"filter", "EXPONENTIAL"}, {"count", 4}, {"byteStride", 12}});
  const std::vector<uint32_t> order{0, 1, 2, 0, 2, 3};
  size = meshopt_encodeIndexBuffer(packed.data(), packed.size(), order.data(), 6);
  pack(1, packed, size, {{"mode", "TRIANGLES"}, {"count", 6}, {"byteStride", 2}});
  json["accessors"][1]["componentType"] = 5123;
  json["buffers"][1] = {{"byteLength", 60}};
  expect_square(load());
}

TEST_F(GltfFile, DracoPrimitivesAreDecoded) {
  draco::TriangleSoupMeshBuilder builder;
  builder.Start(2);
  const int id = builder.AddAttribute(draco::GeometryAttribute::POSITION, 3, draco::DT_FLOAT32);
  const std::array<Float3, 4> p{{{-1, -1, 0}, {1, -1, 0}, {1, 1, 0}, {-1, 1, 0}}};
  builder.SetAttributeValuesForFace(id, draco::FaceIndex(0), p.data(), &p[1], &p[2]);
  builder.SetAttributeValuesForFace(id, draco::FaceIndex(1), p.data(), &p[2], &p[3]);
  draco::EncoderBuffer packed;
  ASSERT_TRUE(draco::Encoder().EncodeMeshToBuffer(*builder.Finalize(), &packed).ok());
  add_square();
  for (Json& each : json["accessors"]) each.erase("bufferView");
  const int place = view(*packed.buffer());
  primitive()["extensions"]["KHR_draco_mesh_compression"] = {{"bufferView", place}, {"attributes", {{"POSITION", 0}}}};
  expect_square(load());
}

TEST_F(GltfFile, SpecularGlossinessAndUnlitMaterials) {
  add_square();
  set_material(
      R"({"extensions": {"KHR_materials_pbrSpecularGlossiness": {"diffuseFactor": [0.8, 0, 0, 1], "specularFactor": [0, 0, 0]}}})");
  EXPECT_LT(gap(lit_pixel(), {0.8f, 0, 0}), 1e-5);
  // Head-on, GGX gives F0 / (4 alpha^2), with alpha = (1 - glossiness)^2.
  set_material(R"({"extensions": {"KHR_materials_pbrSpecularGlossiness": {"diffuseFactor": [0.5, 0, 0, 1],
      "specularFactor": [0.2, 0.1, 0], "glossinessFactor": 0.25}}})");
  const float highlight = 1 / (4 * square(square(0.75f)));
  EXPECT_LT(gap(lit_pixel(), {0.5f * 0.8f + 0.2f * highlight, 0.1f * highlight, 0}), 1e-4);

  set_material(
      R"({"pbrMetallicRoughness": {"baseColorFactor": [0.5, 0.5, 0.5, 1]}, "extensions": {"KHR_materials_unlit": {}}})");
  const int colors = accessor(3, {1, 0.5, 0, 1, 0.5, 0, 1, 0.5, 0, 1, 0.5, 0});
  primitive()["attributes"]["COLOR_0"] = colors;
  EXPECT_LT(gap(lit_pixel(), {0.5f, 0.25f, 0}), 1e-6);
}

TEST_F(GltfFile, ASlabAbsorbsByBeersLaw) {
  add_square();
  json["nodes"].push_back(Json::parse(R"({"mesh": 0, "translation": [0, 0, -2], "rotation": [0, 1, 0, 0]})"));
  json["scenes"][0]["nodes"].push_back(1);
  set_material(R"({"pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0}, "extensions": {
      "KHR_materials_transmission": {"transmissionFactor": 1}, "KHR_materials_ior": {"ior": 1},
      "KHR_materials_volume": {"thicknessFactor": 1, "attenuationDistance": 1, "attenuationColor": [1, 0.5, 0.2]}}})");
  const Image image = paths(cpu(), load(R"(, "scale": [50, 50, 1])", R"(, "sky": {})"), {.budget = {65536}}).image;
  EXPECT_LT(gap(image.beauty()[0], {1, 0.25f, 0.04f}), 5e-3);
}

TEST_F(GltfFile, ARangeHasThePlainWindowUnlessUnrealWroteIt) {
  add_square();
  set_material(
      R"({"pbrMetallicRoughness": {"metallicFactor": 0}, "extensions": {"KHR_materials_specular": {"specularFactor": 0}}})");
  add_light(R"({"type": "point", "intensity": 3.14159265, "range": 1.25})");
  const double window = 1 - std::pow(0.8, 4);
  EXPECT_NEAR(direct(cpu(), load()).image.beauty()[0].x, window, 1e-5);
  json["asset"]["generator"] = "Unreal Engine 5.5.1";
  EXPECT_NEAR(direct(cpu(), load()).image.beauty()[0].x, square(window), 1e-5);
}

TEST_F(GltfFile, PointersAnimateLights) {
  add_square();
  add_light(R"({"type": "spot", "intensity": 7, "range": 2, "spot": {}})");
  const auto pointer = [](const std::string& property) {
    const std::string path = "/extensions/KHR_lights_punctual/lights/0/" + property;
    return Json{{"path", "pointer"}, {"extensions", {{"KHR_animation_pointer", {{"pointer", path}}}}}};
  };
  animate(0, pointer("intensity"), 1, {0, 8});
  animate(0, pointer("color"), 3, {1, 0, 0, 1, 1, 0});
  animate(0, pointer("range"), 1, {2, 6});
  animate(0, pointer("spot/outerConeAngle"), 1, {0.2f, 0.6f});
  const Light light = pose_at(load(), 0.5).lights.at(0);
  EXPECT_LT(gap(light.intensity, {4, 2, 0}), 1e-6);
  EXPECT_FLOAT_EQ(light.inverse_range_squared, 1.0f / 16);
  EXPECT_FLOAT_EQ(light.cos_outer(), std::cos(0.4f));
}

TEST_F(GltfFile, ClipsThatClashDoNotPlayTogether) {
  add_square();
  animate(0, {{"node", 0}, {"path", "translation"}}, 3, {0, 0, 0, 1, 0, 0});
  animate(1, {{"node", 0}, {"path", "translation"}}, 3, {0, 0, 0, 5, 0, 0});
  animate(2, {{"node", 0}, {"path", "scale"}}, 3, {1, 1, 1, 3, 3, 3});
  json["animations"][1]["name"] = "run";
  const auto placed = [&](const std::string& keys) { return pose_at(load(keys), 1).render_from_instance.at(0); };
  EXPECT_EQ(placed("").origin.x, 1);
  EXPECT_EQ(placed("").x.x, 3);
  EXPECT_EQ(placed(R"(, "clip": "run")").origin.x, 5);
  EXPECT_EQ(placed(R"(, "clip": "run")").x.x, 1);
  EXPECT_THAT(input_error([&] { placed(R"(, "clip": "rum")"); }), testing::HasSubstr("\"run\""));
}

TEST_F(GltfFile, MorphsComeBeforeTheSkinWhichIgnoresItsOwnNode) {
  add_square();
  const int joints = accessor<uint8_t>(4, {0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0});
  const int weights = accessor<uint8_t>(4, {255, 0, 0, 0, 255, 0, 0, 0, 51, 204, 0, 0, 255, 0, 0, 0}, true);
  const int offsets = accessor(3, {0, 0, 0, 0, 0, 0, 2, 0, 0, 0, 0, 0});
  primitive()["attributes"].update({{"JOINTS_0", joints}, {"WEIGHTS_0", weights}});
  primitive()["targets"] = {{{"POSITION", offsets}}};
  json["nodes"] = Json::parse(
      R"([{"mesh": 0, "skin": 0, "translation": [9, 9, 9], "weights": [0.5]}, {"children": [2]}, {"scale": [2, 3, 1]}])");
  json["scenes"][0]["nodes"] = {0, 1};
  json["skins"] = Json::parse(R"([{"joints": [1, 2]}])");
  // The corner goes to (2, 1), and then four fifths of the way to (4, 3).
  EXPECT_LT(gap(Float3(world_bounds(load()).high), {3.6f, 2.6f, 0}), 1e-6);

  animate(0, {{"node", 0}, {"path", "weights"}}, 1, {0, 1});
  const Scene scene = load();
  EXPECT_NE(SceneHash(scene).at(0.25), SceneHash(scene).at(0.5));
  json["skins"][0]["joints"] = {1};
  EXPECT_THAT(error(), testing::HasSubstr("fewer joints than the mesh uses"));
}

TEST_F(GltfFile, OnlyWhatIsRenderedCanRefuseAFile) {
  add_square();
  json["extensionsRequired"] = json["extensionsUsed"] = {"KHR_audio_emitter", "KHR_texture_basisu", "ACME_packing"};
  json["textures"] = Json::parse(R"([{"extensions": {"KHR_texture_basisu": {"source": 0}}}])");
  set_material(R"({"occlusionTexture": {"index": 0}})");
  expect_square(load());
  set_material(R"({"emissiveTexture": {"index": 0}})");
  EXPECT_THAT(error(), testing::HasSubstr("Export it again as PNG"));
  primitive()["extensions"]["ACME_packing"] = Json::object();
  EXPECT_THAT(error(), testing::HasSubstr("cannot be read without ACME_packing"));
}

TEST_F(GltfFile, AFileWithoutScenesGivesAllItsNodes) {
  add_square();
  json.erase("scenes");
  json["nodes"].push_back({{"children", {0}}});
  expect_square(load());
}

TEST_F(GltfFile, AnImagesBytesSayWhatItIs) {
  add_square();
  const std::string png = read_file("scenes/textures/paving-color.png");
  const int place = view(std::vector(png.begin(), png.end()));
  json["images"] = {{{"bufferView", place}, {"mimeType", "image/jpeg"}}};
  json["textures"] = {{{"source", 0}}};
  set_material(R"({"emissiveTexture": {"index": 0}})");
  const Texture texture = load().textures.at(0);
  EXPECT_EQ(texture.bytes.size(), static_cast<size_t>(texture.size.x * texture.size.y * texture.channels));
  EXPECT_GT(texture.size.x, 1);
}

TEST_F(GltfFile, NodeRulesCoverDescendantsAndTheNearestWins) {
  add_square();
  json["nodes"] = Json::parse(R"([{"name": "room", "children": [1, 2, 3]}, {"name": "shade 1", "mesh": 0},
      {"name": "shade 2", "mesh": 0}, {"name": "sky", "mesh": 0}])");
  const Scene scene = load(R"(, "nodes": {"room": {"channels": [1]}, "shade*": {"cast_shadows": false},
      "shade 2": {"cast_shadows": true, "channels": [2]}, "s?y": {"hidden": true}})");
  ASSERT_EQ(scene.instances.size(), 2);
  EXPECT_EQ(std::pair(scene.instances[0].casts_shadows, int{scene.instances[0].channels}), std::pair(false, 0b10));
  EXPECT_EQ(std::pair(scene.instances[1].casts_shadows, int{scene.instances[1].channels}), std::pair(true, 0b100));
  EXPECT_THAT(input_error([&] { load(R"(, "nodes": {"skye": {}})"); }), testing::HasSubstr("\"sky\""));
}

// Blender 5.0 gave these bounds of the posed vertices.
TEST(SharedData, AKnightFallsAsInBlender) {
  if (data_folder().empty()) GTEST_SKIP() << "LIGHTPROOF_DATA is not set";
  const Scene scene =
      parse_scene(data_folder() / "a.json", R"({"objects": [{"file": "characters/Knight.glb", "clip": "Death_A"}]})");
  const Pose pose = pose_at(scene, 12.5 / 30, default_viewport(scene), Double3());
  Box<float> bounds;
  for (size_t i = 0; i < scene.instances.size(); ++i) {
    const Instance& instance = scene.instances[i];
    const std::vector<Float3>& rest = scene.meshes[instance.mesh].positions;
    for (int k = 0; k < std::ssize(rest); ++k) {
      bounds.include(instance.deforms() ? deformation_view(scene, instance, kInPlace, pose.render_from_rest.data(),
                                                           pose.morph_weights.data())
                                              .pose(k)
                                              .position
                                        : pose.render_from_instance[i].to_float().point(rest[k]));
    }
  }
  EXPECT_LT(length(bounds.low - Float3(-1.4949f, -0.10772f, -2.52936f)), 1e-4);
  EXPECT_LT(length(bounds.high - Float3(1.30017f, 1.73128f, 0.06201f)), 1e-4);
}

}  // namespace
}  // namespace lightproof::internal
