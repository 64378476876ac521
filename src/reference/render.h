// These functions render the ground truth.
#pragma once

#include <optional>

#include "core/image.h"
#include "core/progress.h"
#include "device/accelerator.h"
#include "transport/pixel_filter.h"

namespace lightproof::internal {

inline constexpr int kUnlimitedBounces = std::numeric_limits<int>::max();
inline constexpr int kMaxSamplesPerPixel = 1 << 24;
inline constexpr int kMaxShards = 100'000;
inline constexpr int kDefaultSamplesPerPixel = 64;
inline constexpr double kDefaultTargetError = 0.005;
// Paths converge far more slowly than direct light, and a study's statistics allow for its truth's error.
inline constexpr double kDefaultIndirectError = 0.05;

// A render ends at the first of these limits that it reaches. If none is set, it takes default_budget().
struct Budget {
  std::optional<int> samples_per_pixel;
  std::optional<double> target_error;  // The error is the root mean square of the pixels' relative standard errors.
  std::optional<double> time_s;

  bool has_a_limit() const { return samples_per_pixel || target_error || time_s; }
};

inline Budget default_budget(bool is_direct) {
  return is_direct ? Budget{.target_error = kDefaultTargetError} : Budget{.samples_per_pixel = kDefaultSamplesPerPixel};
}

// A shard takes every `count`th tile, so that all shards take about equally long. The rest of its image is black.
struct Shard {
  int index = 0, count = 1;

  bool has(int tile) const { return tile % count == index; }
  int own_tile_near(int tile) const { return tile < index ? index : tile - (tile - index) % count; }
};

// A monitor can stop a render early, and can save and restore its state.
class RenderMonitor {
 public:
  RenderMonitor() = default;
  RenderMonitor(const RenderMonitor&) = delete;
  RenderMonitor& operator=(const RenderMonitor&) = delete;
  virtual ~RenderMonitor() = default;

  // The render calls this before any work. The monitor may pass `state` a stream to restore from.
  virtual void restore(const StateTransfer& state) = 0;
  // The render calls this about every second. The monitor may pass `state` a stream to save to.
  virtual bool should_stop(const StateTransfer& state) = 0;
};

struct RenderSettings {
  Budget budget;
  uint64_t seed = 0;
  // These two settings apply only to path tracing.
  int max_bounces = kUnlimitedBounces;
  PixelFilter filter = PixelFilter::kGaussian;
  // Setting this rough value makes direct lighting fill in Render::by_light.
  std::optional<double> typical_luminance;
  Shard shard;
  RenderMonitor* monitor = nullptr;
  // If true, path tracing counts only the light that has bounced.
  bool indirect_only = false;
};

struct Render {
  Image image;
  double samples_per_pixel = 0;  // This is the mean over the image.
  int batch_count = 0;  // The variance has batch_count - 1 degrees of freedom. The count is 0 if the image is exact.
  std::optional<double> relative_error;
  bool missed_target = false;
  bool was_stopped = false;
  int round_count = 1;  // The image is the mean of this many independent renders.
  double ray_count = 0;
  double seconds = 0;
  // This holds each light's contribution to the image's mean luminance, for each of the first few batches.
  std::vector<std::vector<double>> by_light;
};

// Computes from the image the render's sample count, its error, and whether it missed its target.
void summarise(Render& render, const Budget& budget);

// Renders the direct light from the scene's lights on the opaque surface at each pixel's centre, plus its emission.
Render render_direct(const DeviceScene& scene, const Accelerator& opaque_pass, RenderSettings settings,
                     const Progress& progress = ignore_progress);

// Returns whether a near-mirror can focus one of the scene's lights. Paths from the camera find such light so seldom
// that a short render can miss it altogether, with no sign of that in its error.
bool has_sharp_caustics(const Scene& scene, int max_bounces);

// Returns the exposure that suits the scene's direct light. It does not depend on the seed, nor much on the image size.
double meter_ev100(const DeviceScene& scene, const Accelerator& opaque_pass);

Render render_paths(const DeviceScene& scene, RenderSettings settings, const Progress& progress = ignore_progress);

}  // namespace lightproof::internal
