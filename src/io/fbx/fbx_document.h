// An FbxDocument holds an FBX file's objects, their properties and the connections between them.
#pragma once

#include <optional>
#include <unordered_map>

#include "io/fbx/fbx_records.h"
#include "io/model.h"

namespace lightproof::internal {

// A property that an object lacks comes from the file's template, and failing that from the caller's fallback.
struct FbxObject {
  struct Link {
    const FbxObject* object;
    std::string_view property;  // The source drives this property of the destination, or else belongs to it.
  };

  const FbxRecord* record = nullptr;
  const FbxRecord* defaults = nullptr;
  std::string_view kind;      // Examples are "Model" and "Material".
  std::string_view subclass;  // Examples are "Mesh" and "Light".
  std::string name;
  std::vector<Link> sources, destinations;

  // Returns the sources of a kind that drive `property`, in the file's order.
  std::vector<const FbxObject*> sources_of(std::string_view source_kind, std::string_view property = "") const;
  const FbxObject* first_destination(std::string_view destination_kind) const;

  bool has(std::string_view property) const { return find(property) != nullptr; }
  bool has_own(std::string_view property) const { return find(property, false) != nullptr; }
  std::string_view text(std::string_view property) const;
  double number(std::string_view property, double fallback) const;
  bool flag(std::string_view property, bool fallback) const { return number(property, fallback ? 1 : 0) != 0; }
  Double3 vector(std::string_view property, const Double3& fallback) const;
  float real(std::string_view property, float fallback) const;
  Rgb color(std::string_view property, const Rgb& fallback) const;

  [[noreturn]] void fail(const std::string& cause) const;

 private:
  const FbxRecord* find(std::string_view property, bool uses_template = true) const;
  const FbxValue& component(const FbxRecord& property, size_t index) const;
};

class FbxDocument {
 public:
  FbxDocument(const Path& file, const ImportTarget& target);
  FbxDocument(const FbxDocument&) = delete;
  FbxDocument& operator=(const FbxDocument&) = delete;

  const Path& file() const { return file_; }
  const ImportTarget& target() const { return target_; }
  void warn(const std::string& message) const;

  const FbxRecord& records() const { return records_; }
  const FbxObject& root() const { return objects_.at(0); }
  const FbxObject& settings() const { return settings_; }
  size_t object_count() const { return objects_.size(); }
  double unit_m() const { return settings_.number("UnitScaleFactor", 1) / 100; }
  // Blender gives some properties meanings of its own.
  bool is_from_blender() const { return is_from_blender_; }
  // Blender has written its materials from the Principled BSDF since 2.80.
  bool has_principled_materials() const;

  // Returns the bytes of an image that the file holds for a Video, or nothing.
  std::string embedded_image(const FbxObject& video) const;
  // Returns the file with its takes hidden. Assimp would resample them all, and refuse the file over their faults.
  std::string without_takes() const;

 private:
  const FbxRecord* template_of(const FbxObject& object) const;
  void read_objects();
  void read_connections();

  Path file_;
  ImportTarget target_;
  std::string bytes_;
  FbxRecord records_;
  FbxObject settings_;
  std::unordered_map<int64_t, FbxObject> objects_;
  std::unordered_map<std::string_view, const FbxRecord*> images_;  // The key is the image's file name.
  bool is_from_blender_ = false;
};

}  // namespace lightproof::internal
