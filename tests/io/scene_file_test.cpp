#include <gmock/gmock.h>

#include "io/images/image_file.h"
#include "io/images/read_image.h"
#include "io/scene_hash.h"
#include "io/scene_json/scene_lights.h"
#include "scene/pose.h"
#include "support.h"

namespace lightproof::internal {
namespace {

using testing::AllOf;
using testing::HasSubstr;

std::string refusal(const std::string& json) {
  return input_error([&] { parse_scene("scene.json", json); });
}
std::string light_refusal(const std::string& keys) { return refusal(R"({"lights": [{)" + keys + "}]}"); }

TEST(SceneFile, MisspeltKeyGivesThePlaceAndASuggestion) {
  EXPECT_THAT(
      refusal("{\"lights\": [\n{\"type\": \"point\",\n \"intensty\": 3}]}"),
      AllOf(HasSubstr("scene.json:3:"), HasSubstr("lights[0].intensty"), HasSubstr("Did you mean \"intensity\"?")));
  EXPECT_THAT(refusal(R"({"ligths": []})"), HasSubstr("Did you mean \"lights\"?"));
  EXPECT_THAT(light_refusal(R"("tpye": "point")"), HasSubstr("Did you mean \"type\"?"));
  EXPECT_THAT(light_refusal(R"("type": "piont")"), HasSubstr("Did you mean \"point\"?"));
  EXPECT_THAT(refusal(R"({"materials": {"chalk": {}}, "objects": [{"shape": "box", "material": "chlak"}]})"),
              HasSubstr("Did you mean \"chalk\"?"));
}

TEST(SceneFile, BadValuesNameTheirCause) {
  const std::string point = R"("type": "point", "position": [0, 1, 0], )";
  const std::string spot = R"("type": "spot", "position": [0, 1, 0], "intensity": 1, )";
  for (const auto& [keys, message] : std::vector<std::pair<std::string, std::string>>{
           {point + R"("intensity": -1)", "intensity: must be at least 0"},
           {point + R"("intensity": "bright")", "must be a number"},
           {point + R"("color": [1, 1, 1])", "intensity: is missing"},
           {point + R"("intensity": 1, "unit": "nit")", "needs a rect, or a sphere"},
           {point + R"("intensity": 1, "width": 2)", "a point light has no \"width\""},
           {point + R"("intensity": 1, "intensity": 2)", "given twice"},
           {point + R"("intensity": 1e999)", "not valid JSON"},
           {point + R"("intensity": 1, "array": {"count": [1000, 1000, 1000], "step": [1, 1, 1]})", "limit of 1000000"},
           {point + R"("ies": "gone.ies")", "gone.ies: cannot be read"},
           {R"("type": "point", "intensity": 1)", "position: is missing"},
           {R"("type": "point", "intensity": 1, "position": [0, 1])", "list of 3 numbers"},
           {spot + R"("direction": [0, 0, 0])", "zero length"},
           {spot + R"("direction": [0, 1, 0], "up": [0, 2, 0])", "parallel"},
           {spot + R"("direction": [0, 1, 0], "inner_angle": 50, "outer_angle": 40)", "at most 40"}}) {
    EXPECT_THAT(light_refusal(keys), HasSubstr(message));
  }
  EXPECT_THAT(refusal("{\n\"size\": [1, 2\n}"), AllOf(HasSubstr("scene.json:3:"), HasSubstr("not valid JSON")));
  EXPECT_THAT(refusal(R"({"size": [100000, 2]})"), HasSubstr("at most 16384"));
  EXPECT_THAT(refusal(R"({"version": 2, "novelty": 1})"), HasSubstr("up to version 1"));
  EXPECT_THAT(refusal(std::string(100'000, '[')), HasSubstr("deeper than the limit"));
  EXPECT_THAT(refusal(R"({"objects": [{"file": "gone.obj"}]})"),
              AllOf(HasSubstr("objects[0].file"), HasSubstr("gone.obj")));
}

TEST(SceneFile, CommentsByteOrderMarkAndLineEndsChangeNothing) {
  const std::string clean =
      R"({"objects": [{"shape": "box"}], "lights": [{"type": "point", "position": [0, 1, 0], "intensity": 2}]})";
  const std::string saved =
      "\xef\xbb\xbf// a room\r\n{\"lights\": [{\"type\": \"point\", /* cd */ \"intensity\": 2.0,\r\n"
      "\"position\": [0, 1, 0]}], \"objects\": [{\"shape\": \"box\"}]}\r\n";
  const auto hash_of = [](const std::string& json) { return SceneHash(parse_scene("a.json", json)).at(0); };
  EXPECT_EQ(hash_of(saved), hash_of(clean));
  EXPECT_NE(hash_of(std::string(clean).replace(clean.find(": 2"), 3, ": 3")), hash_of(clean));
}

TEST(SceneFile, KeyframesMoveTurnDimAndSwitch) {
  const Scene scene = parse_scene("a.json", R"({
    "camera": {"look_at": [0, 0, -1], "keyframes": [{"time": 0, "position": [0, 0, 0]}, {"time": 2, "position": [1, 0, 0]}]},
    "objects": [{"shape": "box", "keyframes": [{"time": 0, "rotation": [0, 0, 0]}, {"time": 4, "rotation": [0, 360, 0]}]}],
    "lights": [{"type": "spot", "position": [0, 1, 0], "keyframes": [
      {"time": 0, "intensity": 10, "direction": [1, 0, 0], "on": true}, {"time": 2, "intensity": 30, "direction": [0, 0, 1]}, {"time": 3, "on": false}]}]})");
  const Pose pose = pose_at(scene, 1);
  EXPECT_FLOAT_EQ(pose.camera.position.x, 0.5f);
  EXPECT_NEAR(pose.render_from_instance[0].x.z, -1, 1e-12);
  EXPECT_FLOAT_EQ(pose.lights[0].intensity.x, 20);
  EXPECT_NEAR(pose.lights[0].direction.x, sqrt(0.5), 1e-6);
  EXPECT_NEAR(pose_at(scene, 2).camera.axes.z.x, -sqrt(0.5), 1e-6);
  EXPECT_FLOAT_EQ(pose_at(scene, 2.9).lights[0].intensity.x, 30);
  EXPECT_EQ(pose_at(scene, 3).lights[0].intensity.x, 0);
  EXPECT_EQ(scene.duration_s(), 4);
}

TEST(SceneFile, ASceneWithoutCameraOrLightIsFramedAndSaysSo) {
  const Scene scene = parse_scene(
      "a.json", R"({"size": [64, 36], "objects": [{"shape": "sphere", "position": [500, 20, -3], "scale": 7}]})");
  EXPECT_THAT(scene.warnings, testing::IsSupersetOf({HasSubstr("no camera"), HasSubstr("no light")}));
  const Image image = direct(cpu(), scene).image;
  EXPECT_GT(image.channel("Z")[18 * 64 + 32], 0);
  EXPECT_EQ(std::ranges::max(image.channel("Z").first(64)), 0);
}

TEST(SceneFile, EveryCameraIsKeptAndCanBeChosenByName) {
  const TemporaryFolder folder;
  folder.write(
      "set.gltf",
      R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"name": "crane", "camera": 0, "translation": [0, 7, 0]}],
      "cameras": [{"type": "perspective", "perspective": {"yfov": 1, "znear": 0.1}}]})");
  const auto height_m = [&](const std::string& keys, const std::string& camera) {
    const Scene scene = load_scene(
        folder.write("a.json",
                     "{" + keys + R"("objects": [{"file": "set.gltf"}, {"file": "set.gltf", "position": [0, 1, 0]}],
        "cameras": [{"name": "door", "position": [0, 2, 0], "look_at": [1, 0, 0]}, {"name": "bar", "position": [0, 3, 0], "look_at": [1, 0, 0]}]})"),
        {}, camera);
    EXPECT_EQ(scene.cameras.size(), 4);
    return world_from_nodes(scene, 0)[scene.cameras.front().node].origin.y;
  };
  EXPECT_EQ(height_m("", ""), 2);
  EXPECT_EQ(height_m("", "bar"), 3);
  EXPECT_EQ(height_m(R"("camera": "crane",)", ""), 7);
  EXPECT_EQ(height_m(R"("camera": "crane",)", "crane 2"), 8);
  EXPECT_THAT(input_error([&] { height_m("", "dor"); }), HasSubstr("Did you mean \"door\""));
  EXPECT_THAT(input_error([&] { height_m(R"("camera": "roof",)", ""); }), HasSubstr("a.json:1:"));
}

TEST(SceneFile, SchemaHasExactlyTheLightKeysThatAreRead) {
  const JsonValue schema = JsonValue::parse("schema", read_file("docs/scene.schema.json"));
  std::set<std::string> keys;
  for (const char* type : {"point", "spot", "tube", "rect", "directional"}) {
    for (const std::string& key : light_keys(type)) keys.insert(key);
  }
  EXPECT_THAT(schema["$defs"]["light"]["properties"].keys(), testing::UnorderedElementsAreArray(keys));
}

TEST(Textures, MissingAndTruncatedImagesAreErrors) {
  const TemporaryFolder folder;
  const Image picture = read_image("scenes/textures/paving-color.png");
  for (const std::string format : {"png", "jpg"}) {
    const std::string bytes = encode_display_image(picture, format);
    const auto load = [&] {
      parse_scene(folder / "a.json", R"({"objects": [{"shape": "box", "material": "m"}], "materials": {
          "unused": {"base_color_texture": "absent.png"}, "m": {"base_color_texture": "maps\\t.)" +
                                         format + "\"}}}");
    };
    EXPECT_THAT(input_error(load), AllOf(HasSubstr("materials.m.base_color_texture"), HasSubstr("no such file")));
    folder.write("maps/t." + format, bytes.substr(0, bytes.size() / 2));
    EXPECT_THAT(input_error(load), HasSubstr("cannot be read as an image")) << format;
    folder.write("maps/t." + format, bytes);
    EXPECT_EQ(input_error(load), "no error");
  }
}

}  // namespace
}  // namespace lightproof::internal
