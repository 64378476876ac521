#include "io/fbx/fbx_transform.h"

#include <algorithm>

#include "io/assimp/assimp_common.h"
#include "io/fbx/fbx_animation.h"

namespace lightproof::internal {
namespace {

// Assimp puts this in the names of the nodes that it adds.
constexpr std::string_view kAssimpNodeTag = "_$AssimpFbx$_";

size_t count_assimp_tags(std::string_view name) {
  const size_t found = name.find(kAssimpNodeTag);
  return found == std::string_view::npos ? 0 : 1 + count_assimp_tags(name.substr(found + 1, AI_MAXLEN));
}

Transform fbx_euler(const Double3& angles_degrees) {
  return Node{.euler_degrees = Track::constant(angles_degrees)}.at(0);
}

Track scaled_fbx_track(Track track, const Double3& factors) {
  for (KeyValue& value : track.values) value = {value[0] * factors.x, value[1] * factors.y, value[2] * factors.z, 0};
  return track;
}

struct FbxMotion {
  Track translation, rotation_degrees, scale;

  FbxMotion(const FbxDocument& document, const FbxObject& source) {
    const auto read = [&](const char* property, double fallback) {
      const Double3 rest = source.vector(property, Double3(fallback));
      return read_fbx_track(document, source, property, {rest.x, rest.y, rest.z});
    };
    translation = read("Lcl Translation", 0);
    rotation_degrees = read("Lcl Rotation", 0);
    scale = read("Lcl Scaling", 1);
  }

