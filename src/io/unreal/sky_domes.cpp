#include "io/unreal/sky_domes.h"

#include <boost/algorithm/string/predicate.hpp>

#include "scene/pose.h"

namespace lightproof::internal {

// A dome is vast, is unlit or is named as a sky, and stands over the middle of everything else.
std::set<std::string> find_sky_domes(const Scene& level) {
  constexpr double kLeastSideM = 100;
  const std::vector<Box<double>> boxes = instance_bounds(level, mesh_bounds(level), pose_at(level, 0));
  std::vector<size_t> candidates;
  Box<double> rest;
  for (size_t i = 0; i < boxes.size(); ++i) {
    const Instance& instance = level.instances[i];
    const std::string& name = level.nodes[instance.node].name;
    const bool looks_like_sky = level.materials[instance.material].is_unlit || boost::icontains(name, "skysphere") ||
                                boost::icontains(name, "sky_sphere") || boost::icontains(name, "skydome") ||
                                boost::icontains(name, "skybox");
    if (looks_like_sky && !name.empty() && min_component(boxes[i].size()) >= kLeastSideM) {
      candidates.push_back(i);
    } else {
      rest.include(boxes[i]);
    }
  }
  std::set<std::string> names;
  for (const size_t i : candidates) {
    const Double3 inside = min(rest.centre() - boxes[i].low, boxes[i].high - rest.centre());
    if (rest.empty() || min(inside.x, inside.z) > 0) names.insert(level.nodes[level.instances[i].node].name);
  }
  return names;
}

}  // namespace lightproof::internal
