// From a hit to the surface that is shaded there.
#pragma once

#include "scene/mesh_point.h"
#include "shading/microfacet.h"
#include "shading/surface.h"

namespace lightproof {

struct SurfacePoint {
  Surface<float> surface;
  Rgb emission;  // towards the viewer
  Rgb albedo;    // the base colour
};

// A unit vector in render space, or zero where the mesh has no normals.
LP_HD Float3 vertex_normal(const MeshPoint& point) {
  if (point.instance.normals == nullptr) return {};
  const Float3 normal = point.instance.object_from_render.transposed_vector(point.interpolate(point.instance.normals));
  return normalize(normal / max(max_component(abs(normal)), 1e-37f));
}

// Applies the normal map in `slot`, if there is one, to a normal on the front face. Green points up the image.
LP_HD Float3 mapped_normal(const MeshPoint& point, const PlacedTriangle& triangle, const Float3& normal, Slot slot) {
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

// Near a silhouette a shading normal can face away from the viewer; it is tipped back until it just does not.
LP_HD Float3 facing(const Float3& normal, const Float3& view) {
  constexpr float kMinCosine = 1e-4f;
  const float cosine = dot(normal, view);
  if (cosine >= kMinCosine) return normal;
  return cosine < -0.999f ? view : normalize(normal + view * (kMinCosine - cosine));
}

// Whether glass here lets light through without turning it.
LP_HD bool is_clear_pane(const Material& material, float roughness) {
  return !material.refracts && roughness <= kMinRoughness;
}

// In the opaque pass, whatever stops a ray is wholly opaque.
LP_OUTLINE_ON_CPU SurfacePoint surface_at(const SceneView& scene, const Hit& hit, const Ray<float>& ray,
                                          bool opaque_pass) {
  const Float3 view = -ray.direction;
  const MeshPoint point(scene, hit);
  const Material& material = point.material;
  const PlacedTriangle triangle = place_triangle(point.instance, hit.triangle);
  const Float3 face_normal = triangle.normal();
  const bool front_face = dot(face_normal, view) >= 0;
  const float side = front_face ? 1.0f : -1.0f;
  Float3 smooth_normal = vertex_normal(point);
  if (length_squared(smooth_normal) < 0.5f) smooth_normal = face_normal;
  if (dot(smooth_normal, face_normal) < 0) smooth_normal = -smooth_normal;

  SurfacePoint result{.emission = point.emission(front_face), .albedo = point.base_color()};
  Surface<float>& surface = result.surface;
  surface.position = triangle.point_on_ray(ray, hit.t, face_normal);
  surface.ray_offset_m = triangle.safe_offset(face_normal);
  surface.geometric_normal = face_normal * side;
  surface.normal = facing(mapped_normal(point, triangle, smooth_normal, Slot::kNormal) * side, view);
  surface.view = view;
  surface.channels = point.instance.channels;

  SurfaceLayers<float>& layers = surface.layers;
  const float roughness = max(point.scaled(material.roughness, Slot::kRoughness), kMinRoughness);
  surface.alpha = square(roughness);
  layers.glass = opaque_pass ? 0 : point.glass();
  if (layers.glass > 0) {
    layers.glass_tint = is_clear_pane(material, roughness) ? Rgb() : result.albedo;
    layers.refracts = material.refracts ? 1 : 0;
    layers.eta = material.refracts && !front_face ? 1 / material.ior : material.ior;
  }

  // The rest describes the part that is not glass, which holds all of the metal.
  const float metallic = saturate(point.scaled(material.metallic, Slot::kMetallic) / max(1 - layers.glass, 1e-6f));
  const float specular = point.scaled(material.specular_weight, Slot::kSpecular);
  const Rgb dielectric_f0 = min(material.dielectric_f0 * point.texel(Slot::kSpecularColor).xyz, Rgb(1)) * specular;
  surface.f0 = mix(dielectric_f0, result.albedo, metallic);
  surface.f90 = mix(specular, 1.0f, metallic);
  surface.diffuse = result.albedo * (1 - metallic);

  layers.coat_normal = surface.normal;
  if (material.is_layered()) {
    const float subsurface = point.scaled(material.subsurface, Slot::kSubsurface);
    surface.diffuse *= 1 - subsurface;
    layers.subsurface =
        material.subsurface_color * point.texel(Slot::kSubsurfaceColor).xyz * (subsurface * (1 - metallic));
    layers.coat = point.scaled(material.coat, Slot::kCoat);
    layers.coat_alpha = square(max(point.scaled(material.coat_roughness, Slot::kCoatRoughness), kMinRoughness));
    layers.coat_normal = facing(mapped_normal(point, triangle, smooth_normal, Slot::kCoatNormal) * side, view);
  }
  return result;
}

// What a blended surface or a clear pane does to a ray.
struct Crossing {
  Rgb transmittance;  // the light that carries straight on
  float coverage = 1;
  Ray<float> onward;  // from just beyond the surface
};

LP_OUTLINE Crossing cross_sheer(const SceneView& scene, const Hit& hit, const Ray<float>& ray) {
  const MeshPoint point(scene, hit);
  const PlacedTriangle triangle = place_triangle(point.instance, hit.triangle);
  const Float3 normal = triangle.normal();
  const float cosine = dot(normal, ray.direction);

  Crossing crossing{.coverage = point.coverage()};
  crossing.transmittance = Rgb(1 - crossing.coverage);
  const float glass = point.glass();
  if (glass > 0 && is_clear_pane(point.material, point.scaled(point.material.roughness, Slot::kRoughness))) {
    const Float3 smooth_normal = vertex_normal(point);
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

}  // namespace lightproof
