// NearbyLights holds a few neighbouring lights, and the obstacles between each of them and a tile of pixels. Each lane
// of a subgroup finds the obstacles for one light.
#pragma once

#include "device/obstacles.h"
#include "shading/light_emission.h"
#include "transport/world.h"

namespace lightproof::internal {

template <class Real>
class NearbyLights {
 public:
  LP_HD explicit NearbyLights(typename Obstacles<Real>::Lists& lists) : obstacles_(lists) {}

  // Takes the next lights in the tree, from `node` on, that may reach any packet. Returns false if there are none.
  template <class Packets>
  LP_HD bool fill(const World& world, const Packets& packets, int& node, int end_node) {
    // Testing so small a subtree costs more than it saves.
    constexpr int kFewNodes = 7;
    const auto reaches = [&](auto may_reach_surface) {
      for (const auto& packet : packets) {  // NOLINT(readability-use-anyofallof): this is also for a GPU
        if (subgroup_ballot(may_reach_surface(packet.surface, packet.transmits())) != 0) return true;
      }
      return false;
    };
    for (count_ = 0; count_ < kSubgroupSize<Real> && node < end_node;) {
      const LightNode& here = world.lights.nodes[node];
      const auto subtree_may_reach = [&](const Surface<Real>& surface, Mask<Real> transmits) {
        return surface.channels != 0U && here.may_reach(surface, transmits);
      };
      const auto light_may_reach = [&](const Surface<Real>& surface, Mask<Real> transmits) {
        return may_shine_on(world.scene().lights[here.item], surface, transmits);
      };
      node = here.next - node <= kFewNodes || reaches(subtree_may_reach) ? node + 1 : here.next;
      if (here.is_leaf() && reaches(light_may_reach)) write_lane(lights_, count_++, here.item);
    }
    return count_ > 0;
  }

  // Finds each light's obstacles, for shadow rays that start within `origins`.
  LP_HD void find_obstacles(const World& world, const Box<float>& origins) {
    Shaft<Real> shaft{origins.centre(), origins.size() * (0.5f + 0x1p-22f) + abs(origins.centre()) * 0x1p-23f};
    Bits<Real> has_light = 0U;
    for (int lane = 0; lane < count_ && world.solid.bvh.exists(); ++lane) write_lane(has_light, lane, 1);
    Real has_shaft = 0.0f;
    for_each_lane<Real>(has_light != 0U, [&](int lane) {
      const Light& light = world.scene().lights[get_lane<uint32_t>(lights_, lane)];
      set_lane(shaft.end, lane, light.position);
      set_lane(shaft.end_half_size, lane, light.half_extent_m() + abs(light.mounting));
      set_lane(has_shaft, lane, light.casts_shadows && light.shape != LightShape::kDirectional ? 1.0f : 0.0f);
    });
    // A shadow ray stops a little short of its light, and is aimed to within rounding.
    const Real length_m = length(abs(shaft.end - shaft.start) + shaft.end_half_size + shaft.start_half_size);
    shaft.end_half_size += Vec3<Real>(0x1p-14f * length_m) + abs(shaft.end) * 0x1p-20f;
    obstacles_.find(world.solid.bvh, world.scene(), shaft, has_shaft > 0.0f);
  }

  LP_HD int count() const { return count_; }
  LP_HD int light(int lane) const { return static_cast<int>(read_lane(lights_, lane)); }
  LP_HD const Obstacles<Real>& obstacles() const { return obstacles_; }

 private:
  Bits<Real> lights_ = 0U;
  int count_ = 0;
  Obstacles<Real> obstacles_;
};

}  // namespace lightproof::internal
