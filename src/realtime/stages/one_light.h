// This file finds one light's unshadowed value at a pixel, and the point on the light that a shadow test aims at.
#pragma once

#include "realtime/stages/view.h"

namespace lightproof::internal {

template <class Has, class Real>
LP_HD Lobes<Real> shade_unshadowed(const DeferredView& frame, const Light& light, const Bsdf<Real>& bsdf,
                                   const LtcLobes<Real>& lobes, Mask<Real> active = true) {
  const Surface<Real>& surface = bsdf.surface;
  active = active && may_reach(light, surface, Has::kLayers ? surface.transmits() : Mask<Real>(false));
  if (!any(active)) return {};
  const LightOffset<Real> offset(light, surface.position);
  return select(active,
                shade_analytically<Has>(frame.scene, light, bsdf, lobes, offset, attenuation(light, offset), active),
                Lobes<Real>{});
}

// Returns a light's unshadowed value under the exact model, at the point on the light that the numbers `u` choose.
LP_HD Lobes<float> shade_exactly(const DeferredView& frame, const Light& light, const Surface<float>& surface,
                                 const Float3& u) {
  return may_reach(light, surface, surface.transmits()) ? sample_exactly(frame.scene, light, surface, u).value
                                                        : Lobes<float>{};
}

// Returns whether a ray to this point of a light starts out clear. If not, the surface itself is in the way, although
// the closed forms have already allowed for that.
template <class Real>
LP_HD Mask<Real> leaves_surface(const Surface<Real>& surface, const LightSample<Real>& target) {
  return abs(target.distance_m) > 0.0f &&
         (dot(target.direction, surface.geometric_normal) > 0.0f || surface.transmits());
}

// Returns the point on a light that the numbers `u` choose for each lane. The exact model also replaces `unshadowed` by
// its value there.
template <class Real>
LP_HD LightSample<Real> sample_light_point(const DeferredView& frame, const Light& light, const Surface<Real>& surface,
                                           const Vec3<Real>& u, Mask<Real> active, Lobes<Real>& unshadowed) {
  if (frame.shared.exact_light_model == 0 || light.is_delta())
    return sample_source(frame.scene, light, surface.position, LightOffset<Real>(light, surface.position), u, active)
        .own;
  LightSample<Real> target;
  for_each_lane<Real>(active, [&](int i) {
    const ExactSample exact =
        sample_exactly(frame.scene, light, get_lane<Surface<float>>(surface, i), get_lane<Float3>(u, i));
    set_lane(target, i, LightSample<float>{exact.direction, exact.distance_m});
    set_lane(unshadowed, i, exact.value);
  });
  return target;
}

// Returns the point on a light that the numbers `u` choose for a pixel.
LP_HD LightSample<float> sample_light_point_for(const DeferredView& frame, int index, const Light& light,
                                                const Float3& u) {
  if (frame.shared.exact_light_model != 0) {
    const ExactSample exact = sample_exactly(frame.scene, light, frame.gbuffer.surface(index, true), u);
    return {exact.direction, exact.distance_m};
  }
  const Float3 point = Float4(frame.gbuffer.position[index]).xyz;
  return sample_source(frame.scene, light, point, LightOffset<float>(light, point), u, true).own;
}

// Returns both the point and the unshadowed value, under either light model, for code that is not worth a packet.
LP_OUTLINE ExactSample sample_light(const DeferredView& frame, const Light& light, const Surface<float>& surface,
                                    Float3 u) {
  if (!may_reach(light, surface, surface.transmits())) return {};
  Lobes<float> value;
  if (frame.shared.exact_light_model == 0 || light.is_delta())
    value = shade_unshadowed<AllFeatures>(frame, light, Bsdf<float>(surface), make_ltc_lobes(frame.ltc, surface));
  const LightSample<float> target = sample_light_point(frame, light, surface, u, true, value);
  return {target.direction, target.distance_m, value};
}

// Returns the numbers that choose a point on a source for one of `count` rays. They form a lattice, moved by `shift`.
template <class Real>
LP_HD Vec3<Real> lattice_numbers(Vec2<Real> shift, Bits<Real> seed, int light, int ray, int count) {
  const auto step = static_cast<float>(ray);
  // Each light takes a further shift, or all of a pixel's shadows would err the same way.
  const uint32_t own = mix_bits(static_cast<uint32_t>(light));
  return {fraction(shift.x + (to_unit(own) + step / static_cast<float>(count))),
          fraction(shift.y + (to_unit(mix_bits(own)) + step * 0.618034f)), to_unit(hash(seed, light, ray))};
}

}  // namespace lightproof::internal
