// A DracoMesh decodes a primitive that KHR_draco_mesh_compression has packed.
#pragma once

#include <list>

#include "io/gltf/gltf_accessor.h"

namespace draco {
class Mesh;
}

namespace lightproof::internal {

class DracoMesh {
 public:
  DracoMesh(GltfDocument& document, JsonValue extension);

  std::vector<uint32_t> indices() const;
  // Points the accessor at the attribute of this name, if that is among the packed ones.
  void supply(const std::string& name, Accessor& accessor);

 private:
  JsonValue extension_;
  std::shared_ptr<draco::Mesh> mesh_;
  std::list<std::string> attributes_;
};

}  // namespace lightproof::internal
