// These kernels fill the pages of virtual shadow maps.
#pragma once

#include "core/tiling.h"
#include "device/tracer.h"
#include "realtime/stages/shadow_map_view.h"

namespace lightproof::internal {

struct PlacedPage {
  unsigned long long key = 0;
  int place = kNone;
};

// This kernel enters each marked page's place into the hash table.
struct MapPages {
  ShadowMapsView maps;
  const PlacedPage* pages = nullptr;

  LP_HD void operator()(int item) const { maps.places[maps.slot_of(pages[item].key)] = pages[item].place; }
};

// This kernel finds the depth at each texel of each page to draw. A ray through a texel's middle finds the depth that a
// rasteriser would.
struct DrawPages {
  ShadowMapsView maps;
  Tracer casters;
  const PlacedPage* pages = nullptr;
  float scene_radius_m = 0;
  float near_m = 0;

  template <class Real>
  LP_HD void run(int first) const {
    const PlacedPage page = pages[first / kPageTexels];
    const PageAddress address = PageAddress::of(page.key);
    const Light& light = casters.scene.lights[address.light];
    const auto texel_of = [&](int lane) {
      const int index = (first + lane) % kPageTexels;
      return Tiling::pixel_in(index, kPageSide / kTileSize);
    };
    Ray<Real> ray;
    for (int i = 0; i < kLanes<Real>; ++i)
      set_lane(ray, i,
               ray_through(light, address.face,
                           pixel_centre(address.page * kPageSide + texel_of(i)) * address.texel_width()));
    const Hits<Real> hits = casters.intersect<true>(ray, Mask<Real>(true), RayGoal::kLight);
    const float start_m = address.face == PageAddress::kParallelFace ? -scene_radius_m : near_m;
    const Real depth_m = select(hits.found(), hits.t + start_m, Real(kInfinity));
    float* depths = maps.depths + static_cast<size_t>(page.place) * kPageTexels;
    for (int i = 0; i < kLanes<Real>; ++i)
      depths[texel_of(i).y * kPageSide + texel_of(i).x] = get_lane<float>(depth_m, i);
  }

  LP_HD Ray<float> ray_through(const Light& light, int face, Float2 place) const {
    const Frame<float> axes{light.right, light.up, light.direction};
    if (face == PageAddress::kParallelFace)
      return {axes.to_world({place.x, place.y, -scene_radius_m}), light.direction};
    const Float3 on_face(face % 2 == 0 ? 1 : -1, place.x - 1, place.y - 1);
    const int turn = 3 - face / 2;
    const Float3 direction =
        normalize(axes.to_world({on_face[turn % 3], on_face[(turn + 1) % 3], on_face[(turn + 2) % 3]}));
    const Float3 off_mounting = dot(direction, light.mounting) > 0 ? light.mounting : -light.mounting;
    return {light.position + off_mounting + direction * near_m, direction};
  }
};

}  // namespace lightproof::internal
