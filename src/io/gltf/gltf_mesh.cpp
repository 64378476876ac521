#include "io/gltf/gltf_mesh.h"

#include <fmt/format.h>

#include <numeric>

#include "io/gltf/gltf_draco.h"
#include "scene/scene_view.h"

namespace lightproof::internal {
namespace {

enum Mode : uint8_t { kTriangles = 4, kStrip = 5, kFan = 6 };

std::vector<Triangle> assemble(const std::vector<uint32_t>& indices, int mode) {
  std::vector<Triangle> triangles(mode == kTriangles ? indices.size() / 3 : std::max<size_t>(indices.size(), 2) - 2);
  for (size_t i = 0; i < triangles.size(); ++i) {
    if (mode == kTriangles) triangles[i] = {indices[3 * i], indices[3 * i + 1], indices[3 * i + 2]};
    if (mode == kStrip) triangles[i] = {indices[i + i % 2], indices[i + 1 - i % 2], indices[i + 2]};
    if (mode == kFan) triangles[i] = {indices[0], indices[i + 1], indices[i + 2]};
  }
  return triangles;
}

class PrimitiveReader {
 public:
  PrimitiveReader(const JsonValue& primitive, GltfDocument& document)
      : primitive_(primitive), attributes_(primitive["attributes"]), document_(&document) {
    constexpr auto kDraco = "KHR_draco_mesh_compression";
    document.refuse_unknown_extensions(primitive, {kDraco, "KHR_materials_variants"});
    if (primitive["extensions"][kDraco]) draco_.emplace(document, primitive["extensions"][kDraco]);
    vertex_count_ = accessor(attributes_, "POSITION", {"VEC3"}).count();
  }

  Mesh read(int mode, bool is_skinned) {
    Mesh mesh{.triangles = assemble(read_indices(), draco_ ? kTriangles : mode)};
    if (mesh.triangles.empty()) return mesh;
    keep_used_vertices(mesh.triangles);
    read_attributes(mesh);
    if (is_skinned && attributes_["JOINTS_0"]) read_influences(mesh.deformation);
    read_targets(mesh);
    return mesh;
  }

 private:
  Accessor accessor(const JsonValue& holder, const std::string& name, const std::vector<std::string>& types) {
    Accessor result(*document_, holder[name], types);
    if (draco_ && &holder == &attributes_) draco_->supply(name, result);
    return result;
  }

  std::vector<uint32_t> read_indices() {
    if (draco_) return draco_->indices();
    if (primitive_["indices"])
      return Accessor(*document_, primitive_["indices"], {"SCALAR"}).read<uint32_t, uint32_t>();
    // Reading the positions shows that the file holds as many as it says.
    std::vector<uint32_t> indices(accessor(attributes_, "POSITION", {"VEC3"}).read<Float3>().size());
    std::iota(indices.begin(), indices.end(), 0U);
    return indices;
  }

  // Primitives often share one long accessor. Each keeps the vertices that it uses, in the order of their first use.
  void keep_used_vertices(std::vector<Triangle>& triangles) {
    constexpr uint32_t kUnused = ~0U;
    uint32_t last = 0;
    for (const Triangle& triangle : triangles) last = std::max({last, triangle[0], triangle[1], triangle[2]});
    if (last >= vertex_count_)
      primitive_["indices"].fail(fmt::format("refer to vertex {}, but there are only {}", last, vertex_count_));
    std::vector<uint32_t> renumbered(last + size_t{1}, kUnused);
    for (Triangle& triangle : triangles) {
      for (uint32_t& vertex : triangle) {
        if (renumbered[vertex] == kUnused) {
          renumbered[vertex] = static_cast<uint32_t>(used_.size());
          used_.push_back(vertex);
        }
        vertex = renumbered[vertex];
      }
    }
  }

  // Returns an attribute's value at each vertex that is kept, or nothing if there is no such attribute.
  template <class Element, class Number = float>
  std::vector<Element> attribute(const JsonValue& holder, const std::string& name,
                                 const std::vector<std::string>& types, const Element& blank = {}) {
    if (!holder[name]) return {};
    Accessor source = accessor(holder, name, types);
    if (source.count() < vertex_count_) holder[name].fail("has fewer elements than there are positions");
    // Exporters leave NaN where a direction is undefined. Zero selects the fallback.
    if (name == "NORMAL" || name == "TANGENT") source.forgive();
    return source.read<Element, Number>(used_, blank);
  }

