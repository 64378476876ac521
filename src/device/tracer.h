// Ray queries, as kernels make them on either device.
#pragma once

#include "device/bvh.h"
#include "device/cpu/embree_rays.h"

namespace lightproof {

struct Tracer {
  SceneView scene;
  Cutout cutout = Cutout::kMasks;
  bool empty = true;
  EmbreeScenes embree{};
  BvhView bvh;

  LP_HD Hit intersect(const Ray<float>& ray) const {
#ifdef __CUDA_ARCH__
    return trace_bvh<false>(bvh, scene, cutout, ray);
#else
    return embree_intersect(embree, {scene, cutout}, ray);
#endif
  }

  template <class Real>
  LP_HD Mask<Real> occluded(const Ray<Real>& ray, Mask<Real> active = true) const {
#ifdef __CUDA_ARCH__
    return active && trace_bvh<true>(bvh, scene, cutout, ray).found();
#else
    return embree_occluded(embree, {scene, cutout}, ray, active);
#endif
  }
};

}  // namespace lightproof
