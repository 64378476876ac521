#include "io/unreal/unreal_import.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/name_list.h"
#include "io/scene_json/scene_file.h"
#include "io/unreal/sky_domes.h"
#include "io/unreal/unreal_actors.h"
#include "scene/pose.h"

namespace lightproof::internal {
namespace {

constexpr double kSamePlaceM = 0.01;

Double3 vector_at(const SceneEntry& entry, const char* key) {
  return std::bit_cast<Double3>(entry.value(key, std::array<double, 3>{}));
}

// Converts a light of the glTF export. The entry has no source size and no animation.
SceneEntry exported_entry(const SceneLight& source, const Light& light, const Transform& world) {
  const bool is_sun = light.shape == LightShape::kDirectional;
  const double peak = max_component(light.intensity);
  SceneEntry entry{{"name", source.name},
                   {"type", is_sun ? "directional" : (light.has_cone() ? "spot" : "point")},
                   {"position", vector_entry(world.point({}))},
                   {"direction", vector_entry(-normalize(world.z))},
                   {"intensity", peak},
                   {"color", vector_entry(Double3(light.intensity) / max(peak, 1e-30))}};
  if (is_sun) entry.erase("position");
  if (light.inverse_range_squared > 0) entry["range"] = 1 / sqrt(static_cast<double>(light.inverse_range_squared));
  if (light.has_cone()) {
    const double cos_outer = 1.0 - light.versine_outer;
    entry["inner_angle"] = degrees(std::acos(min(cos_outer + 1.0 / light.inverse_cos_span, 1.0)));
    entry["outer_angle"] = degrees(std::acos(cos_outer));
  }
  return entry;
}

// Finds each copied light among the exported ones: by name and place, or else by place, or else by name.
class CounterpartFinder {
 public:
  explicit CounterpartFinder(const std::vector<SceneEntry>& exported)
      : exported_(&exported), is_taken_(exported.size()) {
    for (size_t i = 0; i < exported.size(); ++i) {
      by_name_.emplace(exported[i]["name"], i);
      by_place_.emplace(sort_key(exported[i]), i);
    }
  }

  std::vector<const SceneEntry*> find_counterparts(const std::vector<CopiedLight>& copied) {
    std::vector<const SceneEntry*> counterparts(copied.size());
    for (const auto& [needs_name, needs_place] : {std::pair{true, true}, {false, true}, {true, false}}) {
      for (size_t i = 0; i < copied.size(); ++i) {
        const SceneEntry& light = copied[i].entry;
        const auto take_from = [&](auto candidate, auto end) {
          for (; candidate != end && counterparts[i] == nullptr; ++candidate) {
            const SceneEntry& other = (*exported_)[candidate->second];
            if (is_taken_[candidate->second] || kind(other) != kind(light) ||
                (needs_name && other["name"] != light["name"]) || (needs_place && !is_near(copied[i], other)))
              continue;
            is_taken_[candidate->second] = true;
            counterparts[i] = &other;
          }
        };
        if (needs_place) {
          take_from(by_place_.lower_bound(sort_key(light) - kSamePlaceM),
                    by_place_.upper_bound(sort_key(light) + kSamePlaceM));
        } else {
          std::apply(take_from, by_name_.equal_range(light["name"]));
        }
      }
    }
    return counterparts;
  }

  bool is_taken(size_t exported) const { return is_taken_[exported]; }

  static bool is_near(const CopiedLight& light, const SceneEntry& other) {
    const auto agree = [&](const char* key) {
      return length(vector_at(light.entry, key) - vector_at(other, key)) <= kSamePlaceM;
    };
    return agree("position") && (kind(other) == "point" || !light.states_rotation || agree("direction"));
  }

 private:
  static std::string kind(const SceneEntry& light) { return light["type"] == "tube" ? "point" : light["type"]; }
  // The key is measured along a slanted axis, since lights often stand in axis-aligned rows.
  static double sort_key(const SceneEntry& light) {
    return dot(vector_at(light, "position"), Double3(0.6113, 0.3719, 0.6977));
  }