  bool varies() const { return translation.varies() || rotation_degrees.varies() || scale.varies(); }
};

// The transform is T Roffset Rpivot Rpre R Rpost^-1 Rpivot^-1 Soffset Spivot S Spivot^-1.
FbxPlace place_by_fbx_properties(const FbxObject& source, const FbxMotion& motion, double unit_m, int parent,
                                 Model& model) {
  const auto shift = [&](const char* property, double sign = 1) {
    return Transform::translation(source.vector(property, {}) * (sign * unit_m));
  };
  const auto turn = [&](const char* property) { return fbx_euler(source.vector(property, {})); };
  int node = append(model.nodes, {.parent = parent,
                                  .translation = scaled_fbx_track(motion.translation, Double3(unit_m)),
                                  .fixed = shift("RotationOffset") * shift("RotationPivot") * turn("PreRotation")});
  // Each string lists the axes of one RotationOrder, from the last turn to the first.
  constexpr std::array<std::string_view, 6> kOrders{"zyx", "yzx", "xzy", "zxy", "yxz", "xyz"};
  const double order = source.number("RotationOrder", 0);
  if (order < 1 || order > 5) {
    node = append(model.nodes, {.parent = node, .euler_degrees = motion.rotation_degrees});
  } else {
    for (const char axis : kOrders[static_cast<size_t>(order)]) {
      const Double3 mask(axis == 'x' ? 1 : 0, axis == 'y' ? 1 : 0, axis == 'z' ? 1 : 0);
      node = append(model.nodes, {.parent = node, .euler_degrees = scaled_fbx_track(motion.rotation_degrees, mask)});
    }
  }
  model.nodes[node].fixed =
      turn("PostRotation").inverse() * shift("RotationPivot", -1) * shift("ScalingOffset") * shift("ScalingPivot");
  node = append_named_node(model, {.parent = node, .scale = motion.scale, .fixed = shift("ScalingPivot", -1)},
                           source.name);
  const Transform geometric = shift("GeometricTranslation") * turn("GeometricRotation") *
                              Transform::scaling(source.vector("GeometricScaling", Double3(1)));
  return {append(model.nodes, {.parent = node, .fixed = geometric}), node};
}

FbxPlace place_by_assimp_nodes(const FbxObject& source, const FbxChain& chain, int parent, Model& model) {
  FbxPlace place{.of_children = parent};
  for (const aiNode* link = chain.first;; link = link->mChildren[0]) {
    place.of_children =
        append_named_node(model, still_fbx_node(*link, place.of_children), link == chain.named ? source.name : "");
    if (link == chain.named) place.of_contents = place.of_children;
    if (link == chain.last) return place;
  }
}

bool model_nodes_agree(const Model& model, int exact, int rounded) {
  constexpr double kTolerance = 1e-5;
  const Transform a = world_from_model_node(model, exact, 0);
  const Transform b = world_from_model_node(model, rounded, 0);
  const auto is_near = [](const Double3& x, const Double3& y, double floor) {
    return length(x - y) <= kTolerance * (length(x) + floor);
  };
  return is_near(a.x, b.x, 0) && is_near(a.y, b.y, 0) && is_near(a.z, b.z, 0) && is_near(a.origin, b.origin, 1);
}

// Returns the times of the keys that move these nodes, with enough between them to follow a curve.
std::vector<double> times_that_move(const Model& model, std::initializer_list<int> nodes) {
  std::set<double> keys_s;
  for (int node : nodes) {
    for (; node != kNone; node = model.nodes[node].parent) {
      const Node& moved = model.nodes[node];
      for (const Track* track : {&moved.translation, &moved.euler_degrees, &moved.scale}) {
        if (track->varies()) keys_s.insert(track->times_s.begin(), track->times_s.end());
      }
    }
  }
  if (keys_s.empty()) return {0};
  const double span_s = *keys_s.rbegin() - *keys_s.begin();
  const double first_s = *keys_s.begin();
  const int steps = static_cast<int>(clamp(120 * span_s, 1.0, 1e5));
  for (int i = 1; i < steps; ++i) keys_s.insert(first_s + span_s * i / steps);
  return {keys_s.begin(), keys_s.end()};
}

}  // namespace

FbxChain::FbxChain(const FbxObject& model, const aiNode& top) : first(&top), named(&top), last(&top) {
  const size_t own_tags = count_assimp_tags(model.name);
  while (named->mNumChildren == 1 && count_assimp_tags(named->mName.C_Str()) > own_tags) named = named->mChildren[0];
  const std::string inverse = std::string(named->mName.C_Str()).append(kAssimpNodeTag).append("Geometric");
  for (last = named; last->mNumChildren == 1; last = last->mChildren[0]) {
    const std::string_view name = last->mChildren[0]->mName.C_Str();
    if (!name.starts_with(inverse) || !name.ends_with("Inverse")) break;
  }
}

Node still_fbx_node(const aiNode& node, int parent) {
  const aiMatrix4x4& m = node.mTransformation;
  return {.parent = parent, .fixed = {{m.a1, m.b1, m.c1}, {m.a2, m.b2, m.c2}, {m.a3, m.b3, m.c3}, {m.a4, m.b4, m.c4}}};
}

FbxPlace place_fbx_model(const FbxDocument& document, const FbxObject& source, const FbxChain& chain, int parent,
                         Model& model) {
  const FbxMotion motion(document, source);
  // Assimp's nodes are fewer, and their rounding is in the hash of stored renders. So they serve wherever they are
  // right.
  if (!motion.varies()) {
    Model trial;
    const FbxPlace exact = place_by_fbx_properties(source, motion, document.unit_m(), kNone, trial);
    const FbxPlace rounded = place_by_assimp_nodes(source, chain, kNone, trial);
    if (model_nodes_agree(trial, exact.of_contents, rounded.of_contents) &&
        model_nodes_agree(trial, exact.of_children, rounded.of_children))
      return place_by_assimp_nodes(source, chain, parent, model);
  }
  return place_by_fbx_properties(source, motion, document.unit_m(), parent, model);
}

Transform world_from_model_node(const Model& model, int node, double time_s) {
  Transform world;
  for (; node != kNone; node = model.nodes[node].parent) world = model.nodes[node].at(time_s) * world;
  return world;
}

int aim_model_node(Model& model, int node, int target, int above, const std::string& name) {
  Node aimed;
  bool turns = false;
  for (const double time_s : times_that_move(model, {node, target, above})) {
    const Transform own = world_from_model_node(model, node, time_s);
    Double3 direction = normalize(world_from_model_node(model, target, time_s).origin - own.origin);
    if (length(direction) < 0.5) direction = normalize(-own.z);
    Double3 up =
        above == kNone ? Double3(0, 1, 0) : normalize(world_from_model_node(model, above, time_s).origin - own.origin);
    for (const Double3& other : {normalize(own.y), Double3(0, 0, -1), Double3(1, 0, 0)}) {
      if (length(cross(direction, up)) < 1e-6) up = other;
    }
    turns = turns || length(direction + normalize(own.z)) > 1e-4;
    aimed.translation.times_s.push_back(time_s);
    aimed.translation.values.push_back({own.origin.x, own.origin.y, own.origin.z, 0});
    aimed.rotation.values.push_back(aim(direction, up));
  }
  aimed.rotation.times_s = aimed.translation.times_s;
  // An exporter that bakes the aim also bakes the roll, which is then worth keeping.
  return turns ? append_named_node(model, std::move(aimed), name) : node;
}

}  // namespace lightproof::internal
