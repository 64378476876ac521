// Kernels make their ray queries through a Tracer, on either device.
#pragma once

#include "device/bvh.h"
#include "device/cpu/embree_rays.h"

namespace lightproof::internal {

struct Tracer {
  SceneView scene;
  Cutout cutout = Cutout::kMasks;
  bool empty = true;
  EmbreeScenes embree{};
  TriangleListView few;
  BvhView bvh;

  // `kCoherent` says that the rays are coherent, as from a camera or to one light, so a CPU traverses them as a packet.
  // A warp does not, because a warp in foliage would then outlast all the others.
  template <bool kCoherent, class Real>
  LP_HD Hits<Real> intersect(const Ray<Real>& ray, Mask<Real> active, RayGoal goal = RayGoal::kSurface) const {
#ifdef __CUDA_ARCH__
    return std::bit_cast<Hits<Real>>(active ? trace_bvh<false>(bvh, scene, cutout, ray, goal) : Hit{});
#else
    if (prefers_list<kCoherent, Real>()) return few.trace<false>(ray, active);
    return embree_intersect<kCoherent>(embree, {scene, cutout, goal}, ray, active);
#endif
  }

  LP_HD Hit intersect(const Ray<float>& ray) const { return std::bit_cast<Hit>(intersect<false>(ray, true)); }

  template <bool kCoherent = false, class Real>
  LP_HD Mask<Real> occluded(const Ray<Real>& ray, Mask<Real> active = true, RayGoal goal = RayGoal::kLight) const {
#ifdef __CUDA_ARCH__
    return active && trace_bvh<true>(bvh, scene, cutout, ray, goal).found();
#else
    if (prefers_list<kCoherent, Real>()) return few.trace<true>(ray, active).found();
    return embree_occluded<kCoherent>(embree, {scene, cutout, goal}, ray, active);
#endif
  }

  template <bool kCoherent, class Real>
  bool prefers_list() const {
    return !kCoherent && kLanes<Real> > 1 && few.triangles != nullptr &&
           few.count * 16 <= TriangleListView::kMostTriangles * kLanes<Real>;
  }
};

}  // namespace lightproof::internal
