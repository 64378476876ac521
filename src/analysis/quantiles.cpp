#include "analysis/quantiles.h"

#include <algorithm>

#include "core/random.h"

namespace lightproof::internal {

double quantile(std::span<float> values, double share) {
  LP_ASSERT(share >= 0 && share <= 1);
  if (values.empty()) return 0;
  const double place = share * static_cast<double>(values.size() - 1);
  const auto below = values.begin() + static_cast<ptrdiff_t>(place);
  std::ranges::nth_element(values, below);
  if (below + 1 == values.end()) return *below;
  return std::lerp(double{*below}, double{*std::min_element(below + 1, values.end())}, place - std::floor(place));
}

Quantiles quantiles_of(std::vector<float> values) { return {quantile(values, 0.5), quantile(values, 0.95)}; }

std::vector<uint32_t> scattered_indices(size_t count) {
  constexpr size_t kEnough = size_t{1} << 17U;
  const auto stride = static_cast<uint32_t>(std::max<size_t>(count / kEnough, 1));
  std::vector<uint32_t> indices(count / stride);
  // A regular lattice would fall in step with tiles and downsampling.
  for (uint32_t i = 0; i < indices.size(); ++i) indices[i] = i * stride + mix_bits(i) % stride;
  return indices;
}

double usual_level(const Signal& signal) {
  std::vector<float> values = gather(scattered_indices(signal.value.size()), [&](size_t i) { return signal.value[i]; });
  std::erase_if(values, [](float value) { return value <= 0; });
  if (values.empty()) return 0;
  const auto cap = static_cast<float>(quantile(values, 0.95));
  for (float& value : values) value = min(value, cap);
  return mean_of(values);
}

// A twentieth of the usual level is about 12 of 255 on a display that is exposed for that level.
LitPixels::LitPixels(const Signal& reference, std::span<const uint32_t> region)
    : reference_(&reference), threshold_(usual_level(reference) / 20) {
  for (const uint32_t i : scattered_indices(region.empty() ? reference.value.size() : region.size())) {
    const uint32_t pixel = region.empty() ? i : region[i];
    if (has(pixel)) scatter_.push_back(pixel);
  }
}

}  // namespace lightproof::internal
