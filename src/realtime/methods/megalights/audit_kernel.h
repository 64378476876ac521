// The audit finds which lights take a pixel's samples, and which cause its noise.
//
// A sample picks light l with probability p, finds it visible with probability v, and is then worth g. Its mean is
// M1 = sum p v g, its mean square M2 = sum p v g^2, and it is blocked with probability h = sum p (1 - v).
// Its variance splits exactly into p (1 - v) M2, which would go if the blocked rays to l were never drawn, and
// what is left among the visible ones: p v (g (1 - h) - M1)^2 / (1 - h).
#pragma once

#include "realtime/methods/megalights/replay_kernels.h"

namespace lightproof::internal::megalights {

enum AuditColumn : uint8_t { kWeighed, kPicked, kBlocked, kNoise, kLogDistance, kAuditColumns };

// This kernel shares out samples and noise among the lights, at one pixel of each 2x2 block.
struct AuditLights : FrameView {
  static constexpr int kResidentBlocks = 3;
  static constexpr int kRaysToAreaLight = 4;
  static constexpr float kNoticeableShare = 0.02f;

  const float* variance = nullptr;  // Each 2x2 block's variance is relative to the image's mean.
  TallyView audit;                  // Each light has a row of AuditColumn sums.
  float* useful_reach_m = nullptr;

  template <class Real>
  struct Moments {
    Real total_weight = 0, blocked = 0, mean = 0, mean_square = 0, light = 0;
  };

  template <class Real>
  LP_HD void run(int first) const {
    const PixelPacket<Real> pixels(
        *this, [&](int lane) { return 4 * (first + lane) + static_cast<int>(hash(noise.seed, first + lane) % 4); });
    const Bsdf<Real> bsdf(pixels.surface);
    Moments<Real> sums;
    // The first round sums the weights, the second the moments, and the third finds each light's part. The last two
    // trace the same rays.
    for (int round = 0; round < 3; ++round) {
      const auto visit = [&](int light, Real weight, const Weighing<Real>& weighing) {
        if (round == 0) sums.total_weight += weight;
        if (round == 0 || !any(weighing.bright_enough)) return;
        const Real p = weight / max(sums.total_weight, 1e-37f);
        const Real v = visibility(pixels, light, weight > 0.0f);
        const Real exposed = weighing.unshadowed * exposure;
        const Real g = exposed * min(1.0f / max(p, kTiny),
                                     min(settings.max_weight * static_cast<float>(settings.samples_per_pixel), 1e6f));
        if (round == 2) return blame(first, pixels.surface, light, weighing.bright_enough, {p, v, g, exposed}, sums);
        sums.blocked += p * (1.0f - v);
        sums.mean += p * v * g;
        sums.mean_square += p * v * square(g);
        sums.light += v * exposed;
      };
      for_each_candidate<AllFeatures>(*this, bsdf, pixels.lobes, pixels.guide, pixels.cells, visit);
    }
  }

  template <class Real>
  LP_HD Real visibility(const PixelPacket<Real>& pixels, int index, Mask<Real> active) const {
    const Light& light = scene.lights[index];
    const Vec3<Real>& point = pixels.surface.position;
    const int rays = light.is_delta() ? 1 : kRaysToAreaLight;
    Real seen = 0.0f;
    for (int ray = 0; ray < rays && any(active); ++ray) {
      const Vec3<Real> u = pixels.source_numbers(index, ray);
      const LightSample<Real> target =
          sample_source(scene, light, point, LightOffset<Real>(light, point), u, active).own;
      seen += select(sees(shadow_casters, pixels.surface, light, target, active), Real(1), Real(0));
    }
    return seen / static_cast<float>(rays);
  }

  template <class Real>
  LP_HD void blame(int first, const Surface<Real>& surface, int light, Mask<Real> weighed,
                   const std::array<Real, 4>& terms, const Moments<Real>& sums) const {
    const auto [p, v, g, exposed] = terms;
    const Real clear = max(1.0f - sums.blocked, 1e-6f);
    const Real part = p * (1.0f - v) * sums.mean_square + p * v * square(g * clear - sums.mean) / clear;
    // The floor keeps a pixel with almost no variance of its own from blaming its lights for the filters' noise.
    const Real whole = max(sums.mean_square - square(sums.mean), max(1e-4f * sums.mean_square, kTiny));
    const Real distance_m = LightOffset<Real>(scene.lights[light], surface.position).distance_m;
    const auto add = [&](AuditColumn column, Real value) {
      audit.add(first, kAuditColumns * light + column, select(weighed, value, Real(0)));
    };
    add(kWeighed, 1.0f);
    add(kPicked, p);
    add(kBlocked, p * (1.0f - v));
    add(kNoise, min(part / whole, 1.0f) * load<Real>(variance + first));
    add(kLogDistance, log1p(distance_m));
    for_each_lane<Real>(weighed && v * exposed > kNoticeableShare * sums.light,
                        [&](int i) { atomic_max(useful_reach_m[light], get_lane<float>(distance_m, i)); });
  }
};

}  // namespace lightproof::internal::megalights
