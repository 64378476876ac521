// This is the path tracer. It leaves the scene's lights at a path's first vertex to SumLights.
//
// Each lane follows its own pixel's paths one after another, and starts the next as soon as one ends, so a packet or a
// warp stays full however the paths' lengths differ.
#pragma once

#include "shading/direct_light.h"
#include "transport/batch_job.h"
#include "transport/emitters.h"

namespace lightproof::internal {

// Samples a mixture of the diffuse and specular lobes.
template <class Real>
struct LobeMixture {
  Real specular_odds;

  LP_HD explicit LobeMixture(const Bsdf<Real>& bsdf) {
    const Real specular = bsdf.specular_importance();
    // A faint sharp lobe still carries bright highlights.
    specular_odds =
        select(specular > 0.0f, max(specular / max(specular + bsdf.diffuse_importance(), kTiny), 0.125f), Real(0));
  }

  LP_HD Real pdf(const Scattering<Real>& s) const { return mix(s.diffuse_pdf, s.specular_pdf, specular_odds); }

  LP_HD Vec3<Real> sample(const Bsdf<Real>& bsdf, Vec2<Real> u, Real u_lobe) const {
    const Mask<Real> specular = decide(u_lobe, specular_odds);
    const Vec3<Real> diffuse = any(!specular) ? bsdf.sample_diffuse(u, u_lobe) : Vec3<Real>();
    return any(specular) ? select(specular, bsdf.sample_specular(u, u_lobe), diffuse) : diffuse;
  }
};

struct PathRules {
  int max_bounces = 0;
  bool counts_direct_light = true;
};

// Traces a batch of paths for a packet. `Pixels` supplies the first rays, and receives the light.
template <class Real, class Pixels = const PixelLanes<Real>>
class PathPacket {
 public:
  LP_HD PathPacket(Pixels& pixels, PathRules rules)
      : pixels_(pixels),
        world_(pixels.world()),
        max_bounces_(static_cast<float>(rules.max_bounces)),
        least_bounces_(rules.counts_direct_light ? 0 : 1),
        sampler_(pixels.seed, 0U) {}

  // Returns the number of rays that it traced.
  LP_HD int trace_batch() {
    // Floats can sum the light of this many vertices accurately, and then the film's doubles take over.
    constexpr int kStepsPerFlush = 64;
    for (int step = 1; start_paths(); ++step) {
      const PathVertex<Real> vertex = next_vertex<true, false>(world_, ray_, alive_, sampler_.next_seed());
      rays_ += count_set(alive_);
      arrive(vertex);
      if (any(alive_)) scatter(vertex.point.surface);
      if (step % kStepsPerFlush == 0) flush();
    }
    flush();
    return rays_;
  }

 private:
  // Starts a path in each idle lane that has samples left. Returns false once the batch is done.
  LP_HD bool start_paths() {
    const Mask<Real> fresh = !alive_ && pixels_.in_image && started_ < static_cast<float>(pixels_.batch_size);
    if (!any(fresh)) return any(alive_);
    // The filter has a scramble of its own, so that starting a path does not advance the other lanes' samplers.
    const Vec2<Real> u = SobolSampler<Real>(mix_bits(pixels_.seed), to_whole(started_)).next_2d();
    ray_ = select(fresh, pixels_.first_ray(u), ray_);
    sampler_.move_to(fresh, to_whole(started_));
    started_ = select(fresh, started_ + 1.0f, started_);
    bounces_ = select(fresh, Real(Pixels::kBouncesSoFar), bounces_);
    throughput_ = select(fresh, Lobes<Real>{Vec3<Real>(1.0f), Vec3<Real>(1.0f)}, throughput_);
    alive_ = alive_ || fresh;
    return true;
  }

  // Adds the light of the emitter or sky that the ray hit, with its MIS weight against light sampling.
  LP_HD void arrive(const PathVertex<Real>& vertex) {
    const Mask<Real> found = vertex.hits.found();
    const Mask<Real> from_camera = bounces_ == 0.0f;
    throughput_ = throughput_ * vertex.weight;
    pixels_.add_surface(found && bounces_ == Pixels::kBouncesSoFar, vertex.point);

    Vec3<Real> radiance = vertex.point.emission;
    Real light_pdf = 0.0f;
    const Mask<Real> escaped = world_.sky.shines() ? alive_ && !found : Mask<Real>(false);
    for_each_lane<Real>(escaped, [&](int i) {
      set_lane(radiance, i, world_.sky.radiance(world_.scene(), get_lane<Float3>(ray_.direction, i)));
      set_lane(light_pdf, i, world_.sky.pdf(get_lane<Float3>(ray_.direction, i)));
    });
    const Mask<Real> shines = max_component(radiance) > 0.0f && bounces_ >= 2 * least_bounces_;
    for_each_lane<Real>(shines && found && !from_camera, [&](int i) {
      set_lane(light_pdf, i,
               emissive_triangle_pdf(world_, get_lane<Receiver<>>(receiver_, i), get_lane<Hit>(vertex.hits, i),
                                     get_lane<Float3>(vertex.point.surface.position, i)));
    });
    if (any(shines)) {
      const Vec3<Real> seen = select(shines && from_camera, radiance * vertex.weight, Vec3<Real>());
      const Lobes<Real> scattered =
          select(shines && !from_camera, throughput_ * (radiance * power_heuristic(light_pdf / pdf_)), Lobes<Real>{});
      pixels_.add(kEmitted, seen);
      tally(scattered, bounces_ == 1.0f);
      pixels_.add_to_group(world_.sky.sky.group, select(escaped, seen + scattered.total(), Vec3<Real>()));
    }
    alive_ = found && bounces_ <= max_bounces_;
  }

