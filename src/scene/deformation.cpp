#include "scene/deformation.h"

#include <map>

namespace lightproof::internal {

void Deformation::find_bounds(const std::vector<Float3>& positions) {
  std::map<uint32_t, Box<double>> boxes;
  for (size_t i = 0; i < influences.size(); ++i) {
    if (influences[i].weight > 0) boxes[influences[i].joint].include(Double3(positions[i / influences_per_vertex]));
  }
  for (size_t i = 0; influences.empty() && i < positions.size(); ++i) boxes[0].include(Double3(positions[i]));
  joint_bounds.assign(boxes.begin(), boxes.end());

  target_reach_m.assign(target_count, {});
  for (size_t i = 0; i < position_offsets.size(); ++i) {
    Double3& reach_m = target_reach_m[i / positions.size()];
    reach_m = max(reach_m, Double3(abs(position_offsets[i])));
  }
}

}  // namespace lightproof::internal
