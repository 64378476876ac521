#include "realtime/light_tally.h"

#include <numeric>

#include "core/parallel.h"
#include "core/random.h"

namespace lightproof::internal {

LightTally::LightTally(const Device& device, Int2 size, int light_count, double typical_luminance)
    : device_(device),
      tiling_(size),
      light_count_(light_count),
      pixel_count_(static_cast<double>(tiling_.pixel_count())),
      luminance_(device, light_count, typical_luminance),
      rays_(device, 2 * light_count, 1),
      squared_deviations_(light_count) {}

void LightTally::restrict_to(Int2 pixel) {
  LP_ASSERT(tiling_.contains(pixel));
  std::vector<float> weights(tiling_.padded_count());
  weights[tiling_.index(pixel)] = 1;
  only_pixel_ = device_.upload(weights);
  pixel_count_ = 1;
}

void LightTally::measure_noise(std::span<const float> relative_scales) {
  LP_ASSERT(relative_scales.size() == tiling_.pixel_count() && frame_count_ == 0);
  std::vector<float> weights(tiling_.padded_count());
  for_each_tiled_pixel(tiling_, [&](size_t i, int index) {
    weights[index] = mix_bits(static_cast<uint32_t>(i)) % 2 == 0 ? relative_scales[i] : -relative_scales[i];
  });
  sketch_weights_ = device_.upload(weights);
  sketch_ = Tally(device_, LightTallyView::kSketchBuckets * light_count_, 1);
  sketch_means_.resize(sketch_.view().width);
}

LightTallyView LightTally::begin_frame(const GBufferView& gbuffer) {
  luminance_.clear();
  return {luminance_.view(), rays_.view(), sketch_.view(),
          only_pixel_.size() > 0 ? only_pixel_.data() : gbuffer.transmittance, sketch_weights_.data()};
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
