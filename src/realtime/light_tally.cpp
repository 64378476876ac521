#include "realtime/light_tally.h"

#include <numeric>

#include "core/parallel.h"
#include "core/random.h"

namespace lightproof::internal {

std::vector<float> in_frame_tiles(const Viewport& viewport, std::span<const float> image_plane) {
  LP_ASSERT(image_plane.size() == viewport.image_pixel_count());
  const Tiling frame(viewport.frame_size());
  const Tiling image(viewport.image_size());
  std::vector<float> tiled(frame.padded_count());
  // Windows may overlap, so one thread writes them all.
  for (int y = 0; y < image.size.y; ++y) {
    for (int x = 0; x < image.size.x; ++x)
      tiled[frame.index(viewport.frame_pixel({x, y}))] = image_plane[image.in_rows({x, y})];
  }
  return tiled;
}

LightTally::LightTally(const DeviceScene& scene, double typical_luminance)
    : device_(scene.device()),
      viewport_(scene.viewport()),
      tiling_(viewport_.frame_size()),
      light_count_(scene.view().light_count),
      pixel_count_(static_cast<double>(viewport_.image_pixel_count())),
      luminance_(device_, light_count_, typical_luminance),
      rays_(device_, 2 * light_count_, 1),
      squared_deviations_(light_count_) {}

void LightTally::restrict_to(Int2 pixel) {
  LP_ASSERT(tiling_.contains(pixel));
  std::vector<float> weights(tiling_.padded_count());
  weights[tiling_.index(pixel)] = 1;
  only_pixel_ = device_.upload(weights);
  pixel_count_ = 1;
}

void LightTally::measure_noise(std::span<const float> relative_scales) {
  LP_ASSERT(frame_count_ == 0);
  const std::vector<float> weights = parallel_map(relative_scales.size(), [&](size_t i) {
    return mix_bits(static_cast<uint32_t>(i)) % 2 == 0 ? relative_scales[i] : -relative_scales[i];
  });
  sketch_weights_ = device_.upload(in_frame_tiles(viewport_, weights));
  sketch_ = Tally(device_, LightTallyView::kSketchBuckets * light_count_, 1);
  sketch_means_.resize(sketch_.view().width);
}

LightTallyView LightTally::begin_frame(const GBufferView& gbuffer) {
  luminance_.clear();
  if (only_pixel_.size() > 0) return {luminance_.view(), rays_.view(), {}, only_pixel_.data()};
  return {luminance_.view(), rays_.view(),           sketch_.view(),
          gbuffer.in_image,  sketch_weights_.data(), gbuffer.transmittance};
}

std::vector<double> LightTally::end_frame() {
  ++frame_count_;
  const std::vector<double> sums = sketch_means_.empty() ? std::vector<double>() : sketch_.take(1);
  for (size_t i = 0; i < sums.size(); ++i) {
    const double deviation = sums[i] - sketch_means_[i];
    sketch_means_[i] += deviation / frame_count_;
    squared_deviations_[i / LightTallyView::kSketchBuckets] += deviation * (sums[i] - sketch_means_[i]);
  }
  return luminance_.take(pixel_count_);
}

std::vector<LightUse> LightTally::uses(double variance) {
  LP_ASSERT(frame_count_ > 0);
  const std::vector<double> rays = rays_.take(pixel_count_ * frame_count_);
  const double total = std::reduce(squared_deviations_.begin(), squared_deviations_.end());
  std::vector<LightUse> uses(light_count_);
  for (size_t i = 0; i < uses.size(); ++i)
    uses[i] = {rays[2 * i], rays[2 * i + 1], total > 0 ? variance * squared_deviations_[i] / total : 0};
  return uses;
}

}  // namespace lightproof::internal
