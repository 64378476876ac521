#include "io/fbx/fbx_animation.h"

#include <fmt/format.h>

#include <algorithm>

#include "io/fbx/fbx_curve.h"

namespace lightproof::internal {
namespace {

const FbxObject* fbx_take_of(const FbxObject& curve_node) {
  const FbxObject* layer = curve_node.first_destination("AnimationLayer");
  return layer == nullptr ? nullptr : layer->first_destination("AnimationStack");
}

struct FbxTakeChoice {
  const FbxObject* take = nullptr;
  bool is_a_guess = false;
};

// Blender writes each object's animation as a take of its own, so the choice is made for each object.
FbxTakeChoice choose_fbx_take(const FbxDocument& document, const FbxObject& object) {
  const FbxObject* model = object.kind == "Model" ? &object : object.first_destination("Model");
  const auto rank = [&](const FbxObject* take) {
    if (take->name == document.settings().text("ActiveAnimStackName")) return 0;
    if (take->name == document.records()["Takes"]["Current"].text()) return 1;
    // Blender also writes every action for every object, and names an action after the object that it was made for.
    return model != nullptr && take->name.starts_with(fmt::format("{0}|{0}Action", model->name)) ? 2 : 3;
  };
  std::vector<const FbxObject*> takes;
  for (const FbxObject::Link& link : object.sources) {
    const FbxObject* take = link.object->kind == "AnimationCurveNode" ? fbx_take_of(*link.object) : nullptr;
    if (take != nullptr) takes.push_back(take);
  }
  if (takes.empty()) return {};
  const FbxObject* best = *std::ranges::min_element(takes, {}, rank);
  return {best, rank(best) == 3 && std::ranges::count(takes, best) != std::ssize(takes)};
}

// FBX 2019.5 added a second clock, which a file may choose in its header.
double fbx_ticks_per_s(const FbxDocument& document) {
  const std::vector<double> clock = document.records()["FBXHeaderExtension"]["OtherFlags"]["TCDefinition"].numbers();
  return clock.empty() || clock[0] == 127 ? 46'186'158'000.0 : 141'120'000.0;
}

// Returns the switch that is on wherever `is_on` holds at one of the times, until the next of them.
template <class IsOn>
Track switch_at(std::vector<double> times_s, IsOn is_on) {
  std::ranges::sort(times_s);
  Track on{.interpolation = Interpolation::kStep};
  for (const double time_s : times_s) {
    const KeyValue value = is_on(time_s) ? KeyValue{1, 1, 1, 0} : KeyValue{};
    if (!on.values.empty() && value == on.values.back()) continue;
    on.times_s.push_back(time_s);
    on.values.push_back(value);
  }
  return on;
}

}  // namespace

Track read_fbx_track(const FbxDocument& document, const FbxObject& object, std::string_view property,
                     const std::vector<double>& rest) {
  std::vector<const FbxObject*> nodes = object.sources_of("AnimationCurveNode", property);
  const FbxTakeChoice choice = nodes.empty() ? FbxTakeChoice() : choose_fbx_take(document, object);
  std::erase_if(nodes, [&](const FbxObject* node) { return fbx_take_of(*node) != choice.take; });
  if (nodes.size() > 1) document.warn("only the first animation layer is played; bake the layers into one");
  std::vector<FbxCurve> curves;
  for (size_t i = 0; i < rest.size(); ++i) {
    FbxCurve& curve = curves.emplace_back();
    const std::string channel = rest.size() == 1 ? fmt::format("d|{}", property) : fmt::format("d|{}", "XYZ"[i]);
    if (!nodes.empty()) {
      const std::vector<const FbxObject*> keyed = nodes[0]->sources_of("AnimationCurve", channel);
      if (!keyed.empty()) curve = read_fbx_curve(*keyed[0], fbx_ticks_per_s(document));
    }
    if (curve.empty()) curve = {{0, nodes.empty() ? rest[i] : nodes[0]->number(channel, rest[i])}};
  }
  Track track = merge_fbx_curves(curves);
  if (choice.is_a_guess && track.varies())
    document.warn(fmt::format("of several takes, \"{}\" is played", choice.take->name));
  return track;
}

void warn_of_fbx_animation(const FbxDocument& document, const FbxObject& object,
                           std::initializer_list<std::string_view> properties) {
  for (const std::string_view property : properties) {
    if (read_fbx_track(document, object, property, {0}).varies() ||
        read_fbx_track(document, object, property, {0, 0, 0}).varies())
      document.warn(fmt::format("the animation of {} is not rendered", property));
  }
}

Track switch_of(const Track& track) {
  return switch_at(track.times_s, [&](double time_s) { return track.number_at(time_s, 1) > 0; });
}

Track both_switches(const Track& a, const Track& b) {
  std::vector<double> times_s = a.times_s;
  times_s.insert(times_s.end(), b.times_s.begin(), b.times_s.end());
  return switch_at(times_s, [&](double time_s) { return a.number_at(time_s, 1) * b.number_at(time_s, 1) > 0; });
}

}  // namespace lightproof::internal
