// Sampling the bare source of any light. A new shape joins the closed set here.
#pragma once

#include "shading/rect_source.h"
#include "shading/round_source.h"

namespace lightproof::internal {

template <class Real>
struct SourceSamples {
  LightSample<Real> own;            // drawn by the source, evenly over its solid angle
  LightSample<Real> glossy_sample;  // along the direction that the caller drew by other means, if it gave one
};

// Of a light without extent.
template <class Real>
LP_HD SourceSamples<Real> sample_point(const LightOffset<Real>& offset) {
  return {{offset.direction, offset.distance_m, Vec3<Real>(1.0f / offset.distance_squared)}, {}};
}

// `u.z` matters only to tubes.
template <class Real>
LP_HD SourceSamples<Real> sample_source(const SceneView& scene, const Light& light, const Vec3<Real>& point,
                                        const LightOffset<Real>& offset, const Vec3<Real>& u, Mask<Real> active,
                                        const Vec3<Real>* glossy_sample = nullptr) {
  if (light.is_delta()) return sample_point(offset);
  const auto draw = [&](const auto& source) {
    return SourceSamples<Real>{source.sample({u.x, u.y}),
                               glossy_sample != nullptr ? source.along(*glossy_sample) : LightSample<Real>{}};
  };
  if (light.shape == LightShape::kRect) return draw(RectSource<Real>(scene, light, point, active));
  return draw(RoundSource<Real>(light, point, offset, u.z));
}

}  // namespace lightproof::internal
