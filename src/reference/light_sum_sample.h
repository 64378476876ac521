// A LightSumSample holds the random choices for one sample of a sum over lights.
#pragma once

#include "core/random.h"
#include "shading/direct_light.h"

namespace lightproof::internal {

// All lights share one Sobol point, each under its own digital shift. That keeps the points stratified over a batch,
// and makes the lights' errors independent.
template <class Real>
struct LightSumSample {
  Bits<Real> x = 0U, y = 0U, z = 0U;
  GlossySample<Real> glossy_sample;

  LP_HD void draw(const Bsdf<Real>& bsdf, SobolSampler<Real> sampler) {
    const Vec2<Bits<Real>> on_source = sampler.next_bits();
    const Vec2<Bits<Real>> choices = sampler.next_bits();
    *this = {on_source.x, on_source.y, choices.x, sample_glossy_lobe(bsdf, sampler.next_2d(), to_unit(choices.y))};
  }

  LP_HD Vec3<Real> numbers_for(Bits<Real> shift) const {
    const Bits<Real> second = mix_bits(shift);
    return {to_unit(x ^ shift), to_unit(y ^ second), to_unit(z ^ mix_bits(second))};
  }
};

}  // namespace lightproof::internal