  // Samples the lights and the next direction. Every lane draws the same dimensions, whatever the other lanes do.
  LP_HD void scatter(const Surface<Real>& surface) {
    const Bsdf<Real> bsdf(surface);
    const LobeMixture<Real> lobes(bsdf);
    const Vec2<Real> choices = sampler_.next_2d();
    const Bits<Real> seed = sampler_.next_seed();
    receiver_ = Receiver<Real>::at(surface);
    if (world_.lights.node_count > 0) sample_lights(bsdf, mix_bits(seed));
    for (int at_sky = 0; at_sky < 2; ++at_sky) {
      if (!(at_sky != 0 ? world_.sky.shines() : world_.emissive_tree.has_hierarchy())) continue;
      const Vec2<Real> u = sampler_.next_2d();
      const Mask<Real> counts = alive_ && bounces_ >= least_bounces_;
      const EmitterSample<Real> sample = at_sky != 0
                                             ? sample_sky(world_, surface, counts, u)
                                             : sample_emissive_triangle(world_, surface, counts, u, choices.y, seed);
      pixels_.add_to_group(at_sky != 0 ? world_.sky.sky.group : int{kNone}, sample_emitter(bsdf, lobes, sample));
    }

    const Vec3<Real> direction = lobes.sample(bsdf, sampler_.next_2d(), choices.x);
    const Scattering<Real> scattering = bsdf.evaluate(direction);
    pdf_ = lobes.pdf(scattering);
    throughput_ = carry(scattering.value * (1.0f / max(pdf_, kTiny)));
    ray_ = surface.ray_along(direction);
    bounces_ += 1.0f;
    // After the last bounce, one more ray looks for emitters, because MIS shares their light with the samples above.
    const bool can_hit_emitters = world_.sky.shines() || world_.emissive_triangles != nullptr;
    alive_ = alive_ && pdf_ > 0.0f && (Mask<Real>(can_hit_emitters) || bounces_ <= max_bounces_);
    play_roulette(to_unit(hash(seed, Stream::kPaths)));
  }

  LP_HD void play_roulette(Real u) {
    constexpr float kSafeBounces = 2;
    // Even between perfect mirrors a path must end. But light that is caught in glass takes hundreds of bounces to
    // leave.
    constexpr float kLongPath = 512;
    const Real carried = max_component(throughput_.total());
    const Real survival = select(bounces_ <= kSafeBounces, Real(1),
                                 min(kRouletteGain * carried, select(bounces_ < kLongPath, Real(1), Real(0.995f))));
    alive_ = alive_ && carried > 0.0f && u < survival;
    throughput_ = throughput_ * (1.0f / max(survival, kTiny));
  }

  // Samples every directional light, and one other light picked from the tree.
  LP_HD void sample_lights(const Bsdf<Real>& bsdf, Bits<Real> seed) {
    const LightTreeView& tree = world_.lights;
    const Mask<Real> active = alive_ && bounces_ > 0.0f;
    const Vec2<Real> choices = sampler_.next_2d();
    Vec3<Real> u;
    GlossySample<Real> glossy_sample;
    if (world_.has_area_lights) {
      const Vec2<Real> on_source = sampler_.next_2d();
      u = {on_source.x, on_source.y, to_unit(seed)};
      glossy_sample = sample_glossy_lobe(bsdf, sampler_.next_2d(), choices.y);
    }
    for (int i = 0; i < tree.root + (tree.has_hierarchy() ? 1 : 0) && any(active); ++i) {
      const auto pick = i < tree.root ? LightTreeView::Pick<Real>{static_cast<uint32_t>(tree.nodes[i].item),
                                                                  select(active, Real(1), Real(0))}
                                      : tree.pick(receiver_, active, choices.x, seed);
      const auto light_of = [&](int lane) -> const Light& {
        return world_.scene().lights[get_lane<uint32_t>(pick.item, lane)];
      };
      LightDraw<Real> draw;
      for_each_lane<Real>(pick.probability > 0.0f, [&](int lane) {
        const Light& light = light_of(lane);
        if ((get_lane<uint32_t>(bsdf.surface.channels, lane) & light.channels) == 0) return;
        set_lane(draw, lane,
                 draw_for_lane(world_.scene(), light, get_lane<Float3>(receiver_.position, lane),
                               get_lane<Float3>(glossy_sample.direction, lane), get_lane<Float3>(u, lane)));
      });
      const Lobes<Real> light = shade_draw(draw, bsdf, glossy_sample, [&](const Ray<Real>& ray, Mask<Real> lanes) {
        return shadow(ray, lanes, RayGoal::kLight);
      });
      const Lobes<Real> seen = select(pick.probability > 0.0f, carry(light) * (1.0f / pick.probability), Lobes<Real>{});
      tally(seen, false);
      for_each_lane<Real>(max_component(seen.total()) > 0.0f, [&](int lane) {
        pixels_.add_to_group(lane, light_of(lane).group, get_lane<Rgb>(seen.total(), lane));
      });
    }
  }

