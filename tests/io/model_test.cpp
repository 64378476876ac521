#include <gmock/gmock.h>

#include "io/images/image_file.h"
#include "scene/pose.h"
#include "support.h"

namespace lightproof::internal {
namespace {

using testing::Contains;
using testing::HasSubstr;

void expect_near(const Float3& a, const Float3& b, float tolerance = 1e-5f) {
  EXPECT_LE(max_component(abs(a - b)), tolerance) << text(Double3(a)) << " against " << text(Double3(b));
}

// This fixture writes glTF files around one square, 2 m wide, that faces +z. The square's second UV set is (0.75, 0.25)
// throughout, and its vertex colour is (0.5, 1, 1). Accessors 4 and 5 are two times and two translations.
class Gltf : public testing::Test {
 protected:
  Scene load(const std::string& body, const std::string& primitive = "") {
    const std::vector<float> floats{
        -1,   -1,   0,    1,    -1,   0,    1,    1,    0,    -1,   -1,   0,    1,   1, 0, -1,  1, 0,  //
        0,    1,    1,    1,    1,    0,    0,    1,    1,    0,    0,    0,                           //
        0.75, 0.25, 0.75, 0.25, 0.75, 0.25, 0.75, 0.25, 0.75, 0.25, 0.75, 0.25,                        //
        0.5,  1,    1,    0.5,  1,    1,    0.5,  1,    1,    0.5,  1,    1,    0.5, 1, 1, 0.5, 1, 1,  //
        0,    2,    0,    0,    0,    4,    0,    0};
    folder.write("my data.bin", {reinterpret_cast<const char*>(floats.data()), 4 * floats.size()});
    std::string accessors;
    for (const auto& [first, count, type] : {std::tuple{0, 6, "VEC3"},
                                             {18, 6, "VEC2"},
                                             {30, 6, "VEC2"},
                                             {42, 6, "VEC3"},
                                             {60, 2, "SCALAR"},
                                             {62, 2, "VEC3"}}) {
      accessors += std::string(first == 0 ? "" : ",") + R"({"bufferView": 0, "componentType": 5126, "byteOffset": )" +
                   text(4 * first) + R"(, "count": )" + text(count) + R"(, "type": ")" + type + "\"}";
    }
    return load_scene(folder.write("Model.GLTF", R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0, 1]}],
      "buffers": [{"uri": "my%20data.bin", "byteLength": 272}], "bufferViews": [{"buffer": 0, "byteLength": 272}], "accessors": [)" +
                                                     accessors + R"(],
      "cameras": [{"type": "orthographic", "orthographic": {"xmag": 1, "ymag": 1, "znear": 0.1, "zfar": 9}}],
      "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1, "TEXCOORD_1": 2, "COLOR_0": 3})" +
                                                     primitive + "}]}], " + body + "}"),
                      Int2{2, 2});
  }

  // Renders the square head-on in 2x2 pixels, with one nearest-filtered 2x2 texture.
  Image view(const std::string& material, const std::vector<Rgb>& texels, const std::string& node = "") {
    folder.write_texture("t.exr", {2, 2}, texels);
    return direct(cpu(), load(R"("nodes": [{"camera": 0, "translation": [0, 0, 3]}, {"mesh": 0)" + node +
                                  R"(}], "images": [{"uri": "t.exr"}],
      "samplers": [{"magFilter": 9728}], "textures": [{"source": 0, "sampler": 0}], "materials": [)" +
                                  material + "]",
                              R"(, "material": 0)"))
        .image;
  }

  TemporaryFolder folder;
  const std::vector<Rgb> quarters{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 1, 1}};
};

