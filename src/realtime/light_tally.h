// The light tally records what each light does in a frame. A method for direct lighting reports to it while shading.
// The ledger, the table of lights and the `probe` command all read from it.
#pragma once

#include "device/device_scene.h"
#include "realtime/gbuffer_view.h"
#include "transport/tally.h"

namespace lightproof::internal {

// In each call, `first` is the index of the first lane's pixel. The calls do nothing in a frame that nobody watches.
struct LightTallyView {
  static constexpr int kSketchBuckets = 16;

  TallyView luminance, rays, sketch;
  const float* pixel_weights = nullptr;  // This is null if every pixel counts in full.
  const float* sketch_weights = nullptr;
  const float* transmittance = nullptr;  // This weighs the pixels too, unless it is null.

  // Records the luminance that the light adds to the opaque surface, before any filter.
  template <class Real>
  LP_HD void add_light(int first, int light, Real value) const {
    if (luminance.sums != nullptr) luminance.add(first, light, weighted(first, value));
  }

  // Also measures the light's noise, for a method that has no audit of its own. Each pixel has a fixed random sign, so
  // the variance of a signed sum over runs is the sum of its pixels' variances: Charikar, Chen and Farach-Colton 2002,
  // "Finding Frequent Items in Data Streams".
  template <class Real>
  LP_HD void add_light_and_noise(int first, int light, Real value) const {
    // One firefly must not decide which light is the noisiest.
    constexpr float kMostRelativeValue = 8;
    add_light(first, light, value);
    if (sketch.sums == nullptr) return;
    const Real relative = weighted(first, value) * load<Real>(sketch_weights + first);
    sketch.add(first, kSketchBuckets * light + first / kTilePixels % kSketchBuckets,
               clamp(relative, -kMostRelativeValue, kMostRelativeValue));
  }

  // A look-up in a shadow map counts as a ray.
  template <class Real>
  LP_HD void add_rays(int first, int light, Mask<Real> traced, Mask<Real> visible) const {
    if (rays.sums == nullptr) return;
    rays.add(first, 2 * light, weighted(first, select(traced, Real(1), Real(0))));
    rays.add(first, 2 * light + 1, weighted(first, select(traced && !visible, Real(1), Real(0))));
  }

  template <class Real>
  LP_HD Real weighted(int first, Real value) const {
    if (transmittance != nullptr) value = value * load<Real>(transmittance + first);
    return pixel_weights == nullptr ? value : value * load<Real>(pixel_weights + first);
  }
};

// These figures say how a method's sampling treats one light. Each is a mean over the image.
struct LightUse {
  double samples = 0;          // This measures the samples that go to the light.
  double blocked_samples = 0;  // These samples go to the light, and their rays are blocked.
  double noise = 0;            // This is the light's part in the variance.
  // This is the geometric mean of the distance over the pixels that weigh the light, or 0 if that is not known.
  double typical_distance_m = 0;
  // This is the distance to the farthest pixel that gets a noticeable part of its lighting from the light.
  double useful_reach_m = 0;
};

// Returns an image's values, which are in rows, at their places in a device buffer for the frame. The rest are 0.
std::vector<float> in_frame_tiles(const Viewport& viewport, std::span<const float> image_plane);

class LightTally {
 public:
  // `typical_luminance` sets the precision of the sums.
  LightTally(const DeviceScene& scene, double typical_luminance);

  // From now on only this pixel counts, and the figures are its own.
  void restrict_to(Int2 pixel);
  // Starts measuring noise too. `relative_scales` holds, in rows, the factor that makes each pixel's value relative.
  void measure_noise(std::span<const float> relative_scales);

  // Each pixel counts by the share of its light that reaches the camera, as it does in the reference's totals.
  LightTallyView begin_frame(const GBufferView& gbuffer);
  // Ends the frame, and returns each light's mean luminance in it.
  std::vector<double> end_frame();

  // Returns the means over all frames so far, which must be from independent runs. The lights share out `variance`.
  std::vector<LightUse> uses(double variance);

 private:
  Device device_;
  Viewport viewport_;
  Tiling tiling_;
  int light_count_;
  double pixel_count_;
  Tally luminance_, rays_, sketch_;
  Buffer<float> only_pixel_, sketch_weights_;
  int frame_count_ = 0;
  std::vector<double> sketch_means_, squared_deviations_;
};

}  // namespace lightproof::internal
