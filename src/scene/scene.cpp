#include "scene/scene.h"

#include <algorithm>

namespace lightproof::internal {

namespace {

template <class Visit>
void for_each_varying_track(const Scene& scene, Visit visit) {
  const auto consider = [&](std::initializer_list<const Track*> tracks) {
    for (const Track* track : tracks) {
      if (track->varies()) visit(*track);
    }
  };
  for (const Node& node : scene.nodes) consider({&node.translation, &node.euler_degrees, &node.rotation, &node.scale});
  for (const SceneLight& light : scene.lights)
    consider({&light.dimmer, &light.on, &light.tint, &light.range_m, &light.inner_angle, &light.outer_angle});
  for (const Track& weight : scene.morph_weights) consider({&weight});
}

std::vector<float> make_decoding_table(int largest, bool srgb) {
  std::vector<float> table;
  for (int code = 0; code <= largest; ++code) {
    const float value =
        largest == UINT8_MAX ? static_cast<float>(code) / UINT8_MAX : static_cast<float>(code) * kPerWord;
    table.push_back(srgb ? srgb_to_linear(value) : value);
  }
  return table;
}

}  // namespace

const std::vector<float>& Texture::decoding_table() const {
  if (words.empty()) {
    static const std::array tables{make_decoding_table(UINT8_MAX, false), make_decoding_table(UINT8_MAX, true)};
    return tables[srgb ? 1 : 0];
  }
  static const std::array tables{make_decoding_table(UINT16_MAX, false), make_decoding_table(UINT16_MAX, true)};
  return tables[srgb ? 1 : 0];
}

bool Scene::has_emissive_meshes() const {
  return std::ranges::any_of(instances, [&](const Instance& instance) { return emits(instance); });
}

size_t Scene::triangle_count() const {
  size_t count = 0;
  for (const Instance& instance : instances)
    count += instance.role == Role::kProxy ? 0 : meshes[instance.mesh].triangles.size();
  return count;
}

double Scene::duration_s() const {
  double last_s = 0;
  for_each_varying_track(*this, [&](const Track& track) { last_s = max(last_s, track.times_s.back()); });
  return last_s;
}

bool Scene::changes_between(double start_s, double end_s) const {
  bool changes = std::ranges::any_of(lights, [](const SceneLight& light) {
    return dot(light.function_scroll_per_s, light.function_scroll_per_s) > 0;
  });
  for_each_varying_track(*this, [&](const Track& track) {
    changes = changes || (track.times_s.front() < end_s && track.times_s.back() > start_s);
  });
  return changes;
}

}  // namespace lightproof::internal
