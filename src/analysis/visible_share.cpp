#include "analysis/visible_share.h"

#include "analysis/flip.h"
#include "core/parallel.h"

namespace lightproof::internal {

void VisibleShare::add_run(const Image& run) {
  // FLIP gives this value to a flat difference of 2.2 in CIELAB lightness, which is just noticeable.
  constexpr float kJustNoticeable = 0.1f;
  if (has_seen_enough()) return;
  const std::vector<float> map =
      displayed_flip_map(device_, run.size(), reference_->beauty(), run.single_run(), ev100_);
  counts_.resize(map.size());
  parallel_for(map.size(), [&](size_t i) { counts_[i] += map[i] > kJustNoticeable ? 1 : 0; });
  ++runs_;
}

std::vector<float> VisibleShare::map() const {
  return parallel_map(counts_.size(), [&](size_t i) { return counts_[i] / runs_; });
}

void VisibleShare::add_frame(const Image& frame) {
  if (!has_seen_enough()) add_run(with_emission(frame, *reference_));
}

Image with_emission(const Image& frame, const Image& reference) {
  Image shown(frame.size());
  shown.copy_layer(layer::kBeauty, frame.beauty());
  if (reference.has_layer(layer::kEmission)) shown.add_to_layer(layer::kBeauty, reference.layer(layer::kEmission));
  return shown;
}

}  // namespace lightproof::internal
