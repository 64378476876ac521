#include <gmock/gmock.h>

#include "io/scene_hash.h"
#include "support.h"

namespace lightproof::internal {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

// This fixture writes OBJ files of one square, 2 m wide, that faces +z. Its image has a colour in each quarter.
class ObjSquare : public testing::Test {
 protected:
  static constexpr const char* kVertices = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n";
  static constexpr const char* kFace = "f 1/1 2/2 3/3 4/4\n";

  ObjSquare() { write_image("t.exr"); }

  void write_image(const std::string& name) const {
    std::filesystem::create_directories((folder / name).parent_path());
    folder.write_texture(name, {2, 2}, {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 1, 1}});
  }

  Scene load(const std::string& header) const {
    return load_scene(folder.write("model.obj", header + "\n" + kVertices + kFace));
  }

  Scene with_material(const std::string& statements) const {
    folder.write("a.mtl", "newmtl a\n" + statements);
    return load("mtllib a.mtl\nusemtl a");
  }
  Material material(const std::string& statements) const { return with_material(statements).materials.at(0); }

  static void expect_color(const Rgb& actual, const Rgb& expected, float tolerance = 1e-6f) {
    EXPECT_LE(max_component(abs(actual - expected)), tolerance) << text(Double3(actual));
  }

  // Expects the map to take the OBJ coordinates (0.25, 0.5) to `expected`. Bindings have v running down.
  void expect_lookup(const std::string& map, Float2 expected) const {
    SCOPED_TRACE(map);
    const Scene scene = with_material("map_Kd " + map);
    EXPECT_EQ(scene.textures.at(0).size.x, 2);
    const Float2 uv = scene.materials[0][Slot::kBaseColor].transform({0.25f, 0.5f});
    EXPECT_FLOAT_EQ(uv.x, expected.x);
    EXPECT_FLOAT_EQ(1 - uv.y, expected.y);
  }

  TemporaryFolder folder;
};

TEST_F(ObjSquare, ColoursHaveShortForms) {
  expect_color(material("Kd 0.5").base_color, Rgb(0.5f));
  expect_color(material("\tKD .25 \r\n").base_color, Rgb(0.25f));
  expect_color(material("Ke 3 # glow").emission, Rgb(3));
  expect_color(material("Kd 0,5 0,25 0,125").base_color, {0.5f, 0.25f, 0.125f});
  expect_color(material("Kd 0.5 \\\n 0.25 0.125").base_color, {0.5f, 0.25f, 0.125f});
  EXPECT_FLOAT_EQ(material("Ks 0.5").dielectric_f0.z, 0.04f);
  // These are half of D65's white, and Rec. 709's red.
  expect_color(material("Kd xyz 0.475235 0.5 0.544415").base_color, Rgb(0.5f), 1e-4f);
  expect_color(material("Ke xyz 0.4124564 0.2126729 0.0193339").emission, {1, 0, 0}, 1e-4f);
  expect_color(material("Kd xyz 0.5").base_color, material("Kd xyz 0.5 0.5 0.5").base_color);
  EXPECT_THAT(with_material("Kd spectral gold.rfl 1").warnings, Contains(HasSubstr("spectral")));
}

TEST_F(ObjSquare, PhysicalStatementsAreRead) {
  const Material coated = material("Ns 30\nPr 0.25\nPm 1\nPc 0.5\nPcr 0.125");
  EXPECT_EQ((std::array{coated.roughness, coated.metallic, coated.coat, coated.coat_roughness}),
            (std::array{0.25f, 1.0f, 0.5f, 0.125f}));
}

TEST_F(ObjSquare, DissolveOutranksTransparency) {
  EXPECT_EQ(material("d 1\nTr 1").alpha_mode, AlphaMode::kOpaque);
  EXPECT_FLOAT_EQ(material("Tr 0.25\nd 0.25").opacity, 0.25f);
  EXPECT_FLOAT_EQ(material("Tr 0.25").opacity, 0.75f);
  EXPECT_FLOAT_EQ(material("d -halo 0.5").opacity, 0.5f);
  EXPECT_THAT(with_material("Tr 1").warnings, Contains(HasSubstr("invisible")));
}

