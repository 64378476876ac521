#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "scene/pose.h"
#include "support.h"

namespace lightproof::internal {
namespace {

using testing::Contains;
using testing::HasSubstr;

// This fixture writes FBX files as text. Each function adds an object, and returns its ID.
class FbxText : public testing::Test {
 protected:
  using Properties = std::vector<std::pair<std::string, std::vector<double>>>;
  static constexpr uint32_t kStep = 0x2, kLinear = 0x4, kCubic = 0x408, kAuto = 0x2108, kWeighted = 0x3000408;

  static std::string table(const Properties& properties) {
    std::string result = "Properties70: {\n";
    for (const auto& [name, values] : properties) {
      const char* type = values.size() == 3 ? "Vector3D" : (name == "RotationOrder" ? "enum" : "double");
      result += fmt::format("P: \"{}\", \"{}\", \"\", \"A\",{}\n", name, type, fmt::join(values, ","));
    }
    return result + "}\n";
  }

  template <class T>
  static std::string array(const char* name, const std::vector<T>& values) {
    return fmt::format("{}: *{} {{\na: {}\n}}\n", name, values.size(), fmt::join(values, ","));
  }

  void connect(int source, int destination, const std::string& property = "") {
    connections += fmt::format("C: \"{}\",{},{}{}\n", property.empty() ? "OO" : "OP", source, destination,
                               property.empty() ? "" : ", \"" + property + "\"");
  }

  int add(const std::string& kind, const std::string& subclass, const Properties& properties,
          const std::string& body = "", const std::string& name = "same") {
    objects += fmt::format("{0}: {1}, \"{0}::{2}\", \"{3}\" {{\nVersion: 232\n{4}{5}}}\n", kind, ++last_id, name,
                           subclass, table(properties), body);
    return last_id;
  }

  int model(const Properties& properties = {}, int parent = 0, const std::string& subclass = "Null") {
    const int id = add("Model", subclass, properties);
    connect(id, parent);
    return id;
  }

  // The geometry has a triangle for each slot, whose first corner is (1, 0, 0).
  int geometry(const std::vector<int>& slots = {0}) {
    std::vector<int> indices;
    for (size_t i = 0; i < slots.size(); ++i) indices.insert(indices.end(), {0, 1, -3});
    return add("Geometry", "Mesh", {},
               array<int>("Vertices", {1, 0, 0, 0, 1, 0, 0, 0, 1}) + array("PolygonVertexIndex", indices) +
                   "LayerElementMaterial: 0 {\nMappingInformationType: \"ByPolygon\"\nReferenceInformationType: "
                   "\"IndexToDirect\"\n" +
                   array("Materials", slots) +
                   "}\nLayer: 0 {\nLayerElement: {\nType: \"LayerElementMaterial\"\nTypedIndex: 0\n}\n}\n");
  }

  int mesh(const Properties& properties = {}, int parent = 0) {
    const int id = model(properties, parent, "Mesh");
    connect(geometry(), id);
    return id;
  }

  int attach(const std::string& subclass, const Properties& properties, int owner) {
    const int id = add("NodeAttribute", subclass, properties);
    connect(id, owner);
    return id;
  }

  int paint(int owner, const Properties& properties) {
    const int id = add("Material", "", properties, "ShadingModel: \"phong\"\n");
    connect(id, owner);
    return id;
  }

  int take(const std::string& name) {
    const int stack = add("AnimationStack", "", {}, "", name);
    layer = add("AnimationLayer", "", {});
    connect(layer, stack);
    return stack;
  }

  int animate(int object, const std::string& property) {
    if (layer == 0) take("walk");
    const int node = add("AnimationCurveNode", "", {});
    connect(node, layer);
    connect(node, object, property);
    return node;
  }

  // Each key is a time in seconds and a value. `data` holds the slopes out of a key and into the next, and their
  // weights.
  void curve(int node, const std::string& channel, const std::vector<std::pair<double, double>>& keys,
             uint32_t flags = kLinear, const std::vector<uint32_t>& data = {0, 0, 0, 0}) {
    std::vector<int64_t> ticks;
    std::vector<double> values;
    for (const auto& [time_s, value] : keys) {
      ticks.push_back(std::llround(time_s * 46186158000));
      values.push_back(value);
    }
    connect(add("AnimationCurve", "", {},
                array("KeyTime", ticks) + array("KeyValueFloat", values) + array<uint32_t>("KeyAttrFlags", {flags}) +
                    array("KeyAttrDataFloat", data) + array<size_t>("KeyAttrRefCount", {keys.size()})),
            node, "d|" + channel);
  }

