// This file traces the radiance probes' 8x8 directions, and lights surfaces from the probes.
#pragma once

#include "realtime/methods/probes/settings.h"
#include "realtime/methods/probes/voxels.h"
#include "realtime/stages/view.h"
#include "transport/bounced_light.h"

namespace lightproof::internal::probes {

inline constexpr int kDirectionsAcross = 8;
inline constexpr int kDirections = kDirectionsAcross * kDirectionsAcross;
inline constexpr int kAllBounces = 1 << 30;

// The octahedral map preserves area, so that every texel covers the same solid angle: Clarberg 2008.
LP_HD Float3 direction_in(int texel, Float2 within) {
  const int row = texel / kDirectionsAcross;
  const Float2 p = (Float2{static_cast<float>(texel % kDirectionsAcross), static_cast<float>(row)} + within) *
                       (2.0f / kDirectionsAcross) -
                   Float2{1, 1};
  const float beyond = 1 - abs(p.x) - abs(p.y);
  const float radius = 1 - abs(beyond);
  const SinCos<float> angle = sin_cos_turns(((abs(p.y) - abs(p.x)) / max(radius, kTiny) + 1) / 8);
  const float across = radius * safe_sqrt(2 - square(radius));
  return {copysignf(angle.cos * across, p.x), copysignf(1 - square(radius), beyond),
          copysignf(angle.sin * across, p.y)};
}

struct ProbeUpdate {
  int probe = 0;
  float weight = 1;  // The new sample is blended into the probe with this weight.
};

struct ProbesView : DeferredView {
  Settings settings{};
  World world;
  VoxelsView voxels;
  Lattice lattice;
  Rgb* radiance = nullptr;  // Each probe has a radiance for each direction.
  // Each side of each probe holds its irradiance, and in w a 1 unless the probe is inside a surface.
  Float4* sides = nullptr;
  const ProbeUpdate* updates = nullptr;
  uint32_t update_seed = 0;

  // Interpolates the eight probes round a point a little way off the surface.
  // Probes behind the surface count for little.
  LP_HD Rgb irradiance(const Float3& point, const Float3& geometric_normal, const Float3& normal) const {
    const Float3 place = lattice.place_of(point) + geometric_normal * settings.wall_offset - Float3(0.5f);
    const Int3 first = floor_of(place);
    Float4 sum;
    for (int corner = 0; corner < 8; ++corner) {
      const Int3 cell = first + Int3(corner & 1, (corner >> 1) & 1, corner >> 2);
      const Float3 shares = Float3(1.001f) - abs(Float3(cell) - place);
      const Int3 probe = lattice.nearest(cell);
      const float in_front =
          saturate(0.5f + 4 * dot(lattice.centre(probe) - point, geometric_normal) / lattice.spacing_m);
      const Float4* cube = sides + static_cast<ptrdiff_t>(lattice.index(probe)) * kSides;
      sum = sum + (cube[side_of(normal, 0)] * square(normal.x) + cube[side_of(normal, 1)] * square(normal.y) +
                   cube[side_of(normal, 2)] * square(normal.z)) *
                      (shares.x * shares.y * shares.z * max(in_front, 1e-3f));
    }
    return sum.xyz / max(sum.w, kTiny);
  }
};

// This kernel traces one ray for each direction of each probe that is to be updated.
struct TraceProbes : ProbesView {
  static constexpr int kResidentBlocks = 4;

  LP_HD void operator()(int item) const {
    const ProbeUpdate update = updates[item / kDirections];
    const int texel = update.probe * kDirections + item % kDirections;
    const uint32_t seed = hash(update_seed, texel);
    const Float3 u = three_numbers(seed);
    Ray<float> ray{lattice.centre(lattice.cell(update.probe)), direction_in(item % kDirections, {u.x, u.y})};
    BouncedLight light;
    if (settings.traces_voxels == 0 || sample_light_for_voxel(ray))
      light = bounced_light(world, ray, settings.light_one_another != 0 ? 1 : kAllBounces, hash(seed, 1));
    if (light.found && settings.light_one_another != 0)
      light.radiance += light.albedo * irradiance(light.position, light.normal, light.normal) * kInvPi;
    radiance[texel] = mix(radiance[texel], light.radiance, update.weight);
    if (counters != nullptr) counters->rays.add(item, max(light.rays, 1));
  }

  // Replaces the ray by a very short one, aimed at the point that stands for the first voxel on its way.
  LP_HD bool sample_light_for_voxel(Ray<float>& ray) const {
    const int voxel = voxels.march(ray);
    if (voxel == kNone) return false;
    const Hit hit = voxels.surface_in(voxel, ray.direction);
    const PlacedTriangle<> triangle = place_triangle(world.scene().instances[hit.instance], hit.triangle);
    const Float3 normal = dot(triangle.normal(), ray.direction) < 0 ? triangle.normal() : -triangle.normal();
    // A slant keeps a highlight from lining up with lights that are straight above a floor.
    ray.direction = normalize(ray.direction - normal);
    ray.origin = triangle.point(hit.barycentrics) - ray.direction * (8 * triangle.safe_offset(normal));
    return true;
  }
};

// This kernel sums radiance into irradiance, for each side of each probe that is to be updated.
struct SumProbeSides : ProbesView {
  LP_HD void operator()(int item) const {
    const int probe = updates[item / kSides].probe;
    const int side = item % kSides;
    Float4 sum;
    for (int texel = 0; texel < kDirections; ++texel) {
      const float cosine = direction_in(texel, {0.5f, 0.5f})[side / 2] * (side % 2 == 0 ? 1.0f : -1.0f);
      sum = sum + Float4{radiance[probe * kDirections + texel], 1} * max(cosine, 0.0f);
    }
    const bool is_buried = settings.traces_voxels != 0 && voxels.is_filled_at(lattice.centre(lattice.cell(probe)));
    sides[probe * kSides + side] = is_buried ? Float4{} : Float4{sum.xyz * (kPi / sum.w), 1};
  }
};

// This kernel gives each pixel diffuse light from the probes.
struct LightFromProbes : ProbesView {
  LP_HD void operator()(int index) const {
    lit[index] = {};
    if (!gbuffer.has_surface(index)) return;
    const Surface<float> s = gbuffer.surface(index, true);
    Rgb light = s.diffuse * irradiance(s.position, s.geometric_normal, s.normal);
    if (s.transmits()) light += s.layers.subsurface * irradiance(s.position, -s.geometric_normal, -s.normal);
    lit[index].diffuse.xyz = light * kInvPi;
  }
};

// With the grid off, this kernel traces a path for each pixel instead.
struct GatherAtPixels : ProbesView {
  static constexpr int kResidentBlocks = 4;

  LP_HD void operator()(int index) const {
    lit[index] = {};
    if (!gbuffer.has_surface(index)) return;
    const Surface<float> surface = gbuffer.surface(index, true);
    const Float3 u = three_numbers(seed_at(index));
    const BounceDirection bounce = draw_bounce(surface, {u.x, u.y}, u.z);
    if (bounce.pdf == 0) return;
    const BouncedLight light =
        bounced_light(world, surface.ray_along(bounce.direction), kAllBounces, hash(seed_at(index), 1));
    const Lobes<float> reflected = bounce.value * (light.radiance / bounce.pdf);
    lit[index] = {{reflected.diffuse}, {settings.is_diffuse_only != 0 ? Rgb() : reflected.specular}};
    if (counters != nullptr) counters->rays.add(index, light.rays);
  }
};

}  // namespace lightproof::internal::probes