  void read_attributes(Mesh& mesh) {
    mesh.positions = attribute<Float3>(attributes_, "POSITION", {"VEC3"});
    mesh.normals = attribute<Float3>(attributes_, "NORMAL", {"VEC3"});
    if (!mesh.normals.empty()) mesh.tangents = attribute<Float4>(attributes_, "TANGENT", {"VEC4"});
    for (Float4& tangent : mesh.tangents) tangent.w = tangent.w < 0 ? -1 : 1;
    mesh.colors = attribute<Float4>(attributes_, "COLOR_0", {"VEC3", "VEC4"}, {{}, 1});
    for (Float4& color : mesh.colors) color = {min(max(color.xyz, Rgb()), Rgb(1)), saturate(color.w)};
    for (int set = 0; set < kMaxUvSets && attributes_[fmt::format("TEXCOORD_{}", set)]; ++set) {
      mesh.uv_sets.push_back(attribute<Float2>(attributes_, fmt::format("TEXCOORD_{}", set), {"VEC2"}));
      // Stored fingerprints were made from a v that was rounded in this way.
      for (Float2& uv : mesh.uv_sets.back()) uv.y = 1 - (1 - uv.y);
    }
  }

  void read_influences(Deformation& shape) {
    int sets = 0;
    while (attributes_[fmt::format("JOINTS_{}", sets)] && attributes_[fmt::format("WEIGHTS_{}", sets)]) ++sets;
    if (sets == 0) attributes_["WEIGHTS_0"].fail("is missing, though there are joints");
    const size_t per_vertex = shape.influences_per_vertex = 4 * sets;
    shape.influences.resize(used_.size() * per_vertex);
    for (size_t set = 0; set < per_vertex / 4; ++set) {
      const auto joints =
          attribute<std::array<uint32_t, 4>, uint32_t>(attributes_, fmt::format("JOINTS_{}", set), {"VEC4"});
      const auto weights = attribute<std::array<float, 4>>(attributes_, fmt::format("WEIGHTS_{}", set), {"VEC4"});
      for (size_t i = 0; i < 4 * used_.size(); ++i)
        shape.influences[i / 4 * per_vertex + 4 * set + i % 4] = {joints[i / 4][i % 4],
                                                                  max(weights[i / 4][i % 4], 0.0f)};
    }
    for (size_t first = 0; first < shape.influences.size(); first += per_vertex) {
      const std::span influences(&shape.influences[first], per_vertex);
      double sum = 0;
      for (const Influence& influence : influences) sum += influence.weight;
      for (Influence& influence : influences)
        influence.weight = sum > 0 ? static_cast<float>(influence.weight / sum) : 0;
      if (sum == 0) influences.front() = {0, 1};
    }
  }

  void read_targets(Mesh& mesh) {
    const std::vector<JsonValue> targets = primitive_["targets"].items();
    Deformation& shape = mesh.deformation;
    shape.target_count = static_cast<int>(targets.size());
    const auto read_offsets = [&](const std::string& name, std::vector<Float3>& offsets) {
      for (size_t i = 0; i < targets.size(); ++i) {
        if (!targets[i][name]) continue;
        offsets.resize(targets.size() * used_.size());
        std::ranges::copy(attribute<Float3>(targets[i], name, {"VEC3"}), &offsets[i * used_.size()]);
      }
    };
    read_offsets("POSITION", shape.position_offsets);
    if (!mesh.normals.empty()) read_offsets("NORMAL", shape.normal_offsets);
    if (!mesh.tangents.empty()) read_offsets("TANGENT", shape.tangent_offsets);
    for (const JsonValue& target : targets) {
      if (target["TEXCOORD_0"] || target["COLOR_0"]) document_->warn_not_rendered("morphs of colours and UVs are");
    }
  }

  JsonValue primitive_, attributes_;
  GltfDocument* document_;
  std::optional<DracoMesh> draco_;
  size_t vertex_count_ = 0;
  std::vector<uint32_t> used_;  // This lists the file's number for each vertex that is kept.
};

}  // namespace

Mesh read_gltf_primitive(const JsonValue& primitive, GltfDocument& document, bool is_skinned) {
  const int mode = primitive["mode"].integer(0, kFan, kTriangles);
  if (mode < kTriangles) document.warn_not_rendered("points and lines are");
  if (mode < kTriangles || !primitive["attributes"]["POSITION"]) return {};
  Mesh mesh = PrimitiveReader(primitive, document).read(mode, is_skinned);
  if (!mesh.deformation.influences.empty() || mesh.deformation.target_count > 0)
    mesh.deformation.find_bounds(mesh.positions);
  return mesh;
}

}  // namespace lightproof::internal