  // Loads what has been added, and starts a new file.
  Scene load() {
    const std::string file = fmt::format(
        "; FBX 7.4.0 project file\nFBXHeaderExtension: {{\nFBXVersion: 7400\nCreator: \"{}\"\n}}\n"
        "GlobalSettings: {{\n{}}}\nDefinitions: {{\n{}}}\nObjects: {{\n{}}}\nConnections: {{\n{}}}\n",
        creator, table({{"UnitScaleFactor", {unit_cm}}}), definitions, std::exchange(objects, ""),
        std::exchange(connections, ""));
    layer = 0;
    return load_scene(folder.write("model.fbx", file), Int2{16, 16});
  }

  SceneCamera camera(Properties properties) {
    properties.insert(properties.end(),
                      {{"AspectWidth", {2000}}, {"AspectHeight", {1000}}, {"FilmWidth", {1.5}}, {"FilmHeight", {1}}});
    attach("Camera", properties, model());
    return load().cameras.at(0);
  }

  Material material(const Properties& properties) {
    paint(mesh(), properties);
    return load().materials.at(0);
  }

  static Double3 corner(const Scene& scene, double time_s, size_t instance = 0) {
    const Instance& placed = scene.instances.at(instance);
    return world_from_nodes(scene, time_s)[placed.node].point(Double3(scene.meshes[placed.mesh].positions[0]));
  }

  template <class T>
  static void expect_vector(const Vec3<T>& actual, const Double3& expected, double tolerance = 1e-5) {
    EXPECT_LE(length(Double3(actual) - expected), tolerance) << text(Double3(actual)) << " against " << text(expected);
  }

