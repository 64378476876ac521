// A GltfBuilder writes a GLB file from JSON and arrays of numbers.
#pragma once

#include <nlohmann/json.hpp>

#include "support.h"

namespace lightproof::internal {

class GltfBuilder {
 public:
  using Json = nlohmann::json;

  // The file starts with one node, whose mesh has one primitive.
  Json json = Json::parse(R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
                              "meshes": [{"primitives": [{}]}]})");

  Json& primitive() { return json["meshes"][0]["primitives"][0]; }

  template <class T>
  int view(const std::vector<T>& values) {
    json["bufferViews"].push_back(
        {{"buffer", 0}, {"byteOffset", bytes_.size()}, {"byteLength", values.size() * sizeof(T)}});
    bytes_.append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
    bytes_.resize((bytes_.size() + 3) / 4 * 4);
    return static_cast<int>(json["bufferViews"].size()) - 1;
  }

  template <class T = float>
  int accessor(size_t width, const std::vector<T>& values, bool is_normalized = false) {
    const int integer_code =
        (sizeof(T) == 4 ? 5124 : 5118 + 2 * static_cast<int>(sizeof(T))) + (std::is_signed_v<T> ? 0 : 1);
    const std::string type = width == 1 ? "SCALAR" : "VEC" + std::to_string(width);
    const int place = view(values);
    json["accessors"].push_back({{"bufferView", place},
                                 {"componentType", std::is_integral_v<T> ? integer_code : 5126},
                                 {"normalized", is_normalized},
                                 {"count", values.size() / width},
                                 {"type", width == 16 ? "MAT4" : type}});
    return static_cast<int>(json["accessors"].size()) - 1;
  }

  // Makes the primitive a square, 2 m wide, that faces +z.
  void add_square() {
    const int positions = accessor(3, {-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0});
    const int indices = accessor<uint8_t>(1, {0, 1, 2, 0, 2, 3});
    primitive() = {{"attributes", {{"POSITION", positions}}}, {"indices", indices}};
  }

  // Adds a channel that runs from 0 to 1 s to the clip of this number.
  void animate(size_t clip, const Json& target, size_t width, const std::vector<float>& values) {
    const int times = accessor(1, {0, 1});
    const int output = accessor(width, values);
    Json& animation = json["animations"][clip];
    animation["channels"].push_back({{"sampler", animation["samplers"].size()}, {"target", target}});
    animation["samplers"].push_back({{"input", times}, {"output", output}});
  }

  std::string glb() const {
    Json whole = json;
    whole["buffers"][0]["byteLength"] = bytes_.size();
    std::string source = whole.dump();
    source.resize((source.size() + 3) / 4 * 4, ' ');
    const auto word = [](size_t value) { return std::string(reinterpret_cast<const char*>(&value), 4); };
    return "glTF" + word(2) + word(28 + source.size() + bytes_.size()) + word(source.size()) + "JSON" + source +
           word(bytes_.size()) + std::string("BIN\0", 4) + bytes_;
  }

  // Places the model, with these more keys, in front of a camera that sees the square in 2x2 pixels.
  Scene load(const std::string& object_keys = "", const std::string& scene_keys = "") const {
    folder_.write("model.glb", glb());
    return load_scene(
        folder_.write("scene.json", R"({"size": [2, 2], "camera": {"position": [0, 0, 3], "direction": [0, 0, -1],
        "orthographic_height": 2}, "objects": [{"file": "model.glb")" +
                                        object_keys + "}]" + scene_keys + "}"));
  }

 private:
  std::string bytes_;
  TemporaryFolder folder_;
};

}  // namespace lightproof::internal
