#include "io/fbx/fbx_document.h"

#include <fmt/format.h>

#include <boost/beast/core/detail/base64.hpp>

#include "io/assimp/assimp_common.h"

namespace lightproof::internal {
namespace {

// A property's record has its name, two type names and flags before its value.
constexpr size_t kFbxFirstComponent = 4;

// Text writes "Model::lamp", and binary writes the name first, with a zero after it.
std::string fbx_object_name(std::string_view full) {
  if (const size_t end = full.find('\0'); end != std::string_view::npos) return std::string(full.substr(0, end));
  const size_t colons = full.find("::");
  return std::string(colons == std::string_view::npos ? full : full.substr(colons + 2));
}

}  // namespace

std::vector<const FbxObject*> FbxObject::sources_of(std::string_view source_kind, std::string_view property) const {
  std::vector<const FbxObject*> found;
  for (const Link& link : sources) {
    if (link.object->kind == source_kind && link.property == property) found.push_back(link.object);
  }
  return found;
}

const FbxObject* FbxObject::first_destination(std::string_view destination_kind) const {
  for (const Link& link : destinations) {
    if (link.object->kind == destination_kind) return link.object;
  }
  return nullptr;
}

void FbxObject::fail(const std::string& cause) const {
  throw FbxError(fmt::format("{} \"{}\": {}", kind, name, cause));
}

const FbxRecord* FbxObject::find(std::string_view property, bool uses_template) const {
  for (const FbxRecord* owner : {record, uses_template ? defaults : nullptr}) {
    if (owner == nullptr) continue;
    for (const FbxRecord& entry : (*owner)["Properties70"].children) {
      if (entry.text() == property && entry.values.size() > kFbxFirstComponent) return &entry;
    }
  }
  return nullptr;
}

// One number stands for all three of a vector or a colour.
const FbxValue& FbxObject::component(const FbxRecord& property, size_t index) const {
  const FbxValue& value = property.values[std::min(kFbxFirstComponent + index, property.values.size() - 1)];
  if (!(abs(value.number()) <= kLargestModelNumber))
    fail(fmt::format("its {} is not a number of at most 10^15", property.text()));
  return value;
}

std::string_view FbxObject::text(std::string_view property) const {
  const FbxRecord* found = find(property);
  return found == nullptr ? "" : found->text(kFbxFirstComponent);
}

double FbxObject::number(std::string_view property, double fallback) const {
  const FbxRecord* found = find(property);
  return found == nullptr ? fallback : component(*found, 0).number();
}

Double3 FbxObject::vector(std::string_view property, const Double3& fallback) const {
  const FbxRecord* found = find(property);
  if (found == nullptr) return fallback;
  return {component(*found, 0).number(), component(*found, 1).number(), component(*found, 2).number()};
}

float FbxObject::real(std::string_view property, float fallback) const { return color(property, Rgb(fallback)).x; }

Rgb FbxObject::color(std::string_view property, const Rgb& fallback) const {
  const FbxRecord* found = find(property);
  if (found == nullptr) return fallback;
  const auto channel = [&](size_t index) {
    const FbxValue& value = component(*found, index);
    const auto nearest = static_cast<float>(value.number());
    return value.type == FbxValue::kWord ? parse_model_float(value.bytes).value_or(nearest) : nearest;
  };
  return {channel(0), channel(1), channel(2)};
}

FbxDocument::FbxDocument(const Path& file, const ImportTarget& target)
    : file_(file), target_(target), bytes_(read_text(file)), records_(parse_fbx_records(bytes_)) {
  const FbxRecord& header = records_["FBXHeaderExtension"];
  const std::vector<double> version = header["FBXVersion"].numbers();
  if (version.empty()) throw FbxError("it has no FBX header");
  if (version[0] < 7100)
    throw FbxError(fmt::format("its version, {}, is too old; export it as FBX 2011 or later", version[0]));
  is_from_blender_ = header["Creator"].text().starts_with("Blender");
  settings_.record = &records_["GlobalSettings"];
  settings_.kind = "GlobalSettings";
  if (unit_m() < 1e-12) throw FbxError("its UnitScaleFactor is not positive");
  std::set<double> axes;
  for (const auto& [name, fallback] : {std::pair{"CoordAxis", 0}, {"UpAxis", 1}, {"FrontAxis", 2}}) {
    if (abs(settings_.number(fmt::format("{}Sign", name), 1)) == 1) axes.insert(settings_.number(name, fallback));
  }
  if (axes != std::set<double>{0, 1, 2})
    throw FbxError("its UpAxis, FrontAxis and CoordAxis are not three different axes");
  read_objects();
  read_connections();
}

void FbxDocument::warn(const std::string& message) const { warn_of_model(file_, target_, message); }

bool FbxDocument::has_principled_materials() const {
  return is_from_blender_ && records_["FBXHeaderExtension"]["Creator"].text().find(") - 2.7") == std::string_view::npos;
}

const FbxRecord* FbxDocument::template_of(const FbxObject& object) const {
  const FbxRecord* found = nullptr;
  for (const FbxRecord& type : records_["Definitions"].children) {
    if (type.name != "ObjectType" || type.text() != object.kind) continue;
    for (const FbxRecord& candidate : type.children) {
      if (candidate.name != "PropertyTemplate") continue;
      // Lights and cameras are of one kind, and must not take each other's defaults.
      if (object.kind == "NodeAttribute" && !candidate.text().ends_with(object.subclass)) continue;
      if (found == nullptr || candidate.text().ends_with("Phong")) found = &candidate;
    }
  }
  return found;
}

void FbxDocument::read_objects() {
  objects_[0].kind = "Root";
  for (const FbxRecord& record : records_["Objects"].children) {
    if (record.values.empty() || record.values[0].id() == 0) throw FbxError(fmt::format("a {} has no ID", record.name));
    FbxObject& object = objects_[record.values[0].id()];
    object.record = &record;
    object.kind = record.name;
    object.name = fbx_object_name(record.text(1));
    object.subclass = record.text(2);
    object.defaults = template_of(object);
    // Assimp would crash on this.
    for (const FbxRecord& part : record.children) {
      if (object.kind == "Geometry" && part.name.starts_with("Layer") && part.values.empty())
        object.fail("one of its layers has no index");
    }
    if (object.kind == "Video" && !record["Content"].text().empty())
      images_.emplace(record["RelativeFilename"].text(), &record["Content"]);
  }
}

void FbxDocument::read_connections() {
  for (const FbxRecord& connection : records_["Connections"].children) {
    if ((connection.text() != "OO" && connection.text() != "OP") || connection.values.size() < 3) continue;
    const auto source = objects_.find(connection.values[1].id());
    const auto destination = objects_.find(connection.values[2].id());
    if (destination == objects_.end()) continue;
    if (source == objects_.end()) {
      if (destination->second.kind == "Model")
        warn(fmt::format("\"{}\" is connected to a material or other object that is not defined",
                         destination->second.name));
      continue;
    }
    const std::string_view property = connection.text() == "OP" ? connection.text(3) : "";
    destination->second.sources.push_back({&source->second, property});
    source->second.destinations.push_back({&destination->second, property});
  }
}

std::string FbxDocument::embedded_image(const FbxObject& video) const {
  // Of several Videos with one image, only the first holds it.
  const FbxRecord* content = &(*video.record)["Content"];
  const auto shared = images_.find((*video.record)["RelativeFilename"].text());
  if (content->text().empty() && shared != images_.end()) content = shared->second;
  if (is_binary_fbx(bytes_)) return std::string(content->text());
  std::string image;
  for (const FbxValue& piece : content->values) {
    const size_t start = image.size();
    image.resize(start + piece.bytes.size());
    image.resize(start +
                 boost::beast::detail::base64::decode(&image[start], piece.bytes.data(), piece.bytes.size()).first);
  }
  return image;
}

std::string FbxDocument::without_takes() const {
  std::string bytes = bytes_;
  for (const FbxRecord& record : records_["Objects"].children) {
    // Assimp passes over a kind of object that it does not know, and a name of the same length keeps all offsets.
    if (record.name.starts_with("Animation")) bytes[static_cast<size_t>(record.name.data() - bytes_.data())] = 'X';
  }
  return bytes;
}

}  // namespace lightproof::internal