  TemporaryFolder folder;
  std::string creator, definitions, objects, connections;
  double unit_cm = 100;
  int last_id = 0;
  int layer = 0;
};

TEST_F(FbxText, EachApertureModeGivesItsOwnAngle) {
  definitions = "ObjectType: \"NodeAttribute\" {\nPropertyTemplate: \"FbxCamera\" {\n" +
                table({{"FieldOfView", {25}}, {"ApertureMode", {2}}}) + "}\n}\n";
  const auto tangent = [&](const Properties& properties) {
    return std::tan(radians(camera(properties).fov_y_degrees) / 2);
  };
  EXPECT_NEAR(tangent({{"ApertureMode", {0}}, {"FieldOfViewX", {120}}, {"FieldOfViewY", {90}}}), 1, 1e-6);
  EXPECT_NEAR(tangent({{"ApertureMode", {1}}, {"FieldOfView", {90}}}), 0.5, 1e-6);
  EXPECT_NEAR(tangent({{"FieldOfView", {90}}}), 1, 1e-6);
  EXPECT_NEAR(tangent({{"ApertureMode", {3}}, {"FocalLength", {25.4}}}), 0.5, 1e-6);
  // The image is wider than the film, so filling it crops the film's height.
  for (const auto& [fit, expected] : {std::pair{1.0, 0.5}, {2, 0.375}, {3, 0.375}, {4, 0.5}})
    EXPECT_NEAR(tangent({{"ApertureMode", {3}}, {"FocalLength", {25.4}}, {"GateFit", {fit}}}), expected, 1e-6) << fit;
  EXPECT_THAT(input_error([&] { camera({{"FieldOfView", {200}}}); }), HasSubstr("its FieldOfView is 200"));
}

TEST_F(FbxText, AnOrthographicCameraSpansItsZoom) {
  unit_cm = 1;
  const Properties properties{{"CameraProjectionType", {1}}, {"OrthoZoom", {10}}, {"GateFit", {2}}};
  EXPECT_NEAR(camera(properties).orthographic_height_m, 1.5, 1e-9);
  creator = "Blender (stable FBX IO) - 4.2";
  EXPECT_NEAR(camera(properties).orthographic_height_m, 5, 1e-9);
}

TEST_F(FbxText, ACameraFollowsItsTarget) {
  const int eye = model({{"Lcl Translation", {0, 0, 4}}});
  attach("Camera", {}, eye);
  const int target = model();
  connect(target, eye, "LookAtProperty");
  curve(animate(target, "Lcl Translation"), "X", {{0, 0}, {2, 6}});
  const Scene scene = load();
  expect_vector(pose_at(scene, 0).camera.axes.z, {0, 0, -1});
  expect_vector(pose_at(scene, 1).camera.axes.z, {0.6, 0, -0.8});
  expect_vector(pose_at(scene, 1).camera.axes.y, {0, 1, 0});
}

TEST_F(FbxText, HiddenModelsHideTheirChildrenButNotTheirCameras) {
  const int hidden = mesh({{"Visibility", {0}}});
  mesh({}, hidden);
  mesh({{"Visibility Inheritance", {0}}, {"Lcl Translation", {5, 0, 0}}}, hidden);
  mesh({{"Show", {0}}});
  attach("Light", {}, model({}, hidden));
  attach("Camera", {}, model({}, hidden));
  const Scene scene = load();
  ASSERT_EQ(scene.instances.size(), 1);
  expect_vector(corner(scene, 0), {6, 0, 0});
  EXPECT_TRUE(scene.lights.empty());
  EXPECT_EQ(scene.cameras[0].name, "same");
}

TEST_F(FbxText, OnlyTheFinestLevelOfDetailIsLoaded) {
  const int group = model({{"RotationPivot", {1, 2, 3}}, {"GeometricTranslation", {7, 0, 0}}}, 0, "LodGroup");
  mesh({{"Visibility", {0}}, {"Lcl Translation", {1, 0, 0}}}, group);
  mesh({}, model({}, group));
  const Scene scene = load();
  ASSERT_EQ(scene.triangle_count(), 1);
  expect_vector(corner(scene, 0), {2, 0, 0});
}

TEST_F(FbxText, LightsMayShareANameOrBeOff) {
  attach("Light", {{"Intensity", {200}}, {"Color", {1, 0.5, 0}}}, model({}, model({{"Lcl Translation", {1, 0, 0}}})));
  attach("Light", {{"CastLightOnObject", {0}}}, model());
  attach("Light", {{"CastShadows", {0}}}, model({}, model({{"Lcl Translation", {0, 2, 0}}})));
  const Scene scene = load();
  ASSERT_EQ(scene.lights.size(), 2);
  const std::vector<Transform> world = world_from_nodes(scene, 0);
  expect_vector(world[scene.lights[0].node].origin, {1, 0, 0});
  expect_vector(world[scene.lights[1].node].origin, {0, 2, 0});
  expect_vector(scene.lights[0].light.intensity, {2, 1, 0});
  EXPECT_TRUE(scene.lights[0].light.casts_shadows);
  EXPECT_FALSE(scene.lights[1].light.casts_shadows);
}

TEST_F(FbxText, AnAreaLightIsAsLargeAsItsScale) {
  unit_cm = 1;
  attach("Light", {{"LightType", {3}}, {"Intensity", {500}}}, model({{"Lcl Scaling", {200, 1, 50}}}));
  attach("Light", {{"LightType", {3}}, {"AreaLightShape", {1}}}, model({{"Lcl Scaling", {40, 40, 40}}}));
  const std::vector<Light> lights = pose_at(load(), 0).lights;
  EXPECT_EQ(lights.at(0).shape, LightShape::kRect);
  expect_vector(lights[0].half_extent_m(), {1, 0, 0.25});
  expect_vector(lights[0].direction, {0, -1, 0});
  expect_vector(lights[0].intensity, Double3(5));
  EXPECT_EQ(lights.at(1).shape, LightShape::kSphere);
  EXPECT_FLOAT_EQ(lights[1].radius, 0.2f);
}

TEST_F(FbxText, FactorsMultiplyTheirColours) {
  const Material lit = material({{"DiffuseColor", {0.8, 0.2, 0.1}},
                                 {"DiffuseFactor", {0.5}},
                                 {"EmissiveColor", {1, 0.5, 0}},
                                 {"EmissiveFactor", {4}},
                                 {"SpecularColor", {1, 1, 1}},
                                 {"SpecularFactor", {0.5}}});
  expect_vector(lit.base_color, {0.4, 0.1, 0.05});
  expect_vector(lit.emission, {4, 2, 0});
  expect_vector(lit.dielectric_f0, Double3(0.04));
  for (const double exponent : {0, 30, 100, 128, 1024})
    EXPECT_NEAR(material({{"ShininessExponent", {exponent}}}).roughness, std::pow(2 / (exponent + 2), 0.25), 1e-6);
  EXPECT_FLOAT_EQ(material({{"TransparencyFactor", {0.25}}}).opacity, 0.75f);
  EXPECT_FLOAT_EQ(material({{"TransparencyFactor", {0.5}}, {"TransparentColor", {0.5, 0.5, 0.5}}}).opacity, 0.75f);
  EXPECT_EQ(material({{"TransparencyFactor", {1}}, {"Opacity", {1}}}).alpha_mode, AlphaMode::kOpaque);
}

TEST_F(FbxText, PhysicalMaterialsKeepTheirOwnValues) {
  const Material from_max = material(
      {{"ShininessExponent", {1024}}, {"3dsMax|Parameters|roughness", {0.4}}, {"3dsMax|Parameters|metalness", {1}}});
  EXPECT_FLOAT_EQ(from_max.roughness, 0.4f);
  EXPECT_EQ(from_max.metallic, 1);
  creator = "Blender (stable FBX IO) - 4.2";
  const Material from_blender =
      material({{"ShininessExponent", {49}}, {"ReflectionFactor", {0.75}}, {"SpecularFactor", {0.25}}});
  EXPECT_FLOAT_EQ(from_blender.roughness, 0.3f);
  EXPECT_FLOAT_EQ(from_blender.metallic, 0.75f);
  expect_vector(from_blender.dielectric_f0, Double3(0.04));
}

TEST_F(FbxText, ATextureReplacesItsColourButNotItsFactor) {
  folder.write_texture("Oak.exr", {1, 1}, {Rgb(1)});
  const int surface = paint(mesh(), {{"DiffuseColor", {0, 0, 0}}, {"DiffuseFactor", {0.8}}});
  connect(add("Texture", "", {{"Scaling", {2, 3, 1}}, {"WrapModeU", {1}}}, "RelativeFilename: \"..\\art\\OAK.exr\"\n"),
          surface, "DiffuseColor");
  const Material oak = load().materials.at(0);
  expect_vector(oak.base_color, Double3(0.8));
  EXPECT_EQ(oak[Slot::kBaseColor].transform({1, 0}), (Float2{2, -2}));
  EXPECT_EQ(oak[Slot::kBaseColor].filter.wrap_u, Wrap::kClamp);
}

TEST_F(FbxText, ModelsThatShareAGeometryKeepTheirOwnMaterials) {
  const int shared = geometry({1, 0, 1, 2});
  for (const double red : {0.0, 0.5}) {
    const int owner = model();
    connect(shared, owner);
    paint(owner, {{"DiffuseColor", {red, 0, 0}}});
    paint(owner, {{"DiffuseColor", {red, 1, 0}}});
  }
  const Scene scene = load();
  ASSERT_EQ(scene.instances.size(), 6);
  EXPECT_EQ(scene.meshes[scene.instances[3].mesh].triangles.size(), 2);
  expect_vector(scene.materials[scene.instances[1].material].base_color, {0, 0, 0});
  expect_vector(scene.materials[scene.instances[3].material].base_color, {0.5, 1, 0});
  EXPECT_THAT(scene.warnings, Contains(HasSubstr("whose material is not defined")));
}

TEST_F(FbxText, EachChannelHasItsOwnKeysAndInterpolation) {
  unit_cm = 1;
  const int node = animate(mesh({{"Lcl Translation", {9, 9, 9}}}), "Lcl Translation");
  curve(node, "X", {{1, 99}, {3, 299}});
  curve(node, "Y", {{0, 0}, {1.5, 100}, {4, 300}}, kStep);
  // With these slopes, the curve is 100 t^3.
  curve(node, "Z", {{0, 0}, {2, 800}}, kCubic, {0, std::bit_cast<uint32_t>(1200.0f), 0, 0});
  const Scene scene = load();
  expect_vector(corner(scene, 0.5), {1, 0, 0.125});
  expect_vector(corner(scene, 1.25), {1.25, 0, 1.953125});
  expect_vector(corner(scene, 1.5), {1.5, 1, 3.375});
  expect_vector(corner(scene, 5), {3, 3, 8});
  EXPECT_DOUBLE_EQ(scene.duration_s(), 4);
}

TEST_F(FbxText, AutomaticAndWeightedTangentsAreFollowed) {
  const int node = animate(mesh(), "Lcl Translation");
  // Catmull and Rom's spline through a parabola is that parabola, away from its ends.
  curve(node, "Y", {{-1, 1}, {0, 0}, {1, 1}, {2, 4}}, kAuto);
  // Flat handles of weights 2/3 and 1/3 put the Bezier curve's middle at 5/8 of the span.
  curve(node, "Z", {{0, 0}, {1, 2}}, kWeighted, {0, 0, 3333U << 16U | 6666U, 0});
  expect_vector(corner(load(), 0.625), {1, 0.390625, 1});
}

TEST_F(FbxText, RotationTurnsAboutItsPivotThroughWholeTurns) {
  curve(animate(mesh({{"RotationPivot", {3, 0, 0}}}), "Lcl Rotation"), "Z", {{0, 0}, {8, 720}});
  const Scene scene = load();
  expect_vector(corner(scene, 1), {3, -2, 0});
  expect_vector(corner(scene, 6), {5, 0, 0});
}

TEST_F(FbxText, AMovingModelPassesThroughThePoseOfAStillOne) {
  unit_cm = 2.54;
  for (const double order : {0, 1, 2, 3, 4, 5}) {
    for (const bool moves : {false, true}) {
      const int parent = mesh({{"RotationOrder", {order}},
                               {"Lcl Translation", {1, 2, 3}},
                               {"Lcl Rotation", {moves ? 0.0 : 25.0, 40, 70}},
                               {"Lcl Scaling", {1, 2, 3}},
                               {"PreRotation", {10, 20, 30}},
                               {"PostRotation", {-30, 15, 5}},
                               {"RotationOffset", {2, 0, 1}},
                               {"RotationPivot", {0, 3, 1}},
                               {"ScalingOffset", {1, 1, 0}},
                               {"ScalingPivot", {4, 0, 2}},
                               {"GeometricTranslation", {0, 5, 0}},
                               {"GeometricScaling", {2, 2, 1}}});
      mesh({{"Lcl Translation", {3, 2, 1}}}, parent);
      if (moves) curve(animate(parent, "Lcl Rotation"), "X", {{0, 0}, {2, 50}});
    }
    const Scene scene = load();
    for (size_t i = 0; i < 2; ++i) expect_vector(corner(scene, 1, i + 2), corner(scene, 1, i));
  }
}

TEST_F(FbxText, AGeometricRotationIgnoresTheOrderOfRotation) {
  mesh({{"RotationOrder", {5}}, {"GeometricRotation", {90, 0, 90}}});
  expect_vector(corner(load(), 0), {0, 1, 0});
}

TEST_F(FbxText, LightsDimAndModelsComeAndGo) {
  const int group = model();
  curve(animate(group, "Visibility"), "Visibility", {{0, 1}, {2, 0}}, kStep);
  paint(mesh({}, group), {{"EmissiveColor", {1, 1, 1}}});
  curve(animate(attach("Light", {}, model({}, group)), "Intensity"), "Intensity", {{0, 0}, {4, 800}});
  Scene scene = load();
  expect_vector(pose_at(scene, 1).lights.at(0).intensity, Double3(2));
  expect_vector(pose_at(scene, 3).lights[0].intensity, Double3());
  EXPECT_GT(std::ranges::max(direct(cpu(), scene).image.channel("Z")), 0);
  for (Node& node : scene.nodes) {
    for (double& time_s : node.scale.times_s) time_s -= 3;
  }
  const Image later = direct(cpu(), scene).image;
  EXPECT_EQ(std::ranges::max(later.channel("Z")), 0);
  EXPECT_EQ(mean_of(later.channel("G")), 0);
}

TEST_F(FbxText, OneOfSeveralTakesIsPlayedAndNamed) {
  const int actor = mesh();
  curve(animate(actor, "Lcl Translation"), "Y", {{0, 0}, {1, 1}});
  take("run");
  curve(animate(actor, "Lcl Translation"), "Z", {{0, 0}, {1, 5}});
  const Scene scene = load();
  expect_vector(corner(scene, 1), {1, 1, 0});
  EXPECT_THAT(scene.warnings, Contains(HasSubstr("\"walk\" is played")));
}

TEST_F(FbxText, FaultsAreNamed) {
  const int top = model();
  connect(top, model({}, top));
  EXPECT_THAT(input_error([&] { load(); }), HasSubstr("its own ancestor"));
  curve(animate(mesh(), "Lcl Scaling"), "X", {{1, 1}, {0, 2}});
  EXPECT_THAT(input_error([&] { load(); }), HasSubstr("its times do not rise"));
  connect(add("Geometry", "Mesh", {}, "Layer: {\n}\n"), model());
  EXPECT_THAT(input_error([&] { load(); }), HasSubstr("one of its layers has no index"));
  const auto refusal = [&](const std::string& bytes) {
    return input_error([&] { load_scene(folder.write("a.fbx", bytes)); });
  };
  EXPECT_THAT(refusal("FBXHeaderExtension: {\nFBXVersion: 6100\n}"), HasSubstr("too old"));
  EXPECT_THAT(refusal("FBXHeaderExtension: {\nFBXVersion: 7400\n"), HasSubstr("at line 3, the file is cut short"));
  EXPECT_THAT(refusal("Vertices: *4294967297 {\na: 1\n}"), HasSubstr("shorter than it claims"));
  EXPECT_THAT(refusal(read_file("tests/io/z-up-m.fbx").substr(0, 5000)), HasSubstr("cut short"));
}

}  // namespace
}  // namespace lightproof::internal
