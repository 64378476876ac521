// The path tracer, from its first vertex on. The scene's lights at that vertex are left to sum_lights().
#pragma once

#include "device/film_view.h"
#include "reference/emitters.h"
#include "shading/direct_light.h"

namespace lightproof {

// Collects a path's light by bounce, by the lobe that it left the first vertex through, and by light group.
class PathTally {
 public:
  LP_HD PathTally(FilmPixel pixel, const Rgb& first_weight) : pixel_(pixel), throughput_(first_weight) {}

  // Light that leaves the current vertex towards the one before.
  LP_HD void add(const Lobes<float>& light, int group) {
    const Lobes<float> seen = bounces == 0 ? light * throughput_ : first_lobes_ * (light.total() * throughput_);
    if (bounces == 0) {
      direct += seen;
    } else {
      indirect += seen;
    }
    pixel_.add_to_group(group, seen.total());
  }

  // Moves on to the next vertex, or ends the path by Russian roulette.
  LP_HD bool bounce(const Lobes<float>& weight, float u) {
    constexpr int kSafeBounces = 2;
    // Even between perfect mirrors a path must end.
    constexpr int kLongPath = 64;
    if (bounces == 0) {
      first_lobes_ = weight;
    } else {
      throughput_ *= weight.total();
    }
    ++bounces;
    const float carried = max_component(first_lobes_.total() * throughput_);
    if (bounces <= kSafeBounces) return carried > 0;
    const float survival = min(2 * carried, bounces < kLongPath ? 1.0f : 0.98f);
    throughput_ *= 1 / max(survival, kTiny);
    return u < survival;
  }

  Lobes<float> direct, indirect;
  int bounces = 0;
  int ray_count = 0;

 private:
  FilmPixel pixel_;
  Rgb throughput_;
  Lobes<float> first_lobes_;
};

// Every directional light, and one other picked from the tree.
LP_HD void add_sampled_lights(const World& world, const Bsdf<float>& bsdf, SobolSampler& sampler, PathTally& tally) {
  const LightTreeView& tree = world.lights;
  const Float2 choices = sampler.next_2d();
  const uint32_t seed = sampler.next_seed();
  Float3 u;
  GlossyProbe<float> probe;
  if (world.has_area_lights) {
    const Float2 on_source = sampler.next_2d();
    u = {on_source.x, on_source.y, to_unit(seed)};
    probe = draw_glossy_probe(bsdf.surface, sampler.next_2d(), choices.y);
  }
  const auto shadow = [&](const Ray<float>& ray, bool active) {
    ++tally.ray_count;
    return transmittance<true>(world, ray, active);
  };
  for (int i = 0; i < tree.root + (tree.has_hierarchy() ? 1 : 0); ++i) {
    const LightTreeView::Pick pick = i < tree.root ? LightTreeView::Pick{tree.nodes[i].item, 1}
                                                   : tree.pick(Receiver::at(bsdf.surface), choices.x, seed);
    if (pick.item == kNone) continue;
    const Light& light = world.scene().lights[pick.item];
    const bool reached = may_reach(light, bsdf.surface, bsdf.surface.transmits());
    tally.add(estimate_light(world.scene(), light, bsdf, probe, u, reached, shadow) * (1 / pick.probability),
              light.group);
  }
}

// Both lobes' samplers as one.
struct LobeMixture {
  float specular_odds;

  LP_HD explicit LobeMixture(const Bsdf<float>& bsdf)
      : specular_odds(bsdf.specular_importance() / max(bsdf.specular_importance() + bsdf.diffuse_importance(), kTiny)) {
    // A faint sharp lobe still carries bright highlights.
    if (specular_odds > 0) specular_odds = max(specular_odds, 0.125f);
  }

  LP_HD float pdf(const Scattering<float>& s) const { return mix(s.diffuse_pdf, s.specular_pdf, specular_odds); }

  LP_HD Float3 sample(const Bsdf<float>& bsdf, Float2 u, float u_lobe) const {
    return decide(u_lobe, specular_odds) ? bsdf.sample_specular(u, u_lobe) : bsdf.sample_diffuse(u, u_lobe);
  }
};

// One point on an emissive triangle and one direction of the sky.
LP_HD void add_sampled_emitters(const World& world, const Bsdf<float>& bsdf, const LobeMixture& lobes,
                                SobolSampler& sampler, PathTally& tally) {
  for (int from_sky = 0; from_sky < 2; ++from_sky) {
    if (!(from_sky != 0 ? world.sky.shines() : world.emissive_tree.has_hierarchy())) continue;
    const EmitterSample sample = from_sky != 0 ? sample_sky(world, bsdf.surface, sampler)
                                               : sample_emissive_triangle(world, bsdf.surface, sampler);
    if (sample.pdf == 0 || max_component(sample.radiance) == 0) continue;
    const Scattering<float> scattering = bsdf.evaluate(sample.direction);
    if (max_component(scattering.value.total()) == 0) continue;
    ++tally.ray_count;
    const Rgb arriving = sample.radiance * transmittance<true>(world, sample.shadow_ray, true);
    tally.add(scattering.value * (arriving * (power_heuristic(lobes.pdf(scattering) / sample.pdf) / sample.pdf)),
              from_sky != 0 ? world.sky.sky.group : kNone);
  }
}

LP_OUTLINE_ON_CPU PathTally trace_path(const World& world, PathVertex vertex, SobolSampler sampler, int max_bounces,
                                       FilmPixel pixel) {
  PathTally tally(pixel, vertex.weight);
  const bool can_hit_emitters = world.sky.shines() || world.emissive_triangles != nullptr;
  while (true) {
    const Bsdf<float> bsdf(vertex.point.surface);
    const LobeMixture lobes(bsdf);
    if (tally.bounces > 0 && world.lights.node_count > 0) add_sampled_lights(world, bsdf, sampler, tally);
    add_sampled_emitters(world, bsdf, lobes, sampler, tally);
    if (tally.bounces == max_bounces && !can_hit_emitters) break;

    const Float2 choices = sampler.next_2d();
    const Float3 direction = lobes.sample(bsdf, sampler.next_2d(), choices.x);
    const Scattering<float> scattering = bsdf.evaluate(direction);
    const float pdf = lobes.pdf(scattering);
    if (pdf == 0) break;
    const Receiver receiver = Receiver::at(bsdf.surface);
    vertex = next_vertex(world, bsdf.surface.ray_along(direction), sampler.next_seed(), false);
    ++tally.ray_count;
    const Lobes<float> weight = scattering.value * (vertex.weight / pdf);

    if (!vertex.hit.found()) {
      if (!world.sky.shines()) break;
      const Rgb radiance = world.sky.radiance(world.scene(), direction);
      tally.add(weight * (radiance * power_heuristic(world.sky.pdf(direction) / pdf)), world.sky.sky.group);
      break;
    }
    if (max_component(vertex.point.emission) > 0) {
      const float rival_pdf = emissive_triangle_pdf(world, receiver, vertex);
      tally.add(weight * (vertex.point.emission * power_heuristic(rival_pdf / pdf)), kNone);
    }
    if (tally.bounces == max_bounces || !tally.bounce(weight, choices.y)) break;
  }
  return tally;
}

}  // namespace lightproof