  static LP_HD LightDraw<float> draw_for_lane(const SceneView& scene, const Light& light, Float3 point,
                                              Float3 glossy_sample, Float3 u) {
    const bool behind = light.shape == LightShape::kRect && dot(light.position - point, light.direction) >= 0;
    return draw_from_light(scene, light, point, glossy_sample, u, !behind);
  }

  // Shades an emitter sample, and returns the light from it that reaches the camera.
  LP_HD Vec3<Real> sample_emitter(const Bsdf<Real>& bsdf, const LobeMixture<Real>& lobes,
                                  const EmitterSample<Real>& sample) {
    const Scattering<Real> scattering = bsdf.evaluate(sample.direction);
    const Lobes<Real> unshadowed = scattering.value * sample.radiance;
    const Mask<Real> lit = sample.pdf > 0.0f && max_component(unshadowed.total()) > 0.0f;
    if (!any(lit)) return {};
    const Real weight = power_heuristic(lobes.pdf(scattering) / sample.pdf) / sample.pdf;
    const Lobes<Real> seen =
        select(lit, carry(unshadowed * (shadow(sample.shadow_ray, lit, RayGoal::kSurface) * weight)), Lobes<Real>{});
    tally(seen, bounces_ == 0.0f);
    return seen.total();
  }

  LP_HD Vec3<Real> shadow(const Ray<Real>& ray, Mask<Real> active, RayGoal goal) {
    rays_ += count_set(active);
    return transmittance<true>(world_, ray, active, goal);
  }

  // Carries light from this vertex to the camera. The lobe at the first vertex decides if it is diffuse or specular.
  LP_HD Lobes<Real> carry(const Lobes<Real>& light) const {
    const Lobes<Real> arriving = select(bounces_ == 0.0f, light, Lobes<Real>{light.total(), light.total()});
    return {arriving.diffuse * throughput_.diffuse, arriving.specular * throughput_.specular};
  }

  LP_HD void tally(const Lobes<Real>& seen, Mask<Real> is_direct) {
    direct_ += select(is_direct, seen, Lobes<Real>{});
    indirect_ += select(is_direct, Lobes<Real>{}, seen);
  }

  LP_HD void flush() {
    pixels_.add(kDirectDiffuse, direct_.diffuse);
    pixels_.add(kDirectSpecular, direct_.specular);
    pixels_.add(kIndirectDiffuse, indirect_.diffuse);
    pixels_.add(kIndirectSpecular, indirect_.specular);
    direct_ = indirect_ = {};
  }

  // A path's survival probability is this times its throughput.
  static constexpr float kRouletteGain = 2;

  Pixels& pixels_;
  const World& world_;
  float max_bounces_, least_bounces_;
  SobolSampler<Real> sampler_;
  Mask<Real> alive_ = false;
  Real started_ = 0, bounces_ = 0;
  Ray<Real> ray_{{}, {0.0f, 0.0f, 1.0f}};
  Real pdf_ = 0;             // The ray was sampled with this density.
  Receiver<Real> receiver_;  // The ray started at this surface.
  Lobes<Real> throughput_, direct_, indirect_;
  int rays_ = 0;
};

// This kernel traces one batch of paths for each pixel.
struct TracePaths : BatchJob {
  static constexpr int kResidentBlocks = 5;

  PathRules rules;

  template <class Real>
  LP_HD void run(int item) const {
    const PixelLanes<Real> pixels(*this, item);
    if (pixels.batch_size == 0) return;
    ray_count->add(item, PathPacket<Real>(pixels, rules).trace_batch());
    pixels.finish_batch();
  }
};

}  // namespace lightproof::internal
