#include "io/gltf/gltf_draco.h"

#include <draco/compression/decode.h>

#include <cstring>

namespace lightproof::internal {

DracoMesh::DracoMesh(GltfDocument& document, JsonValue extension) : extension_(std::move(extension)) {
  const std::string_view packed = document.buffer_view(extension_["bufferView"]);
  draco::DecoderBuffer buffer;
  buffer.Init(packed.data(), packed.size());
  auto decoded = draco::Decoder().DecodeMeshFromBuffer(&buffer);
  if (!decoded.ok()) extension_.fail("its compressed data is damaged: " + decoded.status().error_msg_string());
  mesh_ = std::move(decoded).value();
  if (mesh_->num_points() == 0) extension_.fail("its compressed data has no vertices");
}

std::vector<uint32_t> DracoMesh::indices() const {
  std::vector<uint32_t> indices;
  indices.reserve(size_t{3} * mesh_->num_faces());
  for (draco::FaceIndex face(0); face < mesh_->num_faces(); ++face) {
    for (const draco::PointIndex corner : mesh_->face(face)) indices.push_back(corner.value());
  }
  return indices;
}

void DracoMesh::supply(const std::string& name, Accessor& accessor) {
  const JsonValue id = extension_["attributes"][name];
  if (!id) return;
  const draco::PointAttribute* attribute = mesh_->GetAttributeByUniqueId(index_of(id));
  if (attribute == nullptr) id.fail("is not in the compressed data");
  std::string& bytes = attributes_.emplace_back();
  with_component_type(accessor.component_type(), [&]<class Stored>(Stored) {
    const size_t element_bytes = accessor.width() * sizeof(Stored);
    bytes.resize(mesh_->num_points() * element_bytes);
    for (draco::PointIndex point(0); point < mesh_->num_points(); ++point) {
      std::array<Stored, 4> element{};
      if (!attribute->ConvertValue(attribute->mapped_index(point), static_cast<int8_t>(accessor.width()),
                                   element.data()))
        id.fail("does not fit its accessor's type");
      std::memcpy(&bytes[point.value() * element_bytes], element.data(), element_bytes);
    }
  });
  accessor.use_decoded(bytes);
}

}  // namespace lightproof::internal
