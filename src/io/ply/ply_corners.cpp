#include "io/ply/ply_corners.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

namespace lightproof::internal {
namespace {

class PlyColors {
 public:
  explicit PlyColors(const PlyElement& element)
      : channels_{element.find({"red", "r", "diffuse_red"}), element.find({"green", "g", "diffuse_green"}),
                  element.find({"blue", "b", "diffuse_blue"}), element.find({"alpha"})} {
    for (size_t i = 0; i < channels_.size(); ++i) {
      if (channels_[i] == nullptr) continue;
      const PlyType& type = channels_[i]->type;
      // Writers put bytes in wider types too.
      white_[i] = type.is_float ? 1 : (type.bytes == 2 && !type.is_signed ? 65535 : 255);
    }
  }

  explicit operator bool() const {
    return channels_[0] != nullptr && channels_[1] != nullptr && channels_[2] != nullptr;
  }

  bool suit_assimp() const {
    const PlyProperty& red = *channels_[0];
    return red.name != "diffuse_red" && (red.type.is_float || (!red.type.is_signed && red.type.bytes <= 2));
  }

  double at(size_t row, size_t channel) const {
    return channels_[channel] == nullptr ? 1 : channels_[channel]->values[row] / white_[channel];
  }

 private:
  std::array<const PlyProperty*, 4> channels_;
  std::array<double, 4> white_{};
};

class PlyCornerWriter {
 public:
  explicit PlyCornerWriter(const PlyFile& file)
      : file_(file),
        vertices_(file.element("vertex")),
        faces_(file.element("face")),
        indices_(*faces_.indices()),
        vertex_colors_(vertices_),
        face_colors_(faces_),
        material_colors_(file.element("material")),
        materials_(material_colors_ ? faces_.find({"material_index"}) : nullptr),
        face_uvs_(faces_.find({"texcoord"}, true)) {
    for (const char* name : {"x", "y", "z", "nx", "ny", "nz"}) copy(name, vertices_.find({name}));
    if (face_uvs_ == nullptr) {
      copy("s", vertices_.find({"s", "u", "texture_u", "tx"}));
      copy("t", vertices_.find({"t", "v", "texture_v", "ty"}));
    }
  }

  std::string run() {
    write_header();
    for (size_t face = 0; face < faces_.count; ++face) {
      for (size_t corner = 0; corner < corner_count(face); ++corner) write_corner(face, corner);
    }
    for (size_t face = 0; face < faces_.count; ++face) {
      write(static_cast<uint32_t>(corner_count(face)));
      for (size_t corner = 0; corner < corner_count(face); ++corner)
        write(static_cast<uint32_t>(indices_.starts[face] + corner));
    }
    return std::move(out_);
  }

 private:
  void copy(const char* name, const PlyProperty* property) {
    if (property != nullptr) copied_.emplace_back(name, property);
  }

  size_t corner_count(size_t face) const { return indices_.starts[face + 1] - indices_.starts[face]; }
  bool has_colors() const { return vertex_colors_ || face_colors_ || materials_ != nullptr; }

  size_t row_of(const PlyElement& element, double index, size_t face) const {
    if (std::isnan(index) || index < 0 || index >= static_cast<double>(element.count))
      file_.fail(fmt::format("face {} uses {} {}, but there are only {}", face, element.name, index, element.count));
    return static_cast<size_t>(index);
  }

  void write(uint32_t bits) {
    for (unsigned shift = 0; shift < 32; shift += 8) out_.push_back(static_cast<char>(bits >> shift));
  }
  void write_float(double value) { write(std::bit_cast<uint32_t>(static_cast<float>(value))); }

  void write_header() {
    // Each row starts with a byte that is not a line break, since Assimp would take that for part of the header.
    out_ = fmt::format("ply\nformat binary_little_endian 1.0\nelement vertex {}\nproperty uchar padding\n",
                       indices_.values.size());
    for (const auto& [name, property] : copied_) out_ += fmt::format("property float {}\n", name);
    if (face_uvs_ != nullptr) out_ += "property float s\nproperty float t\n";
    if (has_colors()) out_ += "property float red\nproperty float green\nproperty float blue\nproperty float alpha\n";
    out_ += fmt::format("element face {}\nproperty list uint uint vertex_indices\nend_header\n", faces_.count);
  }

  double color(size_t face, size_t vertex, size_t channel) const {
    if (vertex_colors_) return vertex_colors_.at(vertex, channel);
    if (face_colors_) return face_colors_.at(face, channel);
    return material_colors_.at(row_of(file_.element("material"), materials_->values[face], face), channel);
  }

  void write_corner(size_t face, size_t corner) {
    const size_t vertex = row_of(vertices_, indices_.values[indices_.starts[face] + corner], face);
    out_.push_back('x');
    for (const auto& [name, property] : copied_) write_float(property->values[vertex]);
    for (size_t axis = 0; face_uvs_ != nullptr && axis < 2; ++axis) {
      const size_t index = face_uvs_->starts[face] + 2 * corner + axis;
      write_float(index < face_uvs_->starts[face + 1] ? face_uvs_->values[index] : 0);
    }
    for (size_t channel = 0; has_colors() && channel < 4; ++channel) write_float(color(face, vertex, channel));
  }

  const PlyFile& file_;
  const PlyElement& vertices_;
  const PlyElement& faces_;
  const PlyProperty& indices_;
  PlyColors vertex_colors_, face_colors_, material_colors_;
  const PlyProperty* materials_;
  const PlyProperty* face_uvs_;
  std::vector<std::pair<const char*, const PlyProperty*>> copied_;
  std::string out_;
};

}  // namespace

bool needs_own_corners(const PlyFile& file) {
  const PlyElement& faces = file.element("face");
  if (faces.count == 0) return false;
  if (faces.find({"texcoord"}, true) != nullptr || std::less()(&faces, &file.element("vertex"))) return true;
  if (const PlyColors colors(file.element("vertex")); colors) return !colors.suit_assimp();
  return PlyColors(faces) || (PlyColors(file.element("material")) && faces.find({"material_index"}) != nullptr);
}

std::string with_own_corners(const PlyFile& file) { return PlyCornerWriter(file).run(); }

}  // namespace lightproof::internal
