// The G-buffer holds the surface at each pixel's centre, in core/tiling.h's order. The reference for direct lighting
// shades the very same points.
#pragma once

#include "core/tiling.h"
#include "shading/surface_at.h"
#include "transport/camera_media.h"

namespace lightproof::internal {

struct alignas(16) FaceTexel {
  Float3 normal;
  uint8_t channels = 0;
  bool layered = false;
  bool casts_shadows = true;
};

// This texel says where a pixel's surface was a frame ago.
struct alignas(16) MotionTexel {
  Float2 offset_pixels;
  float depth_m = 0;
};

struct GBufferView {
  Tiling tiling;
  Camera camera;
  float* depth = nullptr;  // The depth is 0 where there is no surface.
  // Reversed Z is stored in rows, because screen traces cross many tiles.
  // It is minus infinity where there is no surface.
  float* reversed_z = nullptr;
  Float4* position = nullptr;  // w holds the ray offset.
  Float4* normal = nullptr;    // w repeats the depth, for filters that need both.
  FaceTexel* face = nullptr;
  Float4* diffuse = nullptr;   // w holds GGX's alpha.
  Float4* specular = nullptr;  // xyz holds F0, and w holds F90.
  Rgb* emission = nullptr;
  Rgb* albedo = nullptr;
  int* instance = nullptr;
  SurfaceLayers<float>* layers = nullptr;  // This is null if no material has layers.
  // This is the transmittance from the surface to the camera. It is null without fog or translucency.
  float* transmittance = nullptr;
  MotionTexel* motion = nullptr;          // This is null if nothing has moved.
  const float* previous_depth = nullptr;  // This is null whenever `motion` is.
  // The G-buffer always covers the frame, but a method need only light the active tiles.
  TileList active;
  TileList image_tiles;             // These active tiles hold the pixels of the viewport's image.
  const float* in_image = nullptr;  // This counts how often the image has each pixel. It is null for a whole frame.

  LP_HD bool has_surface(int index) const { return depth[index] > 0; }

  // Returns the surface at each lane's pixel. Where there is none, the result is black and on no lighting channel.
  template <class Real>
  LP_HD Surface<Real> surfaces(Bits<Real> index, bool with_layers) const {
    Vec4<Real> place, shading, lambert, gloss;  // NOLINT(readability-isolate-declaration)
    Surface<Real> result;
    for (int i = 0; i < kLanes<Real>; ++i) {
      const auto at = get_lane<uint32_t>(index, i);
      const FaceTexel flat = face[at];
      set_lane(place, i, Float4(position[at]));
      set_lane(shading, i, Float4(normal[at]));
      set_lane(lambert, i, Float4(diffuse[at]));
      set_lane(gloss, i, Float4(specular[at]));
      set_lane(result.geometric_normal, i, flat.normal);
      set_lane(result.channels, i, uint32_t{flat.channels});
      if (with_layers && flat.layered) set_lane(result.layers, i, layers[at]);
    }
    return {place.xyz,
            place.w,
            result.geometric_normal,
            shading.xyz,
            camera.direction_from(place.xyz),
            lambert.xyz,
            gloss.xyz,
            gloss.w,
            lambert.w,
            result.layers,
            result.channels};
  }

  LP_HD Surface<float> surface(int index, bool with_layers) const { return surfaces<float>(index, with_layers); }

  // Returns the camera ray, which ends at the pixel's surface if there is one.
  LP_HD Ray<float> ray_to(int index) const {
    Ray<float> ray = camera.ray(pixel_centre(tiling.pixel(index)));
    if (has_surface(index)) ray.t_max = length(Float4(position[index]).xyz - ray.origin);
    return ray;
  }

  // Returns where the pixel's surface was a frame ago, in pixels, with pixel centres at whole numbers.
  LP_HD Float2 previous_position(int index, Int2 pixel) const {
    const Float2 here{static_cast<float>(pixel.x), static_cast<float>(pixel.y)};
    return motion != nullptr ? here + motion[index].offset_pixels : here;
  }

  // Returns whether the last frame's pixel `then` showed the surface that pixel `index` shows now.
  LP_HD bool was_seen_at(int index, Int2 then, float depth_tolerance) const {
    if (!tiling.contains(then)) return false;
    if (motion == nullptr) return true;
    const float expected_m = motion[index].depth_m;
    return abs(previous_depth[tiling.index(then)] - expected_m) < depth_tolerance * expected_m;
  }
};

// This kernel traces each pixel's camera ray, and stores the surface that it hits.
struct FillGBuffer {
  GBufferView out;
  Tracer tracer;
  Camera previous_camera;

  static constexpr int kResidentBlocks = 5;

  template <class Real>
  LP_HD void run(int first) const {
    Vec2<Real> centre;
    for (int i = 0; i < kLanes<Real>; ++i) set_lane(centre, i, pixel_centre(out.tiling.pixel(first + i)));
    const Ray<Real> ray = out.camera.ray(centre);
    const Int2 size = out.tiling.size;
    const Hits<Real> hits =
        tracer.intersect<true>(ray, centre.x < static_cast<float>(size.x) && centre.y < static_cast<float>(size.y));
    const SurfacePoint<Real> points = surface_at(tracer.scene, hits, ray, true);
    for (int i = 0; i < kLanes<Real>; ++i)
      write(first + i, get_lane<Hit>(hits, i), get_lane<SurfacePoint<float>>(points, i));
  }

