// This file samples the bare source of any light. A new shape must be added here.
#pragma once

#include "shading/rect_source.h"
#include "shading/round_source.h"

namespace lightproof::internal {

template <class Real>
struct SourceSamples {
  LightSample<Real> own;            // The source draws this sample, uniformly over its solid angle.
  LightSample<Real> glossy_sample;  // This sample lies along the caller's glossy direction, if there is one.
};

// Returns the only sample of a delta light.
template <class Real>
LP_HD SourceSamples<Real> sample_point(const LightOffset<Real>& offset) {
  return {{offset.direction, offset.distance_m, Vec3<Real>(1.0f / offset.distance_squared)}, {}};
}

// Samples any light's source. Only tubes use `u.z`.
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
