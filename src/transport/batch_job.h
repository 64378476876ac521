// This file holds what the reference's kernels share. Each kernel takes one batch of samples for a packet of pixels.
#pragma once

#include "device/atomics.h"
#include "transport/film_view.h"
#include "transport/path_vertex.h"
#include "transport/pixel_filter.h"

namespace lightproof::internal {

struct BatchJob {
  World world;
  FilmView film;

  uint32_t seed = 0;
  PixelFilter filter = PixelFilter::kCenter;
  Counter* ray_count = nullptr;
  // A launch of the whole image may order its tiles by this. Null keeps the film's order.
  const int* tile_order = nullptr;

  LP_HD int pixel_of(int item) const {
    const int place = film.tiles_ahead + item / kTilePixels;
    return (tile_order != nullptr ? tile_order[place] : place) * kTilePixels + item % kTilePixels;
  }
};

template <class Real>
struct PixelLanes {
  PixelLanes() = default;
  LP_HD PixelLanes(const BatchJob& job, int item)
      : job(&job), first(job.pixel_of(item)), batch_size(job.film.batch_size[first / kTilePixels]) {
    Real within = 0.0f;
    for (int i = 0; i < kLanes<Real>; ++i) {
      const Int2 p = job.film.frame_pixel(first + i);
      set_lane(centre, i, pixel_centre(p));
      set_lane(seed, i, hash(job.seed, p.x, p.y, job.film.batch_count));
      set_lane(within, i, job.film.tiling.contains(job.film.tiling.pixel(first + i)) ? 1.0f : 0.0f);
    }
    in_image = within > 0.0f;
  }

  // PathPacket starts its paths from these three members.
  static constexpr float kBouncesSoFar = 0;
  LP_HD const World& world() const { return job->world; }
  LP_HD Ray<Real> first_ray(Vec2<Real> u) const {
    return job->world.scene().camera.ray(centre + sample_filter(job->filter, u));
  }

  LP_HD FilmPixel operator[](int lane) const { return job->film.pixel(first + lane); }
  LP_HD void add_to_group(int lane, int group, const Rgb& light) const { (*this)[lane].add_to_group(group, light); }

  LP_HD void add(int channel, const Vec3<Real>& value) const {
    for_each_lane<Real>(max_component(abs(value)) > 0.0f,
                        [&](int i) { (*this)[i].add(channel, get_lane<Rgb>(value, i)); });
  }

  LP_HD void add_to_group(int group, const Vec3<Real>& light) const {
    if (group != kNone) add(kLightGroups + 3 * group, light);
  }

  LP_HD void add_surface(Mask<Real> lanes, const SurfacePoint<Real>& point) const {
    const Real depth_m = job->world.scene().camera.to_view(point.surface.position).z;
    for_each_lane<Real>(lanes, [&](int i) {
      (*this)[i].add_surface(get_lane<Rgb>(point.albedo, i), get_lane<Float3>(point.surface.normal, i),
                             get_lane<float>(depth_m, i));
    });
  }

  LP_HD void finish_batch() const {
    for (int i = 0; i < kLanes<Real>; ++i) job->film.finish_batch(first + i);
  }

  const BatchJob* job = nullptr;
  int first = 0;
  int batch_size = 0;
  Vec2<Real> centre;
  Bits<Real> seed = 0U;
  Mask<Real> in_image = false;
};

}  // namespace lightproof::internal
