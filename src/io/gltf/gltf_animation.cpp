#include "io/gltf/gltf_animation.h"

#include <fmt/format.h>

#include <algorithm>
#include <regex>

#include "io/gltf/gltf_accessor.h"

namespace lightproof::internal {
namespace {

using enum Clip::Property;

class ClipReader {
 public:
  ClipReader(GltfDocument& document, const GltfTargets& targets) : document_(&document), targets_(&targets) {}

  Clip read(const JsonValue& animation, size_t number) {
    clip_ = {.name = animation["name"].text(fmt::format("clip {}", number))};
    for (const JsonValue& channel : animation["channels"].items()) {
      const JsonValue target = channel["target"];
      const JsonValue sampler = animation["samplers"][channel["sampler"]];
      if (const JsonValue pointer = target["extensions"]["KHR_animation_pointer"]["pointer"]) {
        add_pointer(pointer.text(), sampler);
      } else if (target["node"]) {
        add_node_channel(index_of(target["node"]), target["path"].text(), sampler);
      }
    }
    return std::move(clip_);
  }

 private:
  // Returns one track, or one for each morph target if the sampler's values are `interleaved` scalars.
  std::vector<Track> read_tracks(const JsonValue& sampler, const std::string& type, size_t interleaved = 1) const {
    const std::string kind = sampler["interpolation"].choice({"LINEAR", "STEP", "CUBICSPLINE"}, "LINEAR");
    const std::vector<float> times_s = Accessor(*document_, sampler["input"], {"SCALAR"}).read<float>();
    if (!std::ranges::is_sorted(times_s)) sampler["input"].fail("its times do not rise");
    const auto values = Accessor(*document_, sampler["output"], {type}).read<std::array<float, 4>>();
    if (values.size() != times_s.size() * interleaved * (kind == "CUBICSPLINE" ? 3 : 1))
      sampler["output"].fail("its values do not match the times in number");

    Track blank{.times_s = {times_s.begin(), times_s.end()}};
    if (kind != "LINEAR") blank.interpolation = kind == "STEP" ? Interpolation::kStep : Interpolation::kCubic;
    std::vector<Track> tracks(interleaved, blank);
    for (size_t i = 0; i < values.size(); ++i)
      tracks[i % interleaved].values.push_back({values[i][0], values[i][1], values[i][2], values[i][3]});
    return tracks;
  }

  void add_node_channel(int node, const std::string& path, const JsonValue& sampler) {
    static const std::map<std::string, Clip::Property> properties{
        {"translation", kTranslation}, {"rotation", kRotation}, {"scale", kScale}};
    if (!targets_->nodes.contains(node)) return;
    if (properties.contains(path)) {
      clip_.tracks[{properties.at(path), targets_->nodes.at(node)}] =
          read_tracks(sampler, path == "rotation" ? "VEC4" : "VEC3").front();
    } else if (path != "weights") {
      document_->warn_not_rendered(fmt::format("the animation of a node's \"{}\" is", path));
    } else if (targets_->weights.contains(node)) {
      const auto [first, count] = targets_->weights.at(node);
      int weight = first;
      for (Track& track : read_tracks(sampler, "SCALAR", count))
        clip_.tracks[{kMorphWeight, weight++}] = std::move(track);
    }
  }

  void add_pointer(const std::string& pointer, const JsonValue& sampler) {
    static const std::regex of_node(R"(/nodes/(\d{1,9})/(.{1,99}))");
    static const std::regex of_light(R"(/extensions/KHR_lights_punctual/lights/(\d{1,9})/(.{1,99}))");
    static const std::map<std::string, Clip::Property> of_lights{{"intensity", kIntensity},
                                                                 {"color", kColor},
                                                                 {"range", kRange},
                                                                 {"spot/innerConeAngle", kInnerAngle},
                                                                 {"spot/outerConeAngle", kOuterAngle}};
    std::smatch parts;
    if (std::regex_match(pointer, parts, of_node)) {
      add_node_channel(std::stoi(parts[1]), parts[2], sampler);
      return;
    }
    if (!std::regex_match(pointer, parts, of_light) || !of_lights.contains(parts[2])) {
      const size_t end_of_list = pointer.find('/', 1);
      document_->warn_not_rendered(fmt::format("the animation of \"{}\" is", pointer.substr(0, end_of_list)));
      return;
    }
    const Track track = read_tracks(sampler, parts[2] == "color" ? "VEC3" : "SCALAR").front();
    for (auto [light, end] = targets_->lights.equal_range(std::stoi(parts[1])); light != end; ++light)
      clip_.tracks[{of_lights.at(parts[2]), light->second}] = track;
  }

  GltfDocument* document_;
  const GltfTargets* targets_;
  Clip clip_;
};

}  // namespace

std::vector<Clip> read_gltf_clips(GltfDocument& document, const GltfTargets& targets) {
  ClipReader reader(document, targets);
  std::vector<Clip> clips;
  for (const JsonValue& animation : document.root()["animations"].items())
    clips.push_back(reader.read(animation, clips.size()));
  return clips;
}

}  // namespace lightproof::internal
