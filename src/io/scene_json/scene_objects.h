// This file reads the "materials" and "objects" of a scene file.
#pragma once

#include "io/json_value.h"
#include "io/model.h"

namespace lightproof::internal {

class ObjectReader {
 public:
  // An object's "shape" may name one of `own_shapes`, as well as a built-in one.
  ObjectReader(const JsonValue& materials, std::map<std::string, Mesh> own_shapes, Scene& scene,
               TextureLibrary& textures);

  void add(const JsonValue& entry);

 private:
  const Model& shape(const JsonValue& name);
  const Model& file(const JsonValue& path, bool needs_materials);
  const Model& proxy(const JsonValue& entry, const Model& model);
  SurfaceRules read_rules(const JsonValue& entry, SurfaceRules rules) const;
  std::vector<const Clip*> read_clips(const JsonValue& entry, const Model& model) const;

  Scene* scene_;
  TextureLibrary* textures_;
  std::vector<std::string> material_names_;  // These name the scene's first materials, in order.
  std::map<std::string, Mesh> own_shapes_;
  std::map<std::string, Model> shapes_;
  std::map<std::pair<Path, bool>, Model> files_;
  std::map<std::pair<const Model*, double>, Model> simplified_;
};

}  // namespace lightproof::internal