TEST_F(ObjSquare, MapsAreScaledAndThenOffset) {
  expect_lookup("-s 2 t.exr", {0.5f, 0.5f});
  expect_lookup("-s 2 3 t.exr", {0.5f, 1.5f});
  expect_lookup("-o 0.5 t.exr", {0.75f, 0.5f});
  expect_lookup("-o -0.5 0.125 0 -s 4 3 1 t.exr", {0.5f, 1.625f});
  expect_lookup("t.exr -s 2 3 # tiled", {0.5f, 1.5f});
  expect_lookup("-blendu off -blendv on -boost 2 -cc on -texres 512 -t 1 1 -mm 0 1 -bm 1 -s 2 3 t.exr", {0.5f, 1.5f});
  write_image("2 b -s.exr");
  expect_lookup("-s 2 3 \"2 b -s.exr\"", {0.5f, 1.5f});
}

TEST_F(ObjSquare, AnOffsetMovesTheRenderedImage) {
  with_material("map_Kd -o 0.5 0 0 t.exr");
  const Scene scene = parse_scene(folder / "s.json", R"({"size": [34, 34], "objects": [{"file": "model.obj"}],
    "camera": {"position": [0, 0, 5], "look_at": [0, 0, 0], "orthographic_height": 2}})");
  const Image image = direct(cpu(), scene).image;
  expect_color(image.layer("albedo")[8 * 34 + 8], {0, 1, 0}, 0.05f);
  expect_color(image.layer("albedo")[25 * 34 + 25], {0, 0, 1}, 0.05f);
}

TEST_F(ObjSquare, OtherOptionsOfMapsAreHeeded) {
  EXPECT_EQ(material("map_Kd -clamp on t.exr")[Slot::kBaseColor].filter.wrap_v, Wrap::kClamp);
  EXPECT_EQ(material("map_Kd -clamp off t.exr")[Slot::kBaseColor].filter.wrap_v, Wrap::kRepeat);
  EXPECT_EQ(material("map_Pr -imfchan g t.exr")[Slot::kRoughness].channel, 1);
  EXPECT_EQ(material("map_d -imfchan m t.exr")[Slot::kOpacity].channel, 3);
  EXPECT_FLOAT_EQ(material("norm -bm 0.5 t.exr")[Slot::kNormal].normal_scale, 0.5f);
  expect_color(material("map_Kd -mm 0 0.5 t.exr").base_color, Rgb(0.5f));
}

TEST_F(ObjSquare, NamesAreFoundAsWindowsWritesThem) {
  write_image("Maps/Old Wood.exr");
  write_image("Дуб.exr");
  for (const std::string name : {"t.exr \t", "\"T.EXR\"", "maps\\old wood.EXR", ".\\Maps\\\\Old Wood.exr", "дУБ.exr",
                                 "C:\\art\\MAPS\\Old Wood.exr", "/home/ann/t.exr", "t.exr # oak"})
    expect_lookup(name, {0.25f, 0.5f});
  folder.write("Maps/c d.mtl", "newmtl Material #2\nKd 1 0 0\nnewmtl Material #3\nmap_Kd old wood.exr");
  for (const std::string library : {"Maps/c d.mtl", "\"maps\\C D.MTL\" ", "Maps/c d.mtl # colours"})
    expect_color(load("mtllib " + library + "\nusemtl \"material #2\" ").materials[0].base_color, {1, 0, 0});
  EXPECT_EQ(load("mtllib Maps/c d.mtl\nusemtl Material #3").textures.size(), 1);
}

TEST_F(ObjSquare, ANameThatFitsTwoFilesIsAnError) {
  write_image("T.exr");
  EXPECT_THAT(input_error([&] { material("map_Kd t.EXR"); }), HasSubstr("write it in the right case"));
  EXPECT_EQ(resolve_beside(folder / "a.obj", "T.exr"), folder / "T.exr");
}

