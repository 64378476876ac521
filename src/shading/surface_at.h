// This file turns a hit into the surface that is shaded there.
#pragma once

#include "scene/mesh_point.h"
#include "shading/microfacet.h"
#include "shading/surface.h"

namespace lightproof::internal {

template <class Real>
struct SurfacePoint {
  Surface<Real> surface;
  Vec3<Real> emission;  // The point emits this towards the viewer.
  Vec3<Real> albedo;    // The albedo is the material's base colour.
};

// Returns the interpolated normal in render space, not normalised. It is zero if the mesh has no normals.
LP_HD Float3 vertex_normal(const MeshPoint& point) {
  if (point.instance.normals == nullptr) return {};
  return point.instance.object_from_render.transposed_vector(point.interpolate(point.instance.normals));
}

// Applies the normal map in `slot`, if there is one, to a normal on the front face. Green points up the image.
LP_HD Float3 mapped_normal(const MeshPoint& point, const PlacedTriangle<>& triangle, const Float3& normal, Slot slot) {
  const TextureBinding& binding = point.material[slot];
  const Float2* uvs = point.instance.uv_sets[binding.uv_set];
  if (binding.texture == kNone || uvs == nullptr) return normal;

  Float3 tangent;
  float handedness = 1;
  if (point.instance.tangents != nullptr) {
    const Float4 stored = point.interpolate(point.instance.tangents);
    tangent = point.instance.render_from_object.vector(stored.xyz);
    handedness = stored.w * triangle.winding;
  } else {
    const Float2 origin = binding.transform(uvs[point.vertices[0]]);
    const Float2 a = binding.transform(uvs[point.vertices[1]]) - origin;
    const Float2 b = binding.transform(uvs[point.vertices[2]]) - origin;
    const float uv_winding = a.x * b.y - a.y * b.x < 0 ? -1.0f : 1.0f;
    tangent = ((triangle.corners[1] - triangle.corners[0]) * b.y - (triangle.corners[2] - triangle.corners[0]) * a.y) *
              uv_winding;
    handedness = -uv_winding * triangle.winding;
  }
  tangent = normalize(tangent - normal * dot(normal, tangent));
  const Frame<float> frame{tangent, cross(normal, tangent) * (handedness < 0 ? -1.0f : 1.0f), normal};
  const Float3 local = (point.texel(slot).xyz * 2 - Float3(1)) * Float3(binding.normal_scale, binding.normal_scale, 1);
  const Float3 mapped = normalize(frame.to_world(local));
  return length_squared(mapped) > 0.5f ? mapped : normal;
}

// Near a silhouette a shading normal can face away from the viewer, so this tips it back until it just faces them.
template <class Real>
LP_HD Vec3<Real> facing(const Vec3<Real>& normal, const Vec3<Real>& view) {
  constexpr float kMinCosine = 1e-4f;
  const Real cosine = dot(normal, view);
  if (!any(cosine < kMinCosine)) return normal;
  return select(cosine >= kMinCosine, normal,
                select(cosine < -0.999f, view, normalize(normal + view * (kMinCosine - cosine))));
}

// Returns whether the material's glass lets light through without changing its direction.
LP_HD bool is_clear_pane(const Material& material, float roughness) {
  return !material.refracts && roughness <= kMinRoughness;
}

// Holds the mesh and material values at a point that do not depend on the view.
template <class Real>
struct PointLookUps {
  PlacedTriangle<Real> triangle;
  Vec3<Real> vertex_normal;
  Vec3<Real> albedo, diffuse, f0;
  Real f90 = 0, alpha = 1;
  Vec3<Real> front_emission;
  Bits<Real> channels = 0U;
  Bits<Real> flags = 0U;
};
inline constexpr uint32_t kEmitsBackwards = 1;
inline constexpr uint32_t kHasMoreToLookUp = 2;

// In the opaque pass, whatever stops a ray is wholly opaque.
LP_HD PointLookUps<float> look_up_point(const SceneView& scene, const Hit& hit, bool opaque_pass) {
  const MeshPoint point(scene, hit);
  const Material& material = point.material;
  const Rgb albedo = point.base_color();
  // These values describe the part that is not glass, which holds all of the metal.
  const float glass = opaque_pass ? 0 : point.glass();
  const float metallic = point.scaled(material.metallic, Slot::kMetallic);
  const float metal = saturate(glass > 0 ? metallic / max(1 - glass, 1e-6f) : metallic);
  const float specular = point.scaled(material.specular_weight, Slot::kSpecular);
  const Rgb dielectric_f0 = min(material.dielectric_f0 * point.texel(Slot::kSpecularColor).xyz, Rgb(1)) * specular;
  const bool has_more = glass > 0 || material.is_layered() || material[Slot::kNormal].texture != kNone;
  return {place_triangle(point.instance, hit.triangle),
          vertex_normal(point),
          albedo,
          albedo * (1 - (material.is_specular_glossiness ? max_component(dielectric_f0) : metal)),
          mix(dielectric_f0, albedo, metal),
          material.is_specular_glossiness ? saturate(50 * max_component(dielectric_f0)) : mix(specular, 1.0f, metal),
          square(max(point.roughness(), kMinRoughness)),
          point.emission(true),
          point.instance.channels,
          (material.emits_from_both_sides ? kEmitsBackwards : 0U) | (has_more ? kHasMoreToLookUp : 0U)};
}

// Adds normal maps, glass, the coat and subsurface light. `side` is 1 on the front face, and -1 on the back.
LP_OUTLINE Surface<float> with_rarer_features(const SceneView& scene, const Hit& hit, Surface<float> surface,
                                              const Float3& smooth_normal, float side, bool opaque_pass) {
  const MeshPoint point(scene, hit);
  const Material& material = point.material;
  const PlacedTriangle triangle = place_triangle(point.instance, hit.triangle);
  surface.normal = facing(mapped_normal(point, triangle, smooth_normal, Slot::kNormal) * side, surface.view);
  SurfaceLayers<float>& layers = surface.layers;
  layers.coat_normal = surface.normal;
  layers.glass = opaque_pass ? 0 : point.glass();
  if (layers.glass > 0) {
    layers.glass_tint = is_clear_pane(material, point.roughness()) ? Rgb() : point.base_color();
    layers.refracts = material.refracts ? 1 : 0;
    layers.eta = material.refracts && side < 0 ? 1 / material.ior : material.ior;
  }
  if (!material.is_layered()) return surface;
  const float metal = saturate(point.scaled(material.metallic, Slot::kMetallic) / max(1 - layers.glass, 1e-6f));
  const float subsurface = point.scaled(material.subsurface, Slot::kSubsurface);
  surface.diffuse *= 1 - subsurface;
  layers.subsurface = material.subsurface_color * point.texel(Slot::kSubsurfaceColor).xyz * (subsurface * (1 - metal));
  layers.coat = point.scaled(material.coat, Slot::kCoat);
  layers.coat_alpha = square(max(point.scaled(material.coat_roughness, Slot::kCoatRoughness), kMinRoughness));
  layers.coat_normal = facing(mapped_normal(point, triangle, smooth_normal, Slot::kCoatNormal) * side, surface.view);
  return surface;
}

// Returns the surface at each hit. Where there is no hit, the surface is black and on no lighting channel. `kCoherent`
// says that the rays are coherent, as in Tracer.
template <bool kCoherent = true, class Real>
LP_HD SurfacePoint<Real> surface_at(const SceneView& scene, const Hits<Real>& hits, const Ray<Real>& ray,
                                    bool opaque_pass) {
  const Mask<Real> found = hits.found();
  // Incoherent hits miss the cache, so all of their texels are prefetched at once.
  if constexpr (!kCoherent && kLanes<Real> > 1) {
    for_each_lane<Real>(found && Mask<Real>(scene.textures != nullptr),
                        [&](int i) { MeshPoint(scene, get_lane<Hit>(hits, i)).prefetch(Slot::kBaseColor); });
  }
  PointLookUps<Real> at;
  for_each_lane<Real>(found,
                      [&](int i) { set_lane(at, i, look_up_point(scene, get_lane<Hit>(hits, i), opaque_pass)); });

  const Vec3<Real> view = -ray.direction;
  const Vec3<Real> face_normal = select(found, at.triangle.normal(), view);
  const Real side = select(dot(face_normal, view) >= 0.0f, Real(1), Real(-1));
  Vec3<Real> smooth_normal = normalize_extreme(at.vertex_normal);
  smooth_normal = select(length_squared(smooth_normal) < 0.5f, face_normal,
                         select(dot(smooth_normal, face_normal) < 0.0f, -smooth_normal, smooth_normal));
  SurfacePoint<Real> result{
      .surface = {.position = at.triangle.point_on_ray(ray, select(found, hits.t, Real(0)), face_normal),
                  .ray_offset_m = at.triangle.safe_offset(face_normal),
                  .geometric_normal = face_normal * side,
                  .normal = facing(smooth_normal * side, view),
                  .view = view,
                  .diffuse = at.diffuse,
                  .f0 = at.f0,
                  .f90 = at.f90,
                  .alpha = at.alpha,
                  .channels = at.channels},
      .emission = select(side > 0.0f || (at.flags & kEmitsBackwards) != 0U, at.front_emission, Vec3<Real>()),
      .albedo = at.albedo};
  Surface<Real>& surface = result.surface;
  surface.layers.coat_normal = surface.normal;
  for_each_lane<Real>((at.flags & kHasMoreToLookUp) != 0U, [&](int i) {
    set_lane(surface, i,
             with_rarer_features(scene, get_lane<Hit>(hits, i), get_lane<Surface<float>>(surface, i),
                                 get_lane<Float3>(smooth_normal, i), get_lane<float>(side, i), opaque_pass));
  });
  return result;
}

// Describes what a blended surface or a clear pane does to a ray.
struct Crossing {
  Rgb transmittance;  // This fraction of the light carries straight on.
  float coverage = 1;
  Ray<float> onward;  // This ray starts just beyond the surface.
};

LP_OUTLINE Crossing cross_transparent(const SceneView& scene, const Hit& hit, const Ray<float>& ray) {
  const MeshPoint point(scene, hit);
  const PlacedTriangle triangle = place_triangle(point.instance, hit.triangle);
  const Float3 normal = triangle.normal();
  const float cosine = dot(normal, ray.direction);

  Crossing crossing{.coverage = point.coverage()};
  crossing.transmittance = Rgb(1 - crossing.coverage);
  const float glass = point.glass();
  if (glass > 0 && is_clear_pane(point.material, point.roughness())) {
    const Float3 smooth_normal = normalize_extreme(vertex_normal(point));
    const float incidence = abs(length_squared(smooth_normal) > 0.5f ? dot(smooth_normal, ray.direction) : cosine);
    const float reflected = fresnel_dielectric(incidence, point.material.ior);
    const float coat = point.scaled(point.material.coat, Slot::kCoat) * mix(0.04f, 1.0f, schlick_weight(incidence));
    crossing.transmittance += point.base_color() * (crossing.coverage * glass * (1 - reflected) * (1 - coat));
  }
  const float offset_m = cosine >= 0 ? triangle.safe_offset(normal) : -triangle.safe_offset(normal);
  // Stepping off along the normal also takes the ray that much nearer to whatever ends it.
  crossing.onward = {triangle.point_on_ray(ray, hit.t, normal) + normal * offset_m, ray.direction,
                     ray.t_max - hit.t - offset_m / (abs(cosine) > 1e-3f ? cosine : (cosine >= 0 ? 1e-3f : -1e-3f))};
  return crossing;
}

}  // namespace lightproof::internal
