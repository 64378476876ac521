#include <gmock/gmock.h>

#include "support.h"

namespace lightproof::internal {
namespace {

// This fixture writes PLY files of a unit square.
class PlySquare : public testing::Test {
 protected:
  static constexpr const char* kBytes = "property uchar red\nproperty uchar green\nproperty uchar blue\n";
  static constexpr const char* kCorners = "0 0 0\n1 0 0\n1 1 0\n0 1 0\n";
  static constexpr float kLinear128 = 0.2158605f;

  Scene load(const std::string& more_header, const std::string& rows, const std::string& format = "ascii") const {
    return load_scene(
        folder.write("a.ply", "ply\nformat " + format +
                                  " 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n"
                                  "element face 2\nproperty list uchar int vertex_indices\n" +
                                  more_header + "end_header\n" + rows),
        Int2{9, 9});
  }

  // Expects the first triangle to be orange and the second blue, though they share two vertices.
  static void expect_orange_and_blue(const Scene& scene) {
    const Mesh& mesh = scene.meshes.at(0);
    ASSERT_EQ(mesh.triangles.size(), 2);
    const std::array colors{Rgb(1, kLinear128, 0), Rgb(0, 0, 1)};
    for (size_t i = 0; i < 2; ++i) {
      for (const uint32_t vertex : mesh.triangles[i])
        EXPECT_LT(length(mesh.colors.at(vertex).xyz * scene.materials[0].base_color - colors[i]), 1e-5f);
    }
    EXPECT_EQ(mesh.positions[mesh.triangles[1][2]].y, 1);
  }

  TemporaryFolder folder;
  const std::string corners = kCorners;
};

TEST_F(PlySquare, FacesHaveTheirOwnColours) {
  expect_orange_and_blue(load(kBytes, corners + "3 0 1 2 255 128 0\n3 0 2 3 0 0 255\n"));
  expect_orange_and_blue(load("property float blue\nproperty float green\nproperty float red\n",
                              corners + "3 0 1 2 0 0.5019608 1\r\n\r\n3 0 2 3 1 0 0"));
  expect_orange_and_blue(
      load("property int material_index\nelement material 2\nproperty int diffuse_red\nproperty int "
           "diffuse_green\nproperty int diffuse_blue\n",
           corners + "3 0 1 2 1\n3 0 2 3 0\n0 0 255\n255 128 0\n"));
}

TEST_F(PlySquare, BinaryFacesHaveColoursInEitherByteOrder) {
  for (const bool big : {false, true}) {
    std::string rows;
    const auto add = [&](uint32_t bits) {
      for (unsigned i = 0; i < 4; ++i) rows.push_back(static_cast<char>(bits >> (8 * (big ? 3 - i : i))));
    };
    for (const int x : {0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0}) add(std::bit_cast<uint32_t>(static_cast<float>(x)));
    for (const uint32_t face : {0, 1}) {
      rows.push_back(3);
      for (const uint32_t index : {0U, face + 1, face + 2}) add(index);
      rows += face == 0 ? std::string{'\xff', '\x80', 0} : std::string{0, 0, '\xff'};
    }
    expect_orange_and_blue(load(kBytes, rows, big ? "binary_big_endian" : "binary_little_endian"));
  }
}

TEST_F(PlySquare, FacesHaveTheirOwnTextureCoordinates) {
  folder.write_texture("Skin.exr", {1, 1}, {Rgb(1)});
  const Scene scene = load("property list uchar float texcoord\ncomment TextureFile skin.EXR\n",
                           corners + "3 0 1 2 6 0.25 0 1 0 1 1\n3 0 2 3 6 0.75 0 1 1 0 1\n");
  const Mesh& mesh = scene.meshes[0];
  EXPECT_EQ(mesh.uv_sets.at(0)[mesh.triangles[0][0]].x, 0.25f);
  EXPECT_EQ(mesh.uv_sets.at(0)[mesh.triangles[1][0]].x, 0.75f);
  EXPECT_EQ(scene.textures.size(), 1);
}

TEST_F(PlySquare, FaultsAreNamed) {
  EXPECT_THAT(input_error([&] { load("element tristrips 1\nproperty list int int other\n", corners); }),
              testing::HasSubstr("no list called vertex_indices"));
  EXPECT_THAT(input_error([&] { load("", corners + "3 0 1 2\n"); }), testing::HasSubstr("face 1 lacks a number"));
  EXPECT_THAT(input_error([&] { load(kBytes, corners + "3 0 1 2 0 0 0\n3 0 2 4 0 0 0\n"); }),
              testing::HasSubstr("face 1 uses vertex 4, but there are only 4"));
}

}  // namespace
}  // namespace lightproof::internal
