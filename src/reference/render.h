// The ground truth.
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

// A render ends at the first of these that it reaches. With none, it takes default_budget().
struct Budget {
  std::optional<int> samples_per_pixel;
  std::optional<double> target_error;  // the root mean square of the relative standard error
  std::optional<double> time_s;

  bool has_a_limit() const { return samples_per_pixel || target_error || time_s; }
};

inline Budget default_budget(bool is_direct) {
  return is_direct ? Budget{.target_error = kDefaultTargetError} : Budget{.samples_per_pixel = kDefaultSamplesPerPixel};
}

// Every `count`th tile of the image, so that shards take alike long. The rest of the image is black.
struct Shard {
  int index = 0, count = 1;

  bool has(int tile) const { return tile % count == index; }
  int own_tile_near(int tile) const { return tile < index ? index : tile - (tile - index) % count; }
};

// Looks after a render that may be cut short.
class RenderMonitor {
 public:
  RenderMonitor() = default;
  RenderMonitor(const RenderMonitor&) = delete;
  RenderMonitor& operator=(const RenderMonitor&) = delete;
  virtual ~RenderMonitor() = default;

  // Called before any work. It may hand `state` a stream to restore from.
  virtual void restore(const StateTransfer& state) = 0;
  // Called about every second. It may hand `state` a stream to save to.
  virtual bool should_stop(const StateTransfer& state) = 0;
};

struct RenderSettings {
  Budget budget;
  uint64_t seed = 0;
  // These two are for paths.
  int max_bounces = kUnlimitedBounces;
  PixelFilter filter = PixelFilter::kGaussian;
  // For direct light. Given roughly, it asks for Render::by_light.
  std::optional<double> typical_luminance;
  Shard shard;
  RenderMonitor* monitor = nullptr;
  // For paths: only the light that has bounced.
  bool indirect_only = false;
};

struct Render {
  Image image;
  double samples_per_pixel = 0;  // the mean over the image
  int batch_count = 0;           // the variance has one degree of freedom fewer; 0 if the image is exact
  std::optional<double> relative_error;
  bool missed_target = false;
  bool was_stopped = false;
  int round_count = 1;  // of independent renders that it is the mean of
  double ray_count = 0;
  double seconds = 0;
  // For each of the first few batches, each light's part in the image's mean luminance.
  std::vector<std::vector<double>> by_light;
};

// Works out the samples, the error and whether it missed its target, from the image.
void summarise(Render& render, const Budget& budget);

// The light that the scene's lights send straight to the opaque surface at each pixel's centre, plus its emission.
Render render_direct(const DeviceScene& scene, const Accelerator& opaque_pass, RenderSettings settings,
                     const Progress& progress = ignore_progress);

// Whether a near-mirror can focus one of the scene's lights. Paths from the camera find such light so seldom that a
// short render can lack it altogether, and then cannot know that it does.
bool has_sharp_caustics(const Scene& scene, int max_bounces);

// The exposure that suits the scene's direct light. It does not depend on the seed, nor much on the image's size.
double meter_ev100(const DeviceScene& scene, const Accelerator& opaque_pass);

Render render_paths(const DeviceScene& scene, RenderSettings settings, const Progress& progress = ignore_progress);

}  // namespace lightproof::internal