TEST_F(Gltf, OneLightUnderSeveralNodesIsSeveralLights) {
  const Scene scene = load(R"("extensionsUsed": ["KHR_lights_punctual", "KHR_materials_sheen"],
    "extensions": {"KHR_lights_punctual": {"lights": [{"type": "spot", "intensity": 7, "range": 2, "spot": {"outerConeAngle": 0.5}}]}},
    "nodes": [{"camera": 0}, {"translation": [1, 0, 0], "rotation": [0, 0.70710678, 0, 0.70710678], "scale": [-2, 2, 2], "children": [2, 3]},
              {"name": "a", "translation": [1, 0, 0], "extensions": {"KHR_lights_punctual": {"light": 0}}},
              {"name": "b", "mesh": 0, "translation": [0, 0, 1], "extensions": {"KHR_lights_punctual": {"light": 0}}}])");
  const std::vector<Light> lights = pose_at(scene, 0).lights;
  ASSERT_EQ(lights.size(), 2);
  expect_near(lights[0].position, {1, 0, 2});
  expect_near(lights[1].position, {3, 0, 0});
  expect_near(lights[1].direction, {-1, 0, 0});
  expect_near(lights[1].intensity, Rgb(7));
  EXPECT_FLOAT_EQ(lights[1].inverse_range_squared, 0.25f);
  EXPECT_FLOAT_EQ(lights[1].cos_outer(), std::cos(0.5f));
  EXPECT_EQ(scene.lights[1].name, "b");
  EXPECT_THAT(scene.warnings, Contains(HasSubstr("KHR_materials_sheen is not rendered")));
}

TEST_F(Gltf, AnimationAndInstancing) {
  const Scene scene = load(
      R"("nodes": [{"camera": 0}, {"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 5}}}}],
    "animations": [{"channels": [{"sampler": 0, "target": {"node": 1, "path": "translation"}}], "samplers": [{"input": 4, "output": 5}]}])");
  const Pose pose = pose_at(scene, 0.5);
  ASSERT_EQ(pose.render_from_instance.size(), 2);
  EXPECT_DOUBLE_EQ(pose.render_from_instance[0].origin.x, 1);
  EXPECT_DOUBLE_EQ(pose.render_from_instance[1].origin.x, 5);
}

TEST_F(Gltf, CyclesAndDanglingIndicesAreErrors) {
  EXPECT_THAT(input_error([&] { load(R"("nodes": [{}, {"children": [1]}])"); }), HasSubstr("in the hierarchy twice"));
  EXPECT_THAT(input_error([&] { load(R"("nodes": [{}, {"camera": 5}])"); }), HasSubstr("there is no cameras[5]"));
}

TEST_F(Gltf, TexturesFollowTheirUvSetTransformAndVertexColours) {
  const auto albedo = [&](const std::string& info) {
    return view(R"({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0)" + info + "}}}", quarters);
  };
  const Image plain = albedo("");
  for (size_t i = 0; i < 4; ++i) expect_near(plain.layer("albedo")[i], quarters[i] * Rgb(0.5f, 1, 1));
  expect_near(albedo(R"(, "texCoord": 1)").layer("albedo")[2], quarters[1]);
  // A quarter turn takes the top left pixel's (0.25, 0.25) to (0.25, -0.25), and the offset then to (0.75, 0.75).
  const Image turned =
      albedo(R"(, "extensions": {"KHR_texture_transform": {"rotation": 1.5707963, "offset": [0.5, 0]}})");
  expect_near(turned.layer("albedo")[0], {0.5f, 1, 1});
}

TEST_F(Gltf, NormalMapsPointRightAndUpEvenOnAMirroredMesh) {
  const std::vector<Rgb> tilted(4, Rgb(0.5f) + Rgb(0.48f, 0.6f, 0.64f) * 0.5f);
  expect_near(view(R"({"normalTexture": {"index": 0}})", tilted).layer("N")[0], {0.48f, 0.6f, 0.64f});
  expect_near(view(R"({"normalTexture": {"index": 0}})", tilted, R"(, "scale": [-1, 1, 1])").layer("N")[0],
              {-0.48f, 0.6f, 0.64f});
}

TEST_F(Gltf, EmissionComesFromTheFrontUnlessDoubleSided) {
  const std::string glow =
      R"({"emissiveFactor": [1, 0.5, 0], "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 4}})";
  const std::string turned = R"(, "rotation": [0, 1, 0, 0])";
  expect_near(view(glow + "}", quarters, R"(, "scale": [-1, 1, 1])").beauty()[0], {4, 2, 0});
  expect_near(view(glow + "}", quarters, turned).beauty()[0], {});
  expect_near(view(glow + R"(, "doubleSided": true})", quarters, turned).beauty()[0], {4, 2, 0});
}