  const std::vector<SceneEntry>* exported_;
  std::multimap<std::string, size_t> by_name_;
  std::multimap<double, size_t> by_place_;
  std::vector<bool> is_taken_;
};

// The export has world transforms, and so settles what the text leaves in doubt.
void settle_placement(CopiedLight& light, const SceneEntry* counterpart, ImportRemarks& remarks) {
  SceneEntry& entry = light.entry;
  const auto remark = [&](const char* text) { remarks[text].push_back(entry["name"]); };
  const bool is_aimed = entry["type"] == "spot" || entry["type"] == "directional";
  if (counterpart == nullptr) {
    if (light.has_parent_actor) remark("is attached to another actor, and its place is taken as it stands in the text");
    if (is_aimed && !light.states_rotation)
      remark("states no rotation and is not in the export, so it is taken to have its class's default; check that");
    return;
  }
  if (light.has_parent_actor && counterpart->contains("position")) entry["position"] = (*counterpart)["position"];
  if (is_aimed && (light.has_parent_actor || !light.states_rotation)) {
    entry["direction"] = (*counterpart)["direction"];
    entry.erase("up");
  }
  if (!CounterpartFinder::is_near(light, *counterpart))
    remark(
        "is elsewhere in the export, and the text's place is used. If that is so for all, export again at a scale of "
        "0.01");
}

// Formats the scene with one light or object on each line.
std::string lay_out(const SceneEntry& scene) {
  const auto one_line = [](const SceneEntry& value) {
    return value.dump(-1, ' ', false, SceneEntry::error_handler_t::replace);
  };
  std::vector<std::string> members;
  for (const auto& [key, value] : scene.items()) {
    std::vector<std::string> items;
    if (key == "lights" || key == "objects") std::ranges::transform(value, std::back_inserter(items), one_line);
    members.push_back(
        fmt::format("\"{}\": {}", key,
                    items.empty() ? one_line(value) : fmt::format("[\n    {}\n  ]", fmt::join(items, ",\n    "))));
  }
  return fmt::format("{{\n  {}\n}}\n", fmt::join(members, ",\n  "));
}

std::vector<UnrealObject> read_actors(const std::vector<Path>& texts, ImportRemarks& remarks) {
  std::vector<UnrealObject> actors;
  std::set<std::string> seen;
  for (const Path& file : texts) {
    for (UnrealObject& actor : parse_unreal_actors(file, read_text(file))) {
      // Names are unique within a level but not between levels, so an actor is a repeat only if its contents match too.
      std::string contents = actor.name;
      for (const UnrealObject& component : actor.components) {
        for (const auto& [key, value] : component.properties) contents += fmt::format("\n{}={}", key, value.text);
      }
      if (actor.name.empty() || seen.insert(contents).second) {
        actors.push_back(std::move(actor));
      } else {
        remarks["was pasted twice, and counts once"].push_back(actor.text("ActorLabel", actor.name));
      }
    }
  }
  return actors;
}

}  // namespace

UnrealImport import_unreal(const std::vector<Path>& copied_texts, const std::vector<Path>& models,
                           const Path& scene_file) {
  UnrealImport result{.files = {copied_texts.begin(), copied_texts.end()}};
  ImportRemarks remarks;
  CopiedActors copied = convert_actors(read_actors(copied_texts, remarks), remarks);
  SceneEntry scene{{"version", kSceneFormatVersion}, {"editor", "unreal"}};
  if (!copied.cameras.empty())
    scene.update({{"size", {1920, std::lround(1920 / copied.camera_aspect)}}, {"cameras", copied.cameras}});

  std::vector<SceneEntry> exported;
  SceneEntry objects = SceneEntry::array();
  for (const Path& file : models) {
    const Scene model = load_scene(file);
    result.files.insert(model.files.begin(), model.files.end());
    for (const std::string& warning : model.warnings) {
      const bool is_made_good = warning.starts_with("the scene has no light") ||
                                (!copied.cameras.empty() && warning.starts_with("the scene has no camera"));
      if (!is_made_good) result.remarks.push_back(warning);
    }
    const std::vector<Transform> world = world_from_nodes(model, 0);
    const Pose pose = pose_at(model, 0);
    for (size_t i = 0; i < model.lights.size(); ++i) {
      const SceneLight& light = model.lights[i];
      exported.push_back(exported_entry(light, pose.lights[i], world[light.node]));
      for (int node = light.node; node != kNone; node = model.nodes[node].parent) {
        if (model.nodes[node].varies())
          remarks["is animated in the export, and stands still here"].push_back(light.name);
      }
    }
    const Path relative = std::filesystem::proximate(file, std::filesystem::absolute(scene_file).parent_path());
    objects.push_back({{"file", relative.string()}, {"lights", false}});
    for (const std::string& name : find_sky_domes(model)) {
      objects.back()["nodes"][name] = {{"hidden", true}};
      remarks["is taken to be a sky dome, and is hidden, since it would put out the sun"].push_back(name);
    }
  }

  CounterpartFinder finder(exported);
  const std::vector<const SceneEntry*> counterparts = finder.find_counterparts(copied.lights);
  SceneEntry& lights = scene["lights"] = SceneEntry::array();
  for (size_t i = 0; i < counterparts.size(); ++i) {
    settle_placement(copied.lights[i], counterparts[i], remarks);
    lights.push_back(copied.lights[i].entry);
    ++result.copied_lights;
    result.replaced_lights += counterparts[i] != nullptr ? 1 : 0;
  }
  for (size_t i = 0; i < exported.size(); ++i) {
    if (finder.is_taken(i)) continue;
    lights.push_back(exported[i]);
    ++result.exported_lights;
    remarks["was not copied, and comes from the export, without its source's size or its channels"].push_back(
        exported[i]["name"]);
  }
  // Parsing the result checks that the written scene will load.
  parse_scene(scene_file, lay_out(scene));
  scene["objects"] = objects;
  result.scene_text = lay_out(scene);
  for (const auto& [remark, names] : remarks) result.remarks.push_back(first_names(names) + ": " + remark);
  return result;
}

}  // namespace lightproof::internal