  LP_HD void write(int index, const Hit& hit, const SurfacePoint<float>& point) const {
    const Surface<float>& s = point.surface;
    const Float3 in_view = out.camera.to_view(s.position);
    const float depth_m = hit.found() ? max(in_view.z, 1e-20f) : 0;
    out.depth[index] = depth_m;
    if (out.tiling.contains(out.tiling.pixel(index)))
      out.reversed_z[out.tiling.in_rows(out.tiling.pixel(index))] =
          hit.found() ? out.camera.reversed_z(depth_m) : -kInfinity;
    out.position[index] = {s.position, s.ray_offset_m};
    out.normal[index] = {s.normal, depth_m};
    out.face[index] = {s.geometric_normal, static_cast<uint8_t>(s.channels), s.is_layered(),
                       !hit.found() || tracer.scene.instances[hit.instance].casts_shadows};
    out.diffuse[index] = {s.diffuse, s.alpha};
    out.specular[index] = {s.f0, s.f90};
    out.emission[index] = point.emission;
    out.albedo[index] = point.albedo;
    out.instance[index] = hit.instance;
    if (s.is_layered()) out.layers[index] = s.layers;
    if (out.motion == nullptr || !hit.found()) return;
    const Float3 before = previous_camera.to_view(previous_position(tracer.scene, hit, s.position));
    const Float2 offset = before.z > 0 ? previous_camera.to_raster(before) - out.camera.to_raster(in_view) : Float2{};
    // Rounding alone must not count as motion, or a still image would be resampled every frame and blur.
    const auto settle = [](float x) { return abs(x) < 2e-3f ? 0 : clamp(x, -1e6f, 1e6f); };
    out.motion[index] = {{settle(offset.x), settle(offset.y)}, before.z};
  }
};

// This kernel dims each pixel's emission by the fog and translucent layers in front, and adds the layers' own.
struct CompositeEmission {
  GBufferView gbuffer;
  CameraMedia media;

  LP_HD void operator()(int index) const {
    const Ray<float> ray = gbuffer.ray_to(index);
    Rgb emission;
    const float through = media.walk(
        ray, [](float, float, float) {},
        [&](const SurfacePoint<float>& layer, float weight) { emission += layer.emission * weight; });
    gbuffer.emission[index] = emission + gbuffer.emission[index] * through;
    gbuffer.transmittance[index] = through;
  }
};

// This texel is a method's result for one pixel: radiance from the scene's lights, without emission.
struct LitTexel {
  Float4 diffuse, specular;
};

// This kernel copies one channel of a frame or of its G-buffer, for each pixel, into a plane in rows.
struct CopyChannel {
  enum class Part : uint8_t { kReflected, kDiffuse, kSpecular, kEmission, kAlbedo, kNormal, kDepth };

  GBufferView gbuffer;
  const LitTexel* lit = nullptr;
  Part part = Part::kReflected;
  int axis = 0;
  float* plane = nullptr;

  LP_HD void operator()(int index) const {
    const Int2 p = gbuffer.tiling.pixel(index);
    if (gbuffer.tiling.contains(p)) plane[gbuffer.tiling.in_rows(p)] = value_at(index)[axis];
  }

  LP_HD Float3 value_at(int index) const {
    if (part == Part::kReflected) return lit[index].diffuse.xyz + lit[index].specular.xyz;
    if (part == Part::kDiffuse) return lit[index].diffuse.xyz;
    if (part == Part::kSpecular) return lit[index].specular.xyz;
    if (part == Part::kEmission) return gbuffer.emission[index];
    if (!gbuffer.has_surface(index)) return {};
    if (part == Part::kAlbedo) return gbuffer.albedo[index];
    return part == Part::kNormal ? gbuffer.normal[index].xyz : Float3(gbuffer.depth[index]);
  }
};

// Writes a pixel's reflected luminance to a plane in rows. It adds the value in the plane `extra`, unless that is null.
LP_HD void write_luminance(const GBufferView& gbuffer, int index, const LitTexel& lit, const float* extra,
                           float* plane) {
  const Int2 p = gbuffer.tiling.pixel(index);
  if (!gbuffer.tiling.contains(p)) return;
  const size_t place = gbuffer.tiling.in_rows(p);
  plane[place] = luminance(lit.diffuse.xyz + lit.specular.xyz) + (extra != nullptr ? extra[place] : 0);
}

// This kernel writes each pixel's reflected luminance to a plane in rows.
struct WriteLuminance {
  GBufferView gbuffer;
  const LitTexel* lit = nullptr;
  float* plane = nullptr;

  LP_HD void operator()(int index) const { write_luminance(gbuffer, index, lit[index], nullptr, plane); }
};

}  // namespace lightproof::internal