TEST_F(Gltf, MaskCutsBelowItsCutoff) {
  const auto depth = [&](const std::string& cutoff) {
    return view(
               R"({"alphaMode": "MASK", "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, 0.4]}, "alphaCutoff": )" +
                   cutoff + "}",
               quarters)
        .channel("Z")[0];
  };
  EXPECT_FLOAT_EQ(depth("0.3"), 3);
  EXPECT_EQ(depth("0.5"), 0);
}

TEST(Obj, MaterialsAreMappedAndAMissingLibraryIsAnError) {
  const TemporaryFolder folder;
  const Path model = folder.write(
      "лампа 1.OBJ",
      "mtllib lamp.mtl\r\nusemtl glow\r\nv 0 0 0\r\nv 1 0 0\r\nv 1 1 0\r\nv 0 1 0\r\nf -4 -3 -2 -1\r\nf 1 1 2\r\n");
  EXPECT_THAT(input_error([&] { load_scene(model); }), HasSubstr("lamp.mtl is missing"));
  folder.write("lamp.mtl", "newmtl glow\nKd 0.1 0.2 0.3\nKs 0 0 0\nKe 4 5 6\nNs 30\nd 0.75\n");
  const Scene scene = load_scene(model, Int2{9, 9});
  const Material& material = scene.materials[scene.instances[0].material];
  expect_near(material.base_color, {0.1f, 0.2f, 0.3f});
  EXPECT_FLOAT_EQ(material.roughness, 0.5f);
  EXPECT_EQ(material.specular_weight, 0);
  EXPECT_FLOAT_EQ(material.opacity, 0.75f);
  expect_near(direct(cpu(), scene).image.beauty()[40], {4, 5, 6});
}

TEST(Ply, VertexColoursAreDecodedFromSrgb) {
  const TemporaryFolder folder;
  const Path model =
      folder.write("a.ply",
                   "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n"
                   "property uchar red\nproperty uchar green\nproperty uchar blue\nelement face 1\nproperty list uchar "
                   "int vertex_indices\nend_header\n"
                   "0 0 0 255 128 0\n1 0 0 255 128 0\n1 1 0 255 128 0\n0 1 0 255 128 0\n4 0 1 2 3\n");
  expect_near(direct(cpu(), load_scene(model, Int2{9, 9})).image.layer("albedo")[40], {1, 0.21586f, 0});
}

TEST(Fbx, ArrivesInMetresWithYUpWhateverItsOwnAxes) {
  // tests/io/make_fbx.py has Blender write one scene both ways, and gives the positions.
  for (const char* name : {"tests/io/y-up-cm.fbx", "tests/io/z-up-m.fbx"}) {
    SCOPED_TRACE(name);
    const Scene scene = load_scene(name);
    expect_near(Float3(world_bounds(scene).low), {0, 2, -3}, 1e-4f);
    expect_near(Float3(world_bounds(scene).high), {2, 4, -1}, 1e-4f);
    const Pose pose = pose_at(scene, 0);
    expect_near(pose.camera.axes.z, {0, 0, -1});
    expect_near(pose.camera.axes.y, {0, 1, 0});
    EXPECT_NEAR(scene.cameras[0].fov_y_degrees, degrees(2 * std::atan(18.0 / 50 * 9 / 16)), 0.01);
    ASSERT_EQ(pose.lights.size(), 1);
    expect_near(pose.lights[0].position, Float3(1, 9, -2) - Float3(1, 3, 8), 1e-4f);
    expect_near(pose.lights[0].direction, {0, -1, 0});
    EXPECT_NEAR(pose.lights[0].cos_outer(), std::cos(radians(30)), 1e-5);
  }
}

TEST(SharedData, EveryModelLoadsAndRendersFinitePixels) {
  if (data_folder().empty()) GTEST_SKIP() << "LIGHTPROOF_DATA is not set";
  int count = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(data_folder())) {
    if (!std::set<std::string>{".gltf", ".glb", ".obj"}.contains(extension_of(entry.path()))) continue;
    SCOPED_TRACE(entry.path());
    Scene scene = load_scene(entry.path(), Int2{48, 48});
    scene.sky.radiance = Rgb(1);
    const Image image = paths(cpu(), scene, {{4}}).image;
    EXPECT_TRUE(std::isfinite(mean_luminance(image)));
    EXPECT_GT(std::ranges::max(image.channel("Z")), 0);
    ++count;
  }
  EXPECT_GE(count, 20);
}

}  // namespace
}  // namespace lightproof::internal
