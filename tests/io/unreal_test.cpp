#include <gmock/gmock.h>

#include <boost/locale/encoding_utf.hpp>

#include "io/gltf_builder.h"
#include "io/unreal/unreal_import.h"
#include "scene/pose.h"
#include "support.h"

namespace lightproof::internal {
namespace {

using testing::Contains;
using testing::HasSubstr;

class Unreal : public testing::Test {
 protected:
  Scene imported(const Path& text, const std::vector<Path>& models = {}) {
    level = import_unreal({text}, models, folder / "scene.json");
    return parse_scene(folder / "scene.json", level.scene_text);
  }

  static std::string actor(const std::string& type, const std::string& properties, const std::string& more = "") {
    return "Begin Actor Class=/Script/Engine." + type + " Name=A" + more + "\nBegin Object Name=\"LightComponent0\"\n" +
           properties + "\nEnd Object\nEnd Actor\n";
  }
  Light one(const std::string& type, const std::string& properties) {
    return pose_at(imported(folder.write("one.txt", actor(type, properties))), 0).lights.at(0);
  }

  static void expect_near(const Float3& value, const Float3& expected) {
    EXPECT_LT(length(value - expected), 1e-4) << text(Double3(value));
  }

  TemporaryFolder folder;
  UnrealImport level;
};

TEST_F(Unreal, ALevelComesInWithEachLightOnce) {
  const Scene scene = imported("tests/io/samples/actors.t3d", {"tests/io/samples/level.gltf"});
  const Pose pose = pose_at(scene, 0);
  ASSERT_EQ(pose.lights.size(), 4);
  EXPECT_EQ(level.replaced_lights, 2);
  const Float3 camera(-5, 2, 0);

  const Light& bulb = pose.lights[0];
  EXPECT_EQ(scene.lights[0].name, "Lampe \"Küche\"");
  expect_near(bulb.position + camera, {1, 3, 2});
  expect_near(bulb.intensity, Rgb(1, 0.215861f, 0) * 12.0f);
  EXPECT_FLOAT_EQ(bulb.radius, 0.05f);
  EXPECT_FLOAT_EQ(bulb.inverse_range_squared, 1.0f / 36);
  EXPECT_EQ(bulb.channels, 0b101);

  const Light& spot = pose.lights[1];
  expect_near(spot.direction, {0, -1, 0});
  EXPECT_NEAR(spot.intensity.x, 800 / (2 * kPiD * (1 - std::cos(44 * kPiD / 180))), 1e-3);
  EXPECT_FALSE(spot.casts_shadows);

  // The light is turned to Unreal's +Y and tipped down. It is also rolled, so that its up is its former right, -X.
  const Light& rect = pose.lights[2];
  expect_near(rect.direction, {0, -0.5f, std::sqrt(0.75f)});
  expect_near(rect.up, {-1, 0, 0});
  expect_near({rect.half_width_m, rect.half_height_m, rect.barn_door_depth_m}, {1, 0.32f, 0.1f});
  EXPECT_FLOAT_EQ(rect.intensity.x, 8);

  const Light original = pose_at(load_scene("tests/io/samples/level.gltf"), 0).lights.at(2);
  expect_near({pose.lights[3].intensity.x, pose.lights[3].versine_outer, pose.lights[3].inverse_cos_span},
              {400, original.versine_outer, original.inverse_cos_span});
  EXPECT_NEAR(std::tan(scene.cameras.front().fov_y_degrees * kPiD / 360), 9.0 / 16, 1e-6);
  EXPECT_THAT(level.remarks,
              testing::UnorderedElementsAre(HasSubstr("IESTexture is not carried"), HasSubstr("Sky: is a SkyLight"),
                                            HasSubstr("Not copied: was not copied")));
}

TEST_F(Unreal, DefaultsAndUnits) {
  const Light plain = one("PointLight", "");
  EXPECT_FLOAT_EQ(plain.intensity.y, 8);
  EXPECT_FLOAT_EQ(plain.inverse_range_squared, 0.01f);
  EXPECT_NEAR(one("PointLight", "IntensityUnits=Lumens\nIntensity=100").intensity.y, 100 / (4 * kPiD), 1e-5);
  EXPECT_NEAR(one("RectLight", "IntensityUnits=Lumens\nIntensity=100").intensity.y, 100 / kPiD, 1e-5);
  EXPECT_FLOAT_EQ(one("RectLight", "IntensityUnits=Nits\nIntensity=100").intensity.y, 100 * 0.64f * 0.64f);
  EXPECT_FLOAT_EQ(one("PointLight", "IntensityUnits=EV\nIntensity=3").intensity.y, 8);
  EXPECT_FLOAT_EQ(one("PointLight", "bUseInverseSquaredFalloff=False\nIntensity=3").falloff_exponent, 8);
  EXPECT_FLOAT_EQ(one("PointLight", "SourceLength=80").half_height_m, 0.4f);
  EXPECT_FLOAT_EQ(one("PointLight", "bAffectsWorld=False").intensity.y, 0);
  EXPECT_FLOAT_EQ(one("DirectionalLight", "").intensity.y, 10);
  EXPECT_THAT(level.remarks, Contains(HasSubstr("taken to have its class's default")));
  EXPECT_EQ(one("SpotLight", "LightingChannels=(bChannel0=False,bChannel1=True)").channels, 0b10);
  EXPECT_THAT(level.remarks, Contains(HasSubstr("lights nothing yet")));
}

TEST_F(Unreal, AimedLightsHaveTheirClassesRotation) {
  expect_near(one("SpotLight", "").direction, {0, -1, 0});
  expect_near(one("DirectionalLight", "").direction, {0.694658f, -0.71934f, 0});
}

TEST_F(Unreal, ACineCameraHasItsComponentsTransformAndFilmback) {
  const Scene scene =
      imported(folder.write("a.txt", R"(Begin Actor Class=/Script/CinematicCamera.CineCameraActor Name=Cam
    Begin Object Name="SceneComponent"
      RelativeLocation=(X=-500,Y=0,Z=300)
    End Object
    Begin Object Name="CameraComponent"
      RelativeLocation=(X=0,Y=0,Z=500)
      RelativeRotation=(Pitch=0,Yaw=90,Roll=0)
      Filmback=(SensorWidth=36,SensorHeight=24)
      CurrentFocalLength=50
    End Object
    RootComponent="SceneComponent"
  End Actor)"));
  const Pose pose = pose_at(scene, 0);
  expect_near(Float3(pose.origin), {-5, 8, 0});
  expect_near(pose.camera.axes.z, {0, 0, 1});
  EXPECT_NEAR(scene.cameras[0].fov_y_degrees, degrees(2 * std::atan(12.0 / 50)), 1e-6);
  EXPECT_EQ(scene.size, (Int2{1920, 1280}));
}

TEST_F(Unreal, ASkyDomeIsHiddenButAnUnlitSignIsNot) {
  GltfBuilder model;
  model.add_square();
  model.json["materials"] = GltfBuilder::Json::parse(R"([{"extensions": {"KHR_materials_unlit": {}}}])");
  model.primitive()["material"] = 0;
  model.json["scenes"][0]["nodes"] = {0, 1};
  model.json["nodes"] = GltfBuilder::Json::parse(
      R"([{"name": "Sign", "mesh": 0}, {"name": "Dome", "mesh": 0, "scale": [500, 500, 500], "rotation": [0.38268, 0, 0, 0.92388]}])");
  const Scene scene =
      imported(folder.write("a.txt", actor("DirectionalLight", "")), {folder.write("level.glb", model.glb())});
  ASSERT_EQ(scene.instances.size(), 1);
  EXPECT_EQ(scene.nodes[scene.instances[0].node].name, "Sign");
}

TEST_F(Unreal, AComponentFollowsItsParent) {
  const Scene scene = imported(folder.write("a.txt", R"(Begin Actor Class=/Script/Engine.StaticMeshActor Name=Lamp
    Begin Object Class=/Script/Engine.StaticMeshComponent Name="Mesh"
      RelativeLocation=(X=100,Y=0,Z=0)
      RelativeRotation=(Pitch=0,Yaw=90,Roll=0)
      RelativeScale3D=(X=2,Y=2,Z=2)
    End Object
    Begin Object Class=/Script/Engine.SpotLightComponent Name="Spot"
      AttachParent=StaticMeshComponent'"Mesh"'
      RelativeLocation=(X=50,Y=0,Z=10)
    End Object
  End Actor)"));
  const Transform world = world_from_nodes(scene, 0)[scene.lights.at(0).node];
  expect_near(Float3(world.origin), {1, 0.2f, 1});
  expect_near(Float3(-world.z), {0, 0, 1});
}

TEST_F(Unreal, Utf16AndRepeatedPastesChangeNothing) {
  const std::string clean = read_file("tests/io/samples/actors.t3d");
  imported(folder.write("clean.txt", clean));
  const std::string expected = level.scene_text;
  const std::u16string wide = u"\ufeff" + boost::locale::conv::utf_to_utf<char16_t>(clean + clean);
  imported(folder.write("wide.txt", {reinterpret_cast<const char*>(wide.data()), 2 * wide.size()}));
  EXPECT_EQ(level.scene_text, expected);
}

TEST_F(Unreal, FaultsNameTheirLine) {
  const auto error = [&](const std::string& text) {
    return input_error([&] { imported(folder.write("bad.txt", text)); });
  };
  EXPECT_THAT(error("hello"), HasSubstr("has no \"Begin Actor\""));
  EXPECT_THAT(error(read_file("tests/io/samples/actors.t3d").substr(0, 1010)), HasSubstr("bad.txt:"));
  EXPECT_THAT(error(actor("PointLight", "Intensity=-3")), HasSubstr("bad.txt:3: Intensity: must be a number from 0"));
  EXPECT_THAT(error(actor("PointLight", "RelativeLocation=(X=nan,Y=0,Z=0)")),
              HasSubstr("bad.txt:3: X: must be a number"));
  EXPECT_THAT(error(actor("PointLight", "RelativeLocation=(X=1,5,Y=0,Z=0)")), HasSubstr("does not belong"));
  EXPECT_THAT(error(actor("PointLight", "IntensityUnits=Watts")), HasSubstr("must be Unitless"));
}

}  // namespace
}  // namespace lightproof::internal