TEST_F(ObjSquare, TheFirstLibraryOfAListWins) {
  folder.write("one.mtl", "newmtl a\nKd 1 0 0");
  folder.write("two b.mtl", "newmtl a\nKd 0 1 0\nnewmtl b\nKd 0 0 1");
  for (const std::string list : {"one.mtl two b.mtl", "\"one.mtl\"\t\"two b.mtl\""}) {
    expect_color(load("mtllib " + list + "\nusemtl a").materials[0].base_color, {1, 0, 0});
    const Scene scene = load("usemtl b\nmtllib " + list);
    expect_color(scene.materials[0].base_color, {0, 0, 1});
    EXPECT_EQ(scene.files, (std::set{folder / "model.obj", folder / "one.mtl", folder / "two b.mtl"}));
  }
}

TEST_F(ObjSquare, AnUndefinedMaterialIsNeverSilent) {
  folder.write("a.mtl", "newmtl a\nKd 1 0 0");
  EXPECT_THAT(load("mtllib a.mtl\nusemtl oak").warnings, Contains(HasSubstr("grey: \"oak\"")));
  EXPECT_THAT(load("usemtl oak").warnings, Contains(HasSubstr("grey: \"oak\"")));
  EXPECT_THAT(load("mtllib a.mtl\nusemtl oak\nusemtl a").warnings, Not(Contains(HasSubstr("oak"))));
  EXPECT_THAT(load("mtllib a.mtl b.mtl\nusemtl a").warnings, Contains(HasSubstr("b.mtl is missing")));
  EXPECT_THAT(input_error([&] { load("mtllib a.mtl b.mtl\nusemtl oak"); }), HasSubstr("b.mtl is missing"));
}

TEST_F(ObjSquare, AMaterialHoldsOnlyForTheFacesAfterIt) {
  folder.write("a.mtl", "newmtl a\nKd 1 0 0\nnewmtl b\nKd 0 1 0");
  const Scene scene = load(std::string("mtllib a.mtl\n") + kVertices + kFace + "usemtl a\n" + kFace + "g other");
  ASSERT_EQ(scene.instances.size(), 3);
  expect_color(scene.materials[scene.instances[0].material].base_color, Rgb(0.5f));
  expect_color(scene.materials[scene.instances[1].material].base_color, {1, 0, 0});
  EXPECT_EQ(scene.instances[2].material, scene.instances[1].material);
}

TEST_F(ObjSquare, GeometryIsTheSameHoweverItIsLaidOut) {
  const Scene plain = load_scene(folder.write("a.obj", "v 0.5 0 0\nv 1 0 0\nv 0 1 0\nvt 0.5 0\nf 1/1 2/1 3/1\n"));
  const Scene loose = load_scene(
      folder.write("b.obj", "\xef\xbb\xbf# C:\\\r  v .5 0 0\r\tv 1 0 \\\r0\rv 0 1 0 # top\rvt 0.5\r f 1/1 2/1 3/1"));
  EXPECT_EQ(SceneHash(loose).at(0), SceneHash(plain).at(0));
}

TEST_F(ObjSquare, FaultsAreNamedByTheirLine) {
  EXPECT_THAT(input_error([&] { material("Ks 0\nKd red"); }), HasSubstr("a.mtl: line 3: material \"a\": \"kd red\""));
  EXPECT_THAT(input_error([&] { material("Kd 1 0"); }), HasSubstr("one number or three"));
  EXPECT_THAT(input_error([&] { material("Ns nan"); }), HasSubstr("nan is not a number"));
  EXPECT_THAT(input_error([&] { material("map_Kd -s t.exr"); }), HasSubstr("-s needs a number"));
  EXPECT_THAT(input_error([&] { load("v 1 2"); }), HasSubstr("line 1: \"v\" cannot have 2 numbers"));
  expect_color(material("Kd 1\nnewmtl unused\nKd red").base_color, Rgb(1));
}

}  // namespace
}  // namespace lightproof::internal
